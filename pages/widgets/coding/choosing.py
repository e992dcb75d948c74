"""Choose a round, or the size of a new one. Each choice carries over between pages."""

from collections.abc import Sequence

import streamlit as st

from msd_core.workspace.coding.rounds import Round


def choose_round(rounds: Sequence[Round]) -> Round:
    """One of `rounds`, which must not be empty; by default the first."""
    by_id = {str(round_.id): round_ for round_ in rounds}
    wanted = (st.query_params.get("round"), st.session_state.get("chosen_round"), *by_id)
    shown = next(round_id for round_id in wanted if round_id in by_id)
    _remember(shown)
    st.session_state["round_chooser"] = shown
    st.selectbox(
        "Round",
        list(by_id),
        format_func=lambda round_id: by_id[round_id].name + (" (closed)" if by_id[round_id].closed else ""),
        key="round_chooser",
        on_change=lambda: _remember(st.session_state["round_chooser"]),
    )
    return by_id[shown]


def choose_limit() -> int | None:
    """None for all the posts."""
    return st.number_input(
        "Most posts",
        min_value=1,
        value=50,
        step=10,
        placeholder="All",
        key="most_posts",
        persist_state="session",
    )


def select_round(round_: Round) -> None:
    _remember(str(round_.id))


def _remember(round_id: str) -> None:
    st.session_state["chosen_round"] = round_id
    if st.query_params.get("round") != round_id:
        st.query_params["round"] = round_id
