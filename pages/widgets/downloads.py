"""Downloads. Each is offered only to those who may have it, and logged when it is saved."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from msd_core.corpus.writing import table_bytes
from msd_core.errors import UserError
from msd_core.store.records import Corpus
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.contents.exporting import check_export, log_export
from pages.widgets.notices import show_problem
from pages.widgets.visitor import current_workspace

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSONL", "parquet": "Parquet"}


def offer_download(
    label: str,
    table: Callable[[], pd.DataFrame],
    stem: str,
    corpus: Corpus | None = None,
    holds_text: bool = True,
) -> None:
    """A table, in a format of the user's choice. See `offer_formats`."""
    offer_formats(
        label, lambda extension: table_bytes(table(), extension), stem, _FORMATS, corpus, holds_text
    )


def offer_file(
    label: str,
    content: Callable[[], bytes | str],
    file_name: str,
    corpus: Corpus | None = None,
    holds_text: bool = True,
) -> None:
    """A file in one format. See `offer_formats`."""
    stem, extension = file_name.rsplit(".", 1)
    offer_formats(label, lambda _: content(), stem, {extension: extension}, corpus, holds_text)


@st.fragment
def offer_formats(
    label: str,
    content: Callable[[str], bytes | str],
    stem: str,
    formats: dict[str, str],
    corpus: Corpus | None,
    holds_text: bool,
) -> None:
    """`content` gets an extension among `formats`, once the menu is open. `stem` holds no text of users'."""
    if holds_text and not may(current_workspace(), Action.EXPORT_TEXT, corpus):
        return
    key = "_".join([stem, *formats])
    menu = st.popover(label, icon=":material/download:", key=f"download_{key}", on_change="rerun")
    if not menu.open:
        return
    with menu:
        workspace, extension = current_workspace(), next(iter(formats))
        try:
            check_export(workspace, corpus, holds_text)
            if len(formats) > 1:
                extension = st.radio("Format", formats, format_func=formats.__getitem__, key=f"format_{key}")
            made = content(extension)
        except UserError as error:
            show_problem(str(error))
            return

        def hand_over() -> bytes | str:
            # It has no address until the click, so no copy leaves unchecked or unlogged.
            check_export(workspace, corpus, holds_text)
            log_export(workspace, corpus, f"{stem}.{extension}", holds_text)
            return made

        st.download_button(
            "Save the file", hand_over, f"{stem}.{extension}", type="primary", on_click="ignore"
        )
