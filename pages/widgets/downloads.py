"""Download a table in a format of the user's choice."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from msd_core.corpus.writing import table_bytes
from msd_core.errors import UserError
from pages.widgets.notices import show_problem

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSONL", "parquet": "Parquet"}


@st.fragment
def offer_download(label: str, table: Callable[[], pd.DataFrame], stem: str) -> None:
    """`table` is called only once the menu is open. `stem` names the file, and holds no text of users'."""
    menu = st.popover(label, icon=":material/download:", key=f"download_{stem}", on_change="rerun")
    if not menu.open:
        return
    with menu:
        extension = st.radio("Format", _FORMATS, format_func=_FORMATS.__getitem__, key=f"format_{stem}")
        try:
            content = table_bytes(table(), extension)
        except UserError as error:
            show_problem(str(error))
        else:
            st.download_button(
                "Save the file", content, f"{stem}.{extension}", type="primary", on_click="ignore"
            )
