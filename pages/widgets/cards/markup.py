"""A card's HTML. `cards.js` fills in the elements marked `data-part`, and works the buttons."""

from html import escape

import pandas as pd

from msd_core.evaluation.bands import LIKELY_FROM, Band
from msd_core.evaluation.predictions import column
from msd_core.figures.style import NEUTRAL, NO_STRESS, STRESS
from msd_core.schema import COMPOSITE, FACTOR_MEANINGS, FACTORS
from msd_core.workspace.browsing.feedback import LONGEST_NOTE
from pages.widgets.post_markup import (
    Post,
    facts,
    has,
    label_tags,
    marked,
    model_words,
    post_text,
    quoted,
    trained_tag,
    verdict,
)
from pages.widgets.wording import chance_words, percent, why_no_answer

_HEADINGS = {
    Band.LIKELY: ("Likely minority stress", "▲", STRESS),
    Band.UNCERTAIN: ("Uncertain", "◆", NEUTRAL),
    Band.UNLIKELY: ("Unlikely minority stress", "▽", NO_STRESS),
}
_DETAILS = ("post_id", "split")


def card(post: Post, text: str, foot: str, calibrated: bool, details: bool = False, legend: str = "") -> str:
    """`text`, `foot` and `legend` are HTML. `details` adds the post's labels, id and split."""
    band = post.get("band")
    title, shape, colour = _HEADINGS.get(band, (band, "○", NEUTRAL)) if band else ("", "", NEUTRAL)
    heading = f'<h2 class="msd-band"><span aria-hidden="true">{shape}</span>{title}</h2>' if band else ""
    side = _factors(post)
    return (
        f'<article class="msd-post msd-card" style="--accent:{colour}" tabindex="-1">'
        f"<header>{heading}<span>{escape(_why(post, calibrated))}</span>{trained_tag(post)}"
        f'<span class="msd-where">{facts(post, "community", "date")}</span></header>'
        f'<div class="msd-columns"><div>{post_text(text)}{model_words(post)}'
        f'<p class="msd-legend" data-part="legend">{legend}</p></div>{side}</div>'
        + (f"<footer>{label_tags(post)}{facts(post, *_DETAILS)}</footer>" if details else "")
        + f"{foot}</article>"
    )


def sentence_legend(post: Post) -> str:
    supports = (
        "most suggests minority stress" if post["band"] == Band.UNCERTAIN else "most supports this call"
    )
    return f'<u class="msd-sentence">Underlined</u>: the sentence that {supports}.'


def controls(post: Post, feedback: bool, explain_url: str | None, similar: bool) -> str:
    parts = []
    if has(post, "flagged"):
        parts.append(verdict(post["flagged"]))
        if feedback:
            parts += [_toggle("agree", "Agree"), _toggle("disagree", "Disagree")]
    if feedback:
        parts += [
            _toggle("follow", "Follow up"),
            '<button data-do="note" aria-expanded="false">Note</button>',
            '<span class="msd-saved" role="status"></span>',
        ]
    parts.append('<span class="msd-spacer"></span>')
    if similar:
        parts.append(
            '<button class="msd-link" data-do="similar" aria-expanded="false">Similar posts</button>'
        )
    if explain_url:
        parts.append(f'<a class="msd-link" data-do="explain" href="{escape(explain_url)}">Explain</a>')
    note = (
        '<label class="msd-note" hidden><span>Your note. Researchers can read it if you disagree.</span>'
        f'<textarea rows="2" maxlength="{LONGEST_NOTE}" autocomplete="off" spellcheck="false">'
        "</textarea></label>"
    )
    return (
        f'<div data-part="objections"></div><footer class="msd-controls">{"".join(parts)}</footer>'
        f'{note if feedback else ""}<div class="msd-similar" data-part="similar" hidden></div>'
    )


def feedback_bar(post: Post) -> str:
    buttons = controls(post, feedback=True, explain_url=None, similar=False)
    return f'<section class="msd-card msd-feedback" aria-label="Your view of this post">{buttons}</section>'


def similar_list(similar: pd.DataFrame) -> str:
    if similar.empty:
        return "<p>No labelled training post is worded like this one.</p>"
    items = "".join(
        f"<li><footer>{label_tags(post)}</footer>{post_text(marked(post['text']))}</li>"
        for post in similar.to_dict("records")
    )
    return f"<p>The training posts closest in wording, which may differ in meaning:</p><ol>{items}</ol>"


def objection_list(objections: pd.DataFrame) -> str:
    return "".join(
        quoted(
            f"{said['name']} disagrees, and sees {'' if said['thinks_stress'] else 'no '}minority stress",
            said["note"] or "no note",
        )
        for said in objections.to_dict("records")
    )


def _toggle(action: str, words: str) -> str:
    return f'<button data-do="{action}" aria-pressed="false">{words}</button>'


def _why(post: Post, calibrated: bool) -> str:
    if not post.get("band"):
        return ""
    if not has(post, "flagged"):
        advice = "" if post["band"] == Band.NOT_SCORED else " It may still show minority stress."
        return f"{why_no_answer(post['status'])}.{advice}"
    if not has(post, "probability"):
        return "The model answers yes or no, with no chance"
    words = chance_words(post["probability"], calibrated)
    if post["contradicted"]:
        return f"{words}, but {'no factor is found' if post['flagged'] else 'a factor is found'}"
    return words


def _factors(post: Post) -> str:
    found = [factor for factor in FACTORS if has(post, name := column("found", factor)) and post[name]]
    found.sort(key=lambda factor: -post[column("probability", factor)])
    groups = {
        "Factors": [factor for factor in found if factor in COMPOSITE],
        "Also seen, apart from the call": [factor for factor in found if factor not in COMPOSITE],
    }
    lists = "".join(
        f"<h3>{title}</h3><ul>{''.join(_factor(post, factor) for factor in factors)}</ul>"
        for title, factors in groups.items()
        if factors
    )
    return f'<div class="msd-side">{lists}</div>' if lists else ""


def _factor(post: Post, factor: str) -> str:
    chance = post[column("probability", factor)]
    sure = "likely" if chance >= LIKELY_FROM else "possible"
    return (
        f"<li><b>{FACTORS[factor]}</b> <span>{sure}, {escape(percent(chance))}</span>"
        f"<small>{FACTOR_MEANINGS[factor]}</small></li>"
    )
