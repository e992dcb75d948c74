"""The pieces of HTML that every list of posts shares. Each escapes the text that it is given."""

import re
from collections.abc import Hashable, Mapping
from html import escape
from typing import Any

import pandas as pd

from msd_core.corpus.sentences import Span
from msd_core.schema import FACTORS, LABEL, SPLITS
from pages.widgets.blurring import veiled
from pages.widgets.wording import chance_words, flag_words

Post = Mapping[Hashable, Any]


def has(post: Post, name: str) -> bool:
    return bool(pd.notna(post.get(name)))


def tag(text: str, kind: str = "") -> str:
    return f'<span class="msd-tag {kind}">{escape(text)}</span>'


def verdict(flagged: bool) -> str:
    return f'<span class="msd-verdict">{flag_words(flagged)}</span>'


def chance_bar(chance: float, calibrated: bool, of: str) -> str:
    bar = f'<span class="msd-bar"><span style="width:{chance:.1%}"></span></span>'
    return f"{bar}<span>{escape(chance_words(chance, calibrated, of))}</span>"


def marked(text: str, highlight: str = "", sentence: Span | None = None) -> str:
    """`text`, with the matches of the pattern `highlight` marked and `sentence` underlined."""
    if sentence:
        start, end = sentence
        before, inside, after = (
            marked(part, highlight) for part in (text[:start], text[start:end], text[end:])
        )
        return f'{before}<u class="msd-sentence">{inside}</u>{after}'
    pieces = re.split(f"({highlight})", text, flags=re.IGNORECASE) if highlight else [text]
    return "".join(f"<mark>{escape(p)}</mark>" if i % 2 else escape(p) for i, p in enumerate(pieces))


def post_text(markup: str) -> str:
    return veiled(f'<p class="msd-text" dir="auto" data-part="text">{markup}</p>')


def model_words(post: Post) -> str:
    """What an LLM gave as its reason, or else as an answer that could not be read."""
    if has(post, "reason") and post["reason"]:
        return quoted("The model's reason", post["reason"])
    if has(post, "answer") and post["answer"] and not has(post, "flagged"):
        return quoted("The model wrote", post["answer"])
    return ""


def quoted(who: str, words: str) -> str:
    """Words about a post may quote it, so they are blurred with it."""
    return veiled(f'<p class="msd-quote"><b>{escape(who)}:</b> <bdi>{escape(words)}</bdi></p>')


def label_tags(post: Post) -> str:
    if not has(post, LABEL):
        return ""
    by = "Model-labelled" if has(post, "label_source") and post["label_source"] == "machine" else "Labelled"
    tags = [tag(f"{by}: {'stress' if post[LABEL] else 'no stress'}")]
    if has(post, "flagged") and post["flagged"] != post[LABEL]:
        tags.append(tag("Missed" if post[LABEL] else "False alarm", "msd-wrong"))
    tags += [tag(title) for factor, title in FACTORS.items() if has(post, factor) and post[factor]]
    return "".join(tags)


def trained_tag(post: Post) -> str:
    return (
        tag("Trained on this post", "msd-trained") if has(post, "trained_on") and post["trained_on"] else ""
    )


def facts(post: Post, *names: str) -> str:
    """Those of the named columns that the post has."""
    shown = []
    for name in (name for name in names if has(post, name)):
        if name == "date":
            shown.append(f"{post[name].day} {post[name]:%b %Y}")
        elif name != "split":
            shown.append(str(post[name]))
        elif post[name] in SPLITS:
            shown.append(f"{post[name]} split")
    return "".join(f'<bdi class="msd-fact">{escape(fact)}</bdi>' for fact in shown)
