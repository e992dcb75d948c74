"""The words of each class and factor, by the labels or by a run's flags, and each word in its posts."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, lru_cache

import pandas as pd

from msd_core.corpus.redaction import RULES
from msd_core.evaluation.predictions import column
from msd_core.figures.style import NO_STRESS, STRESS
from msd_core.figures.words import cloud_image
from msd_core.graph.salience import WordCounts, count_words, word_table
from msd_core.graph.words import WORD, words
from msd_core.locations import ASSETS
from msd_core.schema import FACTORS, LABEL
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.rounds import blind_keys
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.contents.judging import cannot_judge_corpus
from msd_core.workspace.contents.predictions import load_predictions

CLOUD_WORDS = 60
_CONTEXT_CHARACTERS = 110
# Our own, then those that Reddit and published corpora come with.
_PLACEHOLDERS = [*(rule.placeholder for rule in RULES), "[deleted]", "[removed]", "<url>", "<user>"]
_PLACEHOLDER = re.compile("|".join(map(re.escape, _PLACEHOLDERS)))


@dataclass(frozen=True)
class PostSet:
    """The posts whose label for `target` is `value` or, with a run, whose flag is."""

    corpus: Corpus
    run: Run | None
    target: str
    value: int = 1

    @property
    def title(self) -> str:
        return FACTORS.get(self.target) or ("Minority stress" if self.value else "No minority stress")

    @property
    def colour(self) -> str:
        return STRESS if self.value else NO_STRESS


@dataclass(frozen=True)
class Ranking:
    table: pd.DataFrame  # A `word_table`, best first.
    posts: int
    others: int  # The posts that it is set against.


def post_sets(corpus: Corpus, run: Run | None) -> list[PostSet]:
    """The two classes and then the factors. Without a run, only those that the corpus has labels for."""
    posts = load_posts(corpus)
    targets = (
        run.targets if run else [name for name in posts.filter([LABEL, *FACTORS]) if posts[name].count()]
    )
    return [
        PostSet(corpus, run, str(name), value) for name in targets for value in (1, 0)[: 1 + (name == LABEL)]
    ]


def rank_words(workspace: Workspace, chosen: PostSet, distinctive: bool, common_words: bool) -> Ranking:
    return _ranking(workspace, chosen, distinctive, common_words, blind_keys(workspace).tobytes())


def word_cloud(workspace: Workspace, chosen: PostSet, distinctive: bool, common_words: bool) -> bytes:
    """A PNG of a ranking that has words."""
    table = rank_words(workspace, chosen, distinctive, common_words).table.head(CLOUD_WORDS)
    weights = table["z"] ** 2 if distinctive else table["uses"]
    return _cloud(tuple(weights.items()), chosen.colour)


@lru_cache(maxsize=48)
def _ranking(
    workspace: Workspace, chosen: PostSet, distinctive: bool, common_words: bool, _hidden: bytes
) -> Ranking:
    inside, outside = _sides(workspace, chosen)
    passed_over = frozenset() if common_words else _stop_words()
    table = word_table(_counts(chosen.corpus), inside.to_numpy(), outside.to_numpy(), passed_over)
    table = table[table["z"] > 0] if distinctive else table
    ranked = table.sort_values(["z" if distinctive else "uses", "word"], ascending=[False, True])
    return Ranking(ranked, int(inside.sum()), int(outside.sum()))


@lru_cache(maxsize=48)
def _cloud(weights: tuple[tuple[Hashable, float], ...], colour: str) -> bytes:
    return cloud_image(pd.Series(dict(weights)), colour)


def as_word(typed: str) -> str | None:
    """None unless `typed` is exactly one word."""
    found = words(typed)
    return found[0] if len(found) == 1 else None


def posts_using(workspace: Workspace, chosen: PostSet, word: str) -> pd.DataFrame:
    """Those of the set that the person may see, with `text` and `text_key`."""
    positions = _counts(chosen.corpus).posts_with(word)
    inside = _sides(workspace, chosen)[0].to_numpy()
    return load_posts(chosen.corpus)[["text", "text_key"]].iloc[positions[inside[positions]]]


def in_context(text: str, word: str) -> tuple[str, str, str]:
    """What comes before the word's first use, the word as written, and what comes after."""
    uses = (match.span() for match in WORD.finditer(_blanked(text)) if word in words(match[0]))
    start, end = next(uses, (0, 0))
    before, after = text[:start], text[end:]
    if len(before) > _CONTEXT_CHARACTERS:
        before = "… " + re.sub(r"^\S*\s+", "", before[-_CONTEXT_CHARACTERS:])
    if len(after) > _CONTEXT_CHARACTERS:
        after = re.sub(r"\s+\S*$", "", after[:_CONTEXT_CHARACTERS]) + " …"
    return before, text[start:end], after


def _sides(workspace: Workspace, chosen: PostSet) -> tuple[pd.Series, pd.Series]:
    """The set's posts, and the other class's. A post with no label or flag is in neither."""
    if chosen.run:
        flags = load_predictions(workspace, chosen.run, chosen.corpus)[column("flagged", chosen.target)]
        values = flags.mask(cannot_judge_corpus(chosen.run, chosen.corpus).notna()).astype(float)
    else:
        values = load_posts(chosen.corpus)[chosen.target].astype(float)
    # The count of a rare word would give away the label of a post that the person is to label blind.
    values = values.loc[visible(workspace, load_posts(chosen.corpus)).index].reindex(values.index)
    return values == chosen.value, values == 1 - chosen.value


@lru_cache(maxsize=3)
def _counts(corpus: Corpus) -> WordCounts:
    return count_words(load_posts(corpus)["text"].str.replace(_PLACEHOLDER.pattern, " ", regex=True).tolist())


def _blanked(text: str) -> str:
    """With spaces for placeholders, so that offsets hold."""
    return _PLACEHOLDER.sub(lambda match: " " * len(match[0]), text)


@cache
def _stop_words() -> frozenset[str]:
    lines = (ASSETS / "stop_words.txt").read_text("utf-8").splitlines()
    return frozenset(words(" ".join(line for line in lines if not line.startswith("#"))))
