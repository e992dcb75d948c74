"""The search box and filters above a list of posts. A researcher's are folded away."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import TypeVar

import pandas as pd
import streamlit as st

from msd_core.evaluation.bands import Band
from msd_core.schema import FACTORS, LABEL
from msd_core.store.records import Corpus
from msd_core.workspace.browsing import listing as browsing
from msd_core.workspace.browsing.listing import Filters, Label, Mark, Order, Outcome
from msd_core.workspace.contents.dating import AmbiguousDatesError, default_date_column, post_dates
from pages.widgets.dates import ask_corpus_order, day_first

Value = TypeVar("Value")

_PREFIX = "filter_"
_MORE = ("Prediction", "Label", "Right or wrong", "Split", "Labelled factor", "Feedback")
_BLANK = {f"{_PREFIX}search": "", f"{_PREFIX}follow_ups": False}
_CALLS = (Band.LIKELY, Band.UNCERTAIN, Band.UNLIKELY)


def with_dates(posts: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Add `date`, if the corpus has dates and it is known which way round they are written."""
    if column := default_date_column(corpus):
        with suppress(AmbiguousDatesError):
            return posts.assign(date=post_dates(corpus, column, day_first(corpus, column)))
    return posts


def choose_filters(posts: pd.DataFrame, corpus: Corpus, marks: list[Mark]) -> Filters:
    """Offers only the filters that mean something for these posts."""
    scored, labelled = "flagged" in posts, bool(posts[LABEL].notna().any())
    present = browsing.band_counts(posts)
    with st.container(horizontal=True, gap="xsmall", key="browse_filters"):
        search = st.text_input(
            "Search",
            type="search",
            live="300ms",
            placeholder="Search",
            autocomplete="off",
            label_visibility="collapsed",
            key=f"{_PREFIX}search",
            persist_state="session",
        )
        bands = {band: band.value for band in Band if scored and (band in _CALLS or band in present)}
        band = _choose("Call", bands, labelled=False)
        found = _choose("Factor", browsing.found_choices(posts), labelled=False)
        communities = {name: name for name in browsing.community_choices(posts)}
        community = _choose("Community", communities, labelled=False)
        since, until = _choose_days(posts, corpus)
        in_use = sum(st.session_state.get(f"{_PREFIX}{label}") is not None for label in _MORE)
        more = st.popover("More", icon=f":material/{'filter_alt' if in_use else 'tune'}:", key="more_filters")
    with more, st.container(width=460):
        orders = list(Order) if scored else list(browsing.ORDERS_WITHOUT_A_RUN)
        with st.container(horizontal=True):
            order = st.selectbox("Sort", orders, key=f"order_{scored}", persist_state="session")
            mark: Mark | None = _choose(
                "Feedback", {mark: mark.value for mark in marks if mark != Mark.FOLLOW_UP}
            )
        st.caption("For researchers")
        with st.container(horizontal=True):
            flagged = _choose("Prediction", {True: "Flagged", False: "Not flagged"} if scored else {})
            label = _choose("Label", {label: label.value for label in Label if labelled})
            outcome = _choose("Right or wrong", {one: one.value for one in Outcome if scored and labelled})
        with st.container(horizontal=True):
            splits = browsing.split_choices(posts) if labelled else []
            split = _choose("Split", {split: split.capitalize() for split in splits})
            factor = _choose("Labelled factor", browsing.factor_choices(posts))
        st.toggle("Show labels and ids", key="show_labels", persist_state="session")
        trained_on = (
            scored
            and bool(posts["trained_on"].any())
            and st.toggle(
                "Include trained-on posts",
                help="A model does better on posts that it learnt from, so they flatter it.",
                key="include_trained_on",
                persist_state="session",
            )
        )
    if marks and st.session_state.get(f"{_PREFIX}follow_ups"):
        mark = Mark.FOLLOW_UP
    chosen = (search or "", flagged, label, outcome, split, community, factor, trained_on, order)
    return Filters(*chosen, band=band, found=found, since=since, until=until, mark=mark)


def follow_up_switch() -> None:
    st.toggle("My follow-ups", key=f"{_PREFIX}follow_ups", persist_state="session")


def clear_filters() -> None:
    for key in list(map(str, st.session_state)):
        if key.startswith(_PREFIX):
            st.session_state[key] = _BLANK.get(key)


def filter_words(filters: Filters) -> list[str]:
    """Each filter that is set. They may hold users' text."""
    flagged = None if filters.flagged is None else "Flagged" if filters.flagged else "Not flagged"
    said = {
        "Search": filters.search.strip(),
        "Call": filters.band,
        "Factor": FACTORS.get(filters.found or ""),
        "Community": filters.community,
        "From": filters.since,
        "To": filters.until,
        "Feedback": filters.mark,
        "Prediction": flagged,
        "Label": filters.label,
        "Right or wrong": filters.outcome,
        "Split": filters.split,
        "Labelled factor": FACTORS.get(filters.factor or ""),
    }
    return [f"{name}: {value}" for name, value in said.items() if value]


def _choose_days(posts: pd.DataFrame, corpus: Corpus) -> tuple[date | None, date | None]:
    if not (column := default_date_column(corpus)):
        return None, None
    with st.popover("Dates", icon=":material/calendar_month:", key="date_filters"):
        ask_corpus_order(corpus, column)
        if "date" not in posts or posts["date"].isna().all():
            return None, None
        first, last = posts["date"].min().date(), posts["date"].max().date()
        since, until = (
            st.date_input(
                label,
                None,
                date(first.year - 1, 1, 1),
                date(last.year + 1, 12, 31),
                format="YYYY-MM-DD",
                key=f"{_PREFIX}{label}_{corpus.id}",
                persist_state="session",
            )
            for label in ("First day", "Last day")
        )
        st.caption(f"The posts run from {first} to {last}, in UTC.")
    return since, until


def _choose(label: str, titles: Mapping[Value, str], labelled: bool = True) -> Value | None:
    if not titles:
        return None
    return st.selectbox(
        label,
        list(titles),
        index=None,
        format_func=lambda value: titles.get(value, ""),
        placeholder="Any" if labelled else label,
        label_visibility="visible" if labelled else "collapsed",
        key=f"{_PREFIX}{label}",
        persist_state="session",
    )
