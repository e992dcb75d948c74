"""An LLM that was shown a post as an example may repeat it in what it says about another."""

import pandas as pd

from msd_core.graph.words import phrases, words

_PHRASE_WORDS = 5


def echoing(said: pd.Series, texts: pd.Series, withdrawn: frozenset[int]) -> pd.Series:
    """Which of `said` have a phrase that a `withdrawn` post has and their own lacks. Both are by row."""
    theirs = set().union(*map(_phrases, texts.loc[sorted(withdrawn)]))
    found = [
        isinstance(cell, str)
        and bool((shared := _phrases(cell) & theirs) and shared - _phrases(texts.get(row, "")))
        for row, cell in said.items()
    ]
    return pd.Series(found, said.index, bool)


def _phrases(text: str) -> set[tuple[str, ...]]:
    return phrases(words(text), _PHRASE_WORDS)
