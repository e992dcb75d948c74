"""Ask which way round a date is written. An answer about a corpus holds on every page."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from msd_core.store.records import Corpus
from msd_core.workspace.contents.dating import AmbiguousDatesError, date_columns, post_dates

Read = TypeVar("Read")

_ORDERS = {True: "Day first", False: "Month first"}


def ask_order(read: Callable[[bool | None], Read], question: str, key: str) -> Read | None:
    """What `read` gives, or None until the user has said whether the day comes first, if it needs that."""
    try:
        return read(None)
    except AmbiguousDatesError as error:
        label = question.format(error.example)
        order = st.radio(
            label, _ORDERS, None, _ORDERS.__getitem__, key=key, horizontal=True, persist_state="session"
        )
        return None if order is None else read(order)


def ask_corpus_order(corpus: Corpus, column: str) -> bool:
    """Whether the column's dates can be read now, with `day_first`."""
    question = "This corpus has dates such as {}. Does the day or the month come first in them?"
    return ask_order(partial(post_dates, corpus, column), question, _key(corpus, column)) is not None


def day_first(corpus: Corpus, column: str) -> bool | None:
    """None unless the reader has had to say."""
    return st.session_state.get(_key(corpus, column))


def _key(corpus: Corpus, column: str) -> str:
    return f"date_order_{corpus.id}_{date_columns(corpus).index(column)}"
