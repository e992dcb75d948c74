"""Download a table that may go into a paper."""

from collections.abc import Callable

import streamlit as st

from msd_core.store.records import Corpus
from pages.widgets.downloads import offer_formats

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSONL", "tex": "LaTeX, for a paper"}


def offer_table(
    label: str, content: Callable[[str], bytes], stem: str, corpus: Corpus, holds_text: bool = False
) -> None:
    # A fragment would stretch, and scatter a row of buttons.
    with st.container(width="content"):
        offer_formats(label, content, stem, _FORMATS, corpus, holds_text)
