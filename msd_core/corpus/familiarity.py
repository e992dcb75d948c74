"""Tell which texts are too unlike a model's training posts for its score to mean anything."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from msd_core.corpus.everyday import ENGLISH, OTHER_LANGUAGES
from msd_core.corpus.word_counts import word_matrix

NO_WORDS, TOO_SHORT, UNFAMILIAR = "no_words", "too_short", "unfamiliar"

FEWEST_WORDS = 3
# Letters only, and no redaction marks or links: "2024", "[email]" and ":)" say nothing to judge.
_NOT_PROSE = re.compile(r"\[(?:email|phone|user|link)\]|https?://\S+")
_LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
# Thai, Japanese and Chinese, in which a whole sentence counts as one word here.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")

# The chance that a word is unknown, in a text in another language and at least in one in the same language.
_UNKNOWN_IF_FOREIGN, _UNKNOWN_IF_NATIVE = 0.85, 0.3
# Natural-log odds of "foreign" beyond which a text is refused. High, because a false alarm hides a post.
_EVIDENCE = 6.0
# What one of another language's commonest words adds to those odds.
_FOREIGN_WORD = 2.0
_SAMPLE = 20_000


@dataclass(frozen=True)
class Familiar:
    """What the training posts are like."""

    words: frozenset[str]
    foreign_words: frozenset[str]
    letters: frozenset[str]
    novelty: float  # The chance that a further post's word is not among `words` (Good and Turing's estimate).
    fewest_words: int


def learn_familiar(training: pd.Series) -> Familiar:
    counts, distinct = word_matrix(training.iloc[:: len(training) // _SAMPLE + 1], _words)
    words = Counter(dict(zip(distinct, counts.sum(axis=0).tolist(), strict=True)))
    total = max(words.total(), 1)
    letters = Counter("".join(words))
    is_english = sum(words[word] for word in ENGLISH) > 0.15 * total
    lengths = counts.sum(axis=1)
    # A few quoted words do not make their language or their alphabet familiar.
    foreign_words = frozenset(word for word in OTHER_LANGUAGES if is_english and words[word] < total / 1000)
    return Familiar(
        # A small or formal corpus lacks many everyday words, and a post is no stranger for using them.
        words=frozenset(words).union(ENGLISH if is_english else ()) - foreign_words,
        foreign_words=foreign_words,
        letters=frozenset(
            [letter for letter, times in letters.items() if times > letters.total() / 5000]
            + list("abcdefghijklmnopqrstuvwxyz'" if is_english else "")
        ),
        novelty=sum(times == 1 for times in words.values()) / total,
        # Where the training posts are often this short, as in a script with no spaces, shortness is no sign.
        fewest_words=1 if (lengths < FEWEST_WORDS).sum() > 0.05 * len(lengths) else FEWEST_WORDS,
    )


def unlike(texts: pd.Series, familiar: Familiar | None) -> pd.Series:
    """The reason for each text that cannot be judged, and NA for the rest. With None, only length counts."""
    counts, words = word_matrix(texts, _words)
    lengths = counts.sum(axis=1)
    reasons = pd.Series(index=texts.index, dtype="str")
    if familiar is None:
        unspaced = counts @ _each(lambda word: bool(_UNSPACED.search(word)), words)
        short = (lengths < FEWEST_WORDS) & (unspaced == 0)
        return reasons.mask(short, TOO_SHORT).mask(lengths == 0, NO_WORDS)
    known, unknown, foreign, letters, strange_letters = (counts @ _tallies(words, familiar)).T
    native = min(max(_UNKNOWN_IF_NATIVE, 2 * familiar.novelty), _UNKNOWN_IF_FOREIGN)
    evidence = (
        unknown * np.log(_UNKNOWN_IF_FOREIGN / native)
        + known * np.log((1 - _UNKNOWN_IF_FOREIGN) / (1 - native))
        + foreign * _FOREIGN_WORD
    )
    nothing_known = (known == 0) & (unknown > FEWEST_WORDS) & (native == _UNKNOWN_IF_NATIVE)
    return (
        reasons.mask(lengths < familiar.fewest_words, TOO_SHORT)
        .mask((evidence > _EVIDENCE) | nothing_known | (strange_letters > letters / 2), UNFAMILIAR)
        .mask(lengths == 0, NO_WORDS)
    )


def _tallies(words: list[str], familiar: Familiar) -> NDArray[np.float64]:
    letters, known = _each(len, words), _each(familiar.words.__contains__, words)
    foreign = _each(familiar.foreign_words.__contains__, words) * (1 - known)
    strange_letters = np.zeros(len(words))
    for at in np.flatnonzero(_each(familiar.letters.issuperset, words) == 0):
        strange_letters[at] = sum(letter not in familiar.letters for letter in words[at])
    # Languages share their shortest words: "a", "no", "me", "in".
    telling = known * np.where(letters > 2, 1, 0.4)
    return np.column_stack([telling, 1 - known, foreign, letters, strange_letters])


def _each(measure: Callable[[str], int], words: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(measure, words), np.int64, len(words))


def _words(piece: str) -> list[str]:
    piece = piece.lower()
    return [piece] if piece.isalpha() else _LETTERS.findall(_NOT_PROSE.sub(" ", piece.replace("’", "'")))
