"""The settings of an import that most files do not need."""

from collections.abc import Callable

import streamlit as st

from msd_core.corpus.options import ImportOptions
from pages.widgets.wording import FIELDS

DATE_ORDER = "Order of dates"

_ENCODINGS = ["utf-8", "utf-16", "cp1252", "latin-1", "mac-roman", "shift-jis", "gb18030"]


def choose_options(key: Callable[[str], str]) -> ImportOptions:
    """`key` gives each field's key."""
    with st.expander("Encoding, dates, redaction and more"):
        with st.container(horizontal=True):
            encoding = st.selectbox(
                FIELDS["encoding"],
                _ENCODINGS,
                index=None,
                placeholder="Automatic",
                accept_new_options=True,
                key=key("encoding"),
            )
            sheet = st.text_input(FIELDS["sheet"], placeholder="Automatic", key=key("sheet"))
            seed = st.number_input("Seed for the split", 0, 2**32 - 1, key=key("seed"))
        with st.container(horizontal=True):
            subreddits = st.text_input(FIELDS["subreddit"], placeholder="All", key=key("subreddit"))
            since, until = (
                st.text_input(FIELDS[end], placeholder="YYYY-MM-DD", key=key(end))
                for end in ("since", "until")
            )
            day_first = st.selectbox(
                DATE_ORDER,
                [True, False],
                index=None,
                format_func=lambda first: "Day first" if first else "Month first",
                placeholder="Automatic",
                help="How the first and last day are compared with a date such as 03/04/2024.",
                key=key("day_first"),
            )
        machine_labels = st.checkbox(
            FIELDS["machine-labels"],
            help="In a file that also has human labels, these posts otherwise count as unlabelled. "
            "They never join validation or test.",
            key=key("machine_labels"),
        )
        redact = st.checkbox(
            "Redact usernames, emails, phone numbers and links",
            value=True,
            help="This does not make posts anonymous: names, places and stories stay.",
            key=key("redact"),
        )
    return ImportOptions(
        encoding=encoding,
        sheet=sheet or None,
        machine_labels=machine_labels,
        redact=redact,
        subreddits=tuple(subreddits.replace(",", " ").split()),
        since=since.strip() or None,
        until=until.strip() or None,
        day_first=day_first,
        seed=seed,
    )
