"""Links to whatever comes next in a round."""

import streamlit as st

from msd_core.workspace.coding.rounds import Round
from msd_core.workspace.coding.steps import Step, next_steps
from pages.widgets.links import link_to
from pages.widgets.visitor import current_workspace

# The page, its view, and the link's words.
_LINKS = {
    Step.CODE: ("code", "", "Code your posts"),
    Step.FOLLOW: ("rounds", "progress", "See how far the others are"),
    Step.AGREEMENT: ("rounds", "agreement", "See how well the coders agree"),
    Step.ADJUDICATE: ("rounds", "adjudicate", "Settle the disagreements"),
    Step.ANALYSE: ("errors", "", "See the error table"),
    Step.CLOSE: ("rounds", "progress", "Go to close the round"),
    Step.VERSION: ("rounds", "version", "Put the labels in the corpus"),
}


def show_steps(round_: Round, here: str = "") -> None:
    """`here` is the view of Rounds that is open, if one is. What comes before it is not offered again."""
    links = [_LINKS[step] for step in next_steps(current_workspace(), round_)]
    views = [view for _, view, _ in links]
    if here == "progress":
        links = [link for link in links if link[1] != here]
    elif here and here in views:
        links = links[views.index(here) + 1 :]
    if not links:
        return
    query = {"corpus": str(round_.corpus.id), "round": str(round_.id)}
    query |= {"run": str(round_.run_id)} if round_.run_id else {}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**From here:**", width="content")
        for script, view, label in links:
            link_to(script, label, query | ({"view": view} if view else {}))
