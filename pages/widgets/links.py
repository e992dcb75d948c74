"""Links between pages. They carry ids, never text."""

import streamlit as st

from msd_core.store.records import Corpus, Run
from msd_core.workspace.access.permissions import Action, may
from pages.widgets.carrying import last_page
from pages.widgets.navigation import ENTRIES
from pages.widgets.visitor import current_workspace


def link_to(script: str, label: str, query: dict[str, str] | None = None) -> None:
    """A link with its page's icon, or nothing for someone whose role cannot use that page."""
    entry = ENTRIES[script]
    if entry.needs == Action.READ or may(current_workspace(), entry.needs):
        st.page_link(f"pages/{script}.py", label=label, icon=f":material/{entry.icon}:", query_params=query)


def link_back() -> None:
    """To the page that the reader came from, which is as they left it."""
    if (script := last_page()) and script != "home":
        label = f"Back to {ENTRIES[script].title}"
        st.page_link(f"pages/{script}.py", label=label, icon=":material/arrow_back:")


def explain_query(corpus: Corpus, run: Run | None, row: int) -> dict[str, str]:
    return {"corpus": str(corpus.id), **({"run": str(run.id)} if run else {}), "post": str(row)}


def explain_link(corpus: Corpus, run: Run | None, row: int, label: str = "Explain") -> None:
    link_to("explain", label, explain_query(corpus, run, row))
