"""What the graph does to one post's flag, at the λ that the reader left the slider on."""

from contextlib import suppress
from html import escape

import streamlit as st

from msd_core.figures.style import GRAPH_BRANCH, NO_STRESS, STRESS, TEXT_BRANCH
from msd_core.schema import LABEL
from msd_core.store.records import Run
from msd_core.workspace.explaining.subjects import Answer
from msd_core.workspace.graphs.mixing import Remix, remix
from pages.widgets.post_markup import has
from pages.widgets.wording import flag_words, percent


def show_mix(run: Run, answer: Answer) -> None:
    own = run.facts.rule.lambda_ or 0.0
    lambda_ = _linked_lambda(own)
    mixed = remix(run, answer, lambda_)
    tiles = (
        (0.0, "Text branch alone", TEXT_BRANCH),
        (1.0, "Graph branch alone", GRAPH_BRANCH),
        (lambda_, f"Mixed at λ = {lambda_:g}", STRESS if mixed.flagged[lambda_] else NO_STRESS),
    )
    row = "".join(
        f'<div style="border-left:4px solid {colour}"><strong>{escape(percent(mixed.scores[at]))}</strong> '
        f"<span><b>{title}</b><small>{flag_words(mixed.flagged[at])}</small></span></div>"
        for at, title, colour in tiles
    )
    scale = f"These are raw scores, which flag from {percent(run.facts.rule.threshold)}."
    elsewhere = "" if lambda_ == own else f" Other pages use the run's own λ, {own:g}."
    st.html(
        f'<div class="msd-shares msd-mix">{row}</div>'
        f'<p class="msd-turn">{_outcome(mixed, answer, lambda_)} <small>{scale}{elsewhere}</small></p>'
    )


def _linked_lambda(default: float) -> float:
    with suppress(ValueError):
        if 0 <= (linked := float(st.query_params.get("lambda", ""))) <= 1:
            return linked
    return default


def _outcome(mixed: Remix, answer: Answer, lambda_: float) -> str:
    if mixed.turns_at is None:
        return "The two branches agree, so no λ changes this flag."
    turn = f"The flag turns over at λ = {mixed.turns_at:g}."
    if mixed.flagged[lambda_] == mixed.flagged[0.0] or not has(answer, LABEL):
        return turn
    effect = "fixes" if mixed.flagged[lambda_] == answer[LABEL] else "breaks"
    return f"<b>The graph {effect} this post.</b> {turn}"
