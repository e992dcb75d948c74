"""A run's answer for a post, with the words highlighted in the text as it was given."""

from html import escape

import numpy as np

from msd_core.evaluation.predictions import column
from msd_core.explain.words import Words
from msd_core.figures.style import GRAPH_BRANCH, NEUTRAL, NO_STRESS, STRESS, TEXT_BRANCH
from msd_core.models.interface import Floats
from msd_core.schema import LABEL, OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.trusting import is_calibrated
from msd_core.workspace.explaining.explanations import Explanation
from msd_core.workspace.explaining.subjects import Answer, Subject, flagged_from
from pages.widgets.explain.choosing import target_name
from pages.widgets.post_markup import (
    chance_bar,
    facts,
    has,
    label_tags,
    model_words,
    post_text,
    trained_tag,
    verdict,
)
from pages.widgets.trust import current_setting
from pages.widgets.wording import percent, why_no_answer

# In log-odds. Without a floor, the strongest of several trifles would be drawn as strong.
_LEAST_FULL_SCORE = 0.1
_UNDERLINED = 0.35
_BRANCHES = {
    "p_text": ("Text branch", "reads the post itself", TEXT_BRANCH),
    "p_graph": ("Graph branch", "goes by the words that it shares with training posts", GRAPH_BRANCH),
}


def legend(target: str) -> str:
    name = target_name(target)
    keys = _word(f"Toward {name}", 1, 0.8, "") + _word(f"Away from {name}", -1, 0.8, "")
    return f'<div class="msd-key">{keys}<span>The deeper the colour, the more the word counts.</span></div>'


def explained_card(
    workspace: Workspace, subject: Subject, explanation: Explanation, graph: Floats | None
) -> str:
    """`graph` holds the graph branch's shares, to go beside the text branch's scores."""
    run, answer, target = explanation.run, explanation.answer, explanation.target
    body = _highlighted(explanation.words, explanation.attribution.scores, explanation.attribution.unread)
    if graph is not None:
        share = run.facts.rule.lambda_ or 0.0
        branches = (
            ("p_text", 1 - share, body),
            ("p_graph", share, _highlighted(explanation.words, graph, 0)),
        )
        sections = "".join(
            _branch(name, f"{_raw_score(answer, column(name, target))}counts for {weight:.0%}", words)
            for name, weight, words in branches
        )
        body = f'<div class="msd-branches">{sections}</div>'
    return _card(workspace, subject, run, answer, target, body)


def graph_card(subject: Subject, words: Words, scores: Floats) -> str:
    """The post as the graph branch weighs it."""
    return _article(GRAPH_BRANCH, _highlighted(words, scores, 0) + _foot(subject, None))


def plain_card(workspace: Workspace, subject: Subject, run: Run, answer: Answer | None) -> str:
    """For a run whose words cannot be scored: its stored answer and reason, if it has any."""
    body = post_text(escape(subject.text)) + model_words(answer or {})
    return _card(workspace, subject, run, answer or {}, LABEL, body)


def _card(workspace: Workspace, subject: Subject, run: Run, answer: Answer, target: str, body: str) -> str:
    setting = current_setting(workspace, run)
    answer = flagged_from(answer, setting.cutoff)
    flagged, chance = column("flagged", target), column("probability", target)
    head = f'<bdi class="msd-run-name">{escape(run.name)}<small>{escape(run.title)}</small></bdi>'
    colour, judged = NEUTRAL, answer.get("status") == OK
    if judged and has(answer, flagged):
        colour = STRESS if answer[flagged] else NO_STRESS
        head += verdict(answer[flagged])
    elif answer and not judged:
        head += f'<span class="msd-verdict">No answer. {escape(why_no_answer(answer["status"]))}.</span>'
    if judged and has(answer, chance):
        name = "minority stress" if target == LABEL else target_name(target)
        head += chance_bar(answer[chance], is_calibrated(workspace, run), name)
        if target == LABEL and setting.words:
            head += f"<small>{escape(setting.words)}</small>"
    foot = _foot(subject, answer.get("flagged") if judged else None)
    return _article(colour, f"<header>{head}{trained_tag(answer)}</header>{body}{foot}")


def _article(colour: str, content: str) -> str:
    return f'<article class="msd-post msd-explained" style="--accent:{colour}">{content}</article>'


def _foot(subject: Subject, flagged: bool | None) -> str:
    if not subject.corpus:
        return ""
    post = subject.frame.to_dict("records")[0] | {"flagged": flagged}
    return f"<footer>{label_tags(post)}{facts(post, 'community', 'post_id', 'split')}</footer>"


def _branch(name: str, figures: str, words: str) -> str:
    title, meaning, colour = _BRANCHES[name]
    heading = f"<b>{title}</b>: {figures}<small>It {meaning}.</small>"
    return f'<section><p class="msd-branch" style="--branch:{colour}">{heading}</p>{words}</section>'


def _raw_score(answer: Answer, name: str) -> str:
    return f"raw score {escape(percent(answer[name]))}, " if answer["status"] == OK else ""


def _highlighted(words: Words, scores: Floats, unread: int) -> str:
    full = max(float(np.abs(scores).max()), _LEAST_FULL_SCORE)
    pieces, done = [], 0
    for (start, end), score in zip(words.given_spans[: len(words) - unread], scores, strict=False):
        word = _word(words.given[start:end], score, abs(score) / full, f"{score:+.3f}")
        pieces += [escape(words.given[done:start]), word]
        done = end
    rest = escape(words.given[done:])
    return post_text("".join(pieces) + (f'<span class="msd-unread">{rest}</span>' if unread else rest))


def _word(text: str, score: float, strength: float, tip: str) -> str:
    side, colour = ("msd-toward", STRESS) if score > 0 else ("msd-away", NO_STRESS)
    classes = f"msd-word {side}{' msd-strong' if strength >= _UNDERLINED else ''}"
    style = f"--side:{colour};--strength:{strength:.2f}"
    return f'<span class="{classes}" style="{style}" title="{tip}">{escape(text)}</span>'
