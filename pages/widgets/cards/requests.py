"""Does what the reader asks of the cards.

The browser numbers each request and sends it again until it is acknowledged, so that no click is lost to a
redraw. A request names its corpus, run and post, so that it never lands on whatever is shown by then.
"""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from msd_core.errors import UserError
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.feedback import give_verdict, set_follow_up, set_note
from msd_core.workspace.browsing.reading import Reading, refreshed
from msd_core.workspace.browsing.supporting import Search, stop_search
from pages.widgets.links import explain_query

_SESSION = "cards_session"


@dataclass
class Session:
    readings: dict[str, Reading] = field(default_factory=dict)
    acknowledged: int = 0
    refused: dict[str, str] = field(default_factory=dict)  # By the request's number.
    name: str = ""  # Of the reading that is shown.
    wanted: dict[int, bool] = field(default_factory=dict)
    heard: int = 0
    drawn: bool = False
    search: Search | None = None
    similar: set[int] = field(default_factory=set)
    explain: dict[str, str] | None = None
    turn: int = 0
    turned_to: int | None = None  # A row, or None for the top of the page.

    def stop_searching(self) -> None:
        """Leave the model to whatever the reader has turned to."""
        stop_search(self.search or {})
        self.search = None


def open_session(reading: Reading, wanted: dict[int, bool]) -> Session:
    session: Session = st.session_state.setdefault(_SESSION, Session())
    name = f"{reading.corpus.version_id}-{reading.run.id if reading.run else ''}"
    session.readings[name] = reading
    if (session.name, session.wanted) != (name, wanted):
        session.stop_searching()
        session.drawn &= session.name == name
        session.name, session.wanted, session.similar = name, wanted, set()
    return session


def last_session() -> Session | None:
    return st.session_state.get(_SESSION)


def receive(workspace: Workspace, session: Session, outbox: dict[str, Any] | None) -> None:
    # Only a browser that has drawn the cards sends anything, so no model is loaded before they are seen.
    session.drawn = True
    session.heard += 1
    for request in outbox["requests"] if outbox else ():
        if request["number"] > session.acknowledged:
            try:
                _carry_out(workspace, session, request)
            except UserError as error:
                session.refused[str(request["number"])] = str(error)
            session.acknowledged = request["number"]


def _carry_out(workspace: Workspace, session: Session, request: dict[str, Any]) -> None:
    reading = session.readings.get(request["reading"])
    reading = reading and refreshed(workspace, reading)
    if reading is None:
        raise UserError("That run or corpus is no longer open. Reload the page.")
    row, value = int(request["row"]), request["value"]
    match request["kind"]:
        case "agrees" if reading.run:
            agrees = None if value is None else bool(value)
            give_verdict(workspace, reading.corpus, row, reading.run, bool(request["flagged"]), agrees)
        case "follow":
            set_follow_up(workspace, reading.corpus, row, bool(value))
        case "note":
            set_note(workspace, reading.corpus, row, str(value))
        case "similar":
            session.similar.add(row)
        case "explain":
            session.explain = explain_query(reading.corpus, reading.run, row)
