"""Carry out what a button asks for, and say why if it is refused."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from msd_core.errors import UserError
from pages.widgets.notices import show_problem


@contextmanager
def showing_problems(reword: Callable[[str], str] = str) -> Iterator[None]:
    """A refusal ends the block, and is shown in its place."""
    try:
        yield
    except UserError as error:
        show_problem(reword(str(error)))


@contextmanager
def attempt(reword: Callable[[str], str] = str) -> Iterator[None]:
    """The page is drawn afresh if the block succeeds. If not, what was typed stays where it is."""
    with showing_problems(reword):
        yield
        st.rerun()
