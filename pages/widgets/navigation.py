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


_GROUPS = {
    "Read": [
        Entry("browse", "Browse", "forum"),
        Entry("trends", "Trends", "timeline"),
        Entry("model_card", "Model card", "badge"),
    ],
    "Understand": [
        Entry("explain", "Explain", "lightbulb"),
        Entry("lambda_mix", "λ slider", "tune", path="lambda"),
        Entry("graph", "Graph", "hub"),
        Entry("words", "Words", "cloud"),
        Entry("compare", "Compare", "compare_arrows"),
        Entry("audit", "Audit", "balance"),
    ],
    "Annotate": [
        Entry("code", "Code", "keyboard", Action.CODE),
        Entry("rounds", "Rounds", "groups", Action.CODE),
        Entry("codebook", "Codebooks", "menu_book", Action.CODE),
        Entry("errors", "Error analysis", "troubleshoot", Action.CODE),
    ],
    "Build": [
        Entry("data", "Data", "database", Action.MANAGE),
        Entry("train", "Train", "model_training", Action.MANAGE),
        Entry("prompt", "Prompt", "chat", Action.MANAGE),
        Entry("study", "Study", "science", Action.MANAGE),
        Entry("team", "Team", "key", Action.MANAGE),
    ],
}


def pages_for(workspace: Workspace) -> dict[str, list[Page]]:
    """A page that the role cannot use is unlisted, and a link to it leads to a page that says so."""
    allowed = {action for action in Action if may(workspace, action)}
    return {group: [_page(entry, entry.needs in allowed) for entry in _GROUPS[group]] for group in _GROUPS}


def _page(entry: Entry, allowed: bool) -> Page:
    return st.Page(
        f"pages/{entry.script}.py",
        title=entry.title,
        icon=f":material/{entry.icon}:",
        url_path=entry.path,
        default=entry.script == "browse",
        visibility="visible" if allowed else "hidden",
    )
