"""The search box and filters above a list of posts."""

from collections.abc import Mapping
from typing import TypeVar

import pandas as pd
import streamlit as st

from msd_core.schema import LABEL
from msd_core.workspace import browsing
from msd_core.workspace.browsing import Filters, Label, Order, Outcome

Value = TypeVar("Value")

_PREFIX = "filter_"


def choose_filters(posts: pd.DataFrame) -> Filters:
    """Offers only the filters that mean something for these posts."""
    scored, labelled = "flagged" in posts, bool(posts[LABEL].notna().any())
    left, middle, right = st.columns([3, 1.5, 1.5], vertical_alignment="bottom")
    search = left.text_input(
        "Search",
        type="search",
        live="300ms",
        placeholder="A word, a phrase or a post's id",
        autocomplete="off",
        key=f"{_PREFIX}search",
        persist_state="session",
    )
    orders = list(Order) if scored else list(browsing.ORDERS_WITHOUT_A_RUN)
    order = middle.selectbox("Sort", orders, key=f"order_{scored}", persist_state="session")

    splits = browsing.split_choices(posts) if labelled else []
    with st.container(horizontal=True):
        flagged = _choose("Prediction", {True: "Flagged", False: "Not flagged"} if scored else {})
        label = _choose("Label", {label: label.value for label in Label if labelled})
        outcome = _choose(
            "Right or wrong", {outcome: outcome.value for outcome in Outcome if scored and labelled}
        )
        split = _choose("Split", {split: split.capitalize() for split in splits})
        community = _choose("Community", {name: name for name in browsing.community_choices(posts)})
        factor = _choose("Factor", browsing.factor_choices(posts))
    trained_on = (
        scored
        and bool(posts["trained_on"].any())
        and right.toggle(
            "Include trained-on posts",
            help="A model does better on posts that it learnt from, so they flatter it.",
            key="include_trained_on",
            persist_state="session",
        )
    )
    return Filters(search or "", flagged, label, outcome, split, community, factor, trained_on, order)


def clear_filters() -> None:
    for key in list(map(str, st.session_state)):
        if key.startswith(_PREFIX):
            st.session_state[key] = "" if key == f"{_PREFIX}search" else None


def _choose(label: str, titles: Mapping[Value, str]) -> Value | None:
    if not titles:
        return None
    return st.selectbox(
        label,
        list(titles),
        index=None,
        format_func=lambda value: titles.get(value, ""),
        placeholder="Any",
        key=f"{_PREFIX}{label}",
        persist_state="session",
    )
