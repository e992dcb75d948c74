"""Trends: the rate of stress over time or between groups, corrected for the model's errors."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from html import escape

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from msd_core.figures.trends import groups_figure, mark_event, periods_figure
from msd_core.schema import FACTORS, LABEL, METADATA_PREFIX
from msd_core.store.records import Corpus, Run
from msd_core.workspace.browsing.reading import runs_for
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.dating import (
    date_columns,
    default_date_column,
)
from msd_core.workspace.trends.event_effects import ASSOCIATION, EventEffect, event_day, event_effect
from msd_core.workspace.trends.grouping import ALL, COMMUNITY, FACTOR, MONTH, PERIODS, WEEK, grouping_choices
from msd_core.workspace.trends.notes import merge_notes
from msd_core.workspace.trends.rates import Trend, TrendOptions, factor_trends, trend
from pages.widgets.attempts import showing_problems
from pages.widgets.choosers import choose_corpus, choose_run
from pages.widgets.dates import ask_corpus_order, ask_order, day_first
from pages.widgets.downloads import offer_download
from pages.widgets.heading import page_head
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings, show_warning
from pages.widgets.scoring_offer import stop_until_scored
from pages.widgets.visitor import current_workspace

EVERY_FACTOR = "every_factor"
TARGETS = {LABEL: "Minority stress", EVERY_FACTOR: "Every factor", **FACTORS}
GROUPINGS = {MONTH: "Month", WEEK: "Week", COMMUNITY: "Community", ALL: "Whole corpus"}

workspace = current_workspace()


def grouping_title(by: str) -> str:
    column = by.removeprefix(METADATA_PREFIX)
    return GROUPINGS.get(by, by) if by == column else f"{column} (the column)"


def choose_dates(corpus: Corpus, options: TrendOptions) -> TrendOptions:
    columns = date_columns(corpus)
    column = default_date_column(corpus)
    if column is None or len(columns) > 1:
        column = st.selectbox("Date column", columns, width=320)
    if not ask_corpus_order(corpus, column):
        st.stop()
    return replace(options, date_column=column, day_first=day_first(corpus, column))


def read_event(typed: str) -> pd.Timestamp | None:
    question = "Which comes first in the event's date, {}?"
    with showing_problems():
        return ask_order(partial(event_day, typed), question, "event_order")
    return None


def estimate_effect(run: Run, corpus: Corpus, day: pd.Timestamp, options: TrendOptions) -> EventEffect | None:
    with showing_problems():
        return event_effect(workspace, run, corpus, day, options)
    return None


def show_rates(
    run: Run, corpus: Corpus, found: Trend, options: TrendOptions, day: pd.Timestamp | None
) -> None:
    if found.groups.empty:
        st.info("No group is large enough to show. Try a wider grouping.", icon=":material/visibility_off:")
        return
    title = "The rate of each factor" if found.target == FACTOR else TARGETS[found.target]
    if not found.date_column:
        title += "" if options.by in (ALL, FACTOR) else f" by {found.by}"
        draw(groups_figure(found.groups, title, found.by, overlapping=found.target == FACTOR), found)
        return
    figure = periods_figure(found.groups, f"{title} by {found.by}", found.by)
    effect = estimate_effect(run, corpus, day, options) if day else None
    draw(mark_event(figure, effect.day, effect.line) if effect else figure, found)
    if effect:
        st.info(effect.describe(), icon=":material/event:")


def draw(figure: go.Figure, found: Trend) -> None:
    st.plotly_chart(figure, key=f"trend_{found.target}", config={"displaylogo": False})


def show_notes(warnings: Iterable[str], notes: Iterable[str], event: bool) -> None:
    for warning in warnings:
        show_warning(warning)
    items = "".join(f"<li>{escape(note)}</li>" for note in [*[ASSOCIATION] * event, *notes])
    st.html(f'<ul aria-label="How to read this" style="font-size:0.9rem;max-width:62rem">{items}</ul>')


def show_table(table: pd.DataFrame, corpus: Corpus) -> None:
    if table.empty:
        return
    shares = {"raw": "Flagged", "estimate": "Estimate", "low": "95%: from", "high": "95%: to"}
    titles = {name: st.column_config.NumberColumn(title, format="percent") for name, title in shares.items()}
    if (figures := st.expander("The figures", key="trend_figures", on_change="rerun")).open:
        names = {"factor": "Factor", "group": "Group", "n": "Posts", "counted": "Posts counted"}
        figures.dataframe(table, hide_index=True, column_config={**names, **titles})
    offer_download("Download the figures", lambda: table, "trend", corpus, holds_text=False)


def show_one(run: Run, corpus: Corpus, options: TrendOptions, day: pd.Timestamp | None) -> None:
    with st.spinner("Estimating the rates"):
        found = trend(workspace, run, corpus, options)
    show_rates(run, corpus, found, options, day)
    show_notes(found.warnings, found.notes, day is not None)
    show_table(found.table(), corpus)


def show_every_factor(run: Run, corpus: Corpus, options: TrendOptions, day: pd.Timestamp | None) -> None:
    with st.spinner("Estimating the rates"):
        trends, refusals = factor_trends(workspace, run, corpus, options)
    for place, (factor, found) in enumerate(trends.items()):
        if place % 2 == 0:
            row = st.columns(2)
        with row[place % 2].container(border=True):
            show_rates(run, corpus, found, replace(options, factor=factor), day)
    warnings = merge_notes({factor: found.warnings for factor, found in trends.items()})
    notes = merge_notes({factor: found.notes for factor, found in trends.items()})
    if day:
        notes = ("With several factors, one may stand out by chance alone.", *notes)
    show_notes([*refusals, *warnings], notes, day is not None)
    if trends:
        tables = {FACTORS[factor]: found.table() for factor, found in trends.items()}
        show_table(pd.concat(tables, names=["factor"]).reset_index("factor"), corpus)


head = page_head("Trends")
with head:
    corpus = choose_corpus(workspace)
if not (runs := runs_for(workspace, corpus)):
    stop_without_runs(workspace, "Trends need a trained model, and there is none yet.", "trending_up")
with head:
    run = choose_run(runs, corpus=corpus)
show_corpus_note(corpus)
show_run_warnings(run, corpus)
stop_until_scored(workspace, run, corpus)

places = st.columns([3, 3, 3, 3], vertical_alignment="bottom")
factors = [EVERY_FACTOR, *run.targets[1:]] if run.targets[1:] else []
target = places[0].selectbox("Rate of", [LABEL, *factors], format_func=TARGETS.__getitem__)
by = places[1].selectbox("Group by", grouping_choices(corpus), format_func=grouping_title)
dated = by in PERIODS
event = places[2].text_input(
    "Event date",
    placeholder="Such as 1 July 2024" if dated else "Needs months or weeks",
    disabled=not dated,
    help="A law, a ruling or a news story. The rate after it is set against the trend before it.",
)
use_labels = not load_posts(corpus)[LABEL].count() or places[3].toggle(
    "Use this corpus's labels",
    True,
    help="Labelled posts count by their labels, and measure the model's errors. Off, the model stands alone.",
)

options = TrendOptions(by, target if target in FACTORS else None, use_labels=use_labels)
with showing_problems():
    options = choose_dates(corpus, options) if dated else options
    day = read_event(event) if dated and event.strip() else None
    if target != EVERY_FACTOR:
        show_one(run, corpus, options, day)
    elif by == ALL:
        show_one(run, corpus, replace(options, by=FACTOR), None)
    else:
        show_every_factor(run, corpus, options, day)
if not date_columns(corpus):
    st.caption("This corpus has no dates. To follow it over time, import it with a column such as `created`.")
