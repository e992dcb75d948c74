"""The pages, grouped by task. Each person is offered those that their role can use."""

from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import Page

from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may


class Entry(NamedTuple):
    script: str
    title: str
    icon: str
    needs: Action = Action.READ
    path: str | None = None  # By default, the script's name.


# The first group needs no knowledge of machine learning.
_GROUPS = {
    "": [Entry("home", "Home", "home")],
    "Read posts": [
        Entry("browse", "Browse", "forum"),
        Entry("explain", "Explain", "lightbulb"),
        Entry("trends", "Trends", "timeline"),
        Entry("words", "Words", "cloud"),
        Entry("model_card", "Model card", "badge"),
    ],
    "Annotate": [
        Entry("code", "Code", "keyboard", Action.CODE),
        Entry("rounds", "Rounds", "groups", Action.CODE),
        Entry("codebook", "Codebooks", "menu_book", Action.CODE),
        Entry("errors", "Error analysis", "troubleshoot", Action.CODE),
    ],
    "Examine models": [
        Entry("lambda_mix", "λ slider", "tune", path="lambda"),
        Entry("graph", "Graph", "hub"),
        Entry("compare", "Compare", "compare_arrows"),
        Entry("audit", "Audit", "balance"),
    ],
    "Build": [
        Entry("data", "Data", "database", Action.MANAGE),
        Entry("train", "Train", "model_training", Action.MANAGE),
        Entry("prompt", "Prompt", "chat", Action.MANAGE),
        Entry("study", "Study", "science", Action.MANAGE),
        Entry("team", "Team", "key", Action.MANAGE),
    ],
}
ENTRIES = {entry.script: entry for entries in _GROUPS.values() for entry in entries}


def pages_for(workspace: Workspace) -> dict[str, list[Page]]:
    """A page that the role cannot use is unlisted, and a link to it leads to a page that says so."""
    allowed = {action for action in Action if may(workspace, action)}
    return {group: [_page(entry, entry.needs in allowed) for entry in _GROUPS[group]] for group in _GROUPS}


def script_of(page: Page) -> str:
    return next(entry.script for entry in ENTRIES.values() if entry.title == page.title)


def _page(entry: Entry, allowed: bool) -> Page:
    return st.Page(
        f"pages/{entry.script}.py",
        title=entry.title,
        icon=f":material/{entry.icon}:",
        url_path=entry.path,
        default=entry.script == "home",
        visibility="visible" if allowed else "hidden",
    )
