"""Mounts the workbench, saves what it sends, and answers with receipts and the next stretch of posts."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import streamlit as st

from msd_core.coding.codebook import NO_STRESS, STRESS, Task
from msd_core.coding.codes import QUOTED_WORDS, Code, Status
from msd_core.errors import StorageError
from msd_core.figures import style
from msd_core.schema import LABEL
from msd_core.workspace.browsing.feedback import LONGEST_NOTE
from msd_core.workspace.coding.rounds import Round
from msd_core.workspace.coding.saving import Move, outbox_name, submit
from msd_core.workspace.coding.sheets import Card, coding_sheet, ruling_sheet
from pages.widgets.coding.steps import show_steps
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import flag_words, percent

_FOLDER = Path(__file__).parent

_mount = st.components.v2.component(
    "workbench",
    html=(_FOLDER / "workbench.html").read_text(encoding="utf-8"),
    css=(_FOLDER / "workbench.css").read_text(encoding="utf-8"),
    # An inline component is one module, which can import no other. So the scripts are joined, in one scope.
    js="\n".join(script.read_text(encoding="utf-8") for script in sorted(_FOLDER.glob("*.js"))),
)


@st.fragment
def show_workbench(round_: Round, ruling: bool = False, everything: bool = False) -> None:
    """The person's own posts, or with `ruling`, those to adjudicate. See `ruling_sheet`."""
    workspace = current_workspace()
    outbox = f"msd-outbox-{outbox_name(workspace)}"
    # When another link is opened in the browser, the tab becomes that person's, and gets a new workbench.
    key = f"{outbox}-{round_.id}-{ruling:d}{everything:d}"
    message, problem = st.session_state.get(key, {}).get("message") or {}, ""
    # A message stays in the state after it is answered. Saving it again would be harmless, but slow.
    if message.get("outbox") == outbox and st.session_state.get("workbench_answered") != message["id"]:
        try:
            receipts = submit(workspace, [Move(**move) for move in message["moves"]])
        except StorageError as error:
            problem = str(error)
        else:
            st.session_state.update(
                workbench_receipts=list(map(asdict, receipts)), workbench_answered=message["id"]
            )
    at = message.get("at")
    sheet = ruling_sheet(workspace, round_, at, everything) if ruling else coding_sheet(workspace, round_, at)
    data = {
        "outbox": outbox,
        "sheet": f"{key}-{round_.created.timestamp()}",
        "problem": problem,
        "round": round_.id,
        "ruling": ruling,
        "labelling": round_.task == Task.LABELS,
        "closed": bool(sheet.round.closed) and not ruling,
        "codebook": sheet.book.number,
        "categories": [c.model_dump() for c in sheet.book.categories if c.merged_into is None],
        "answers": [NO_STRESS, STRESS],
        "limits": {"note": LONGEST_NOTE, "quote": QUOTED_WORDS},
        "colours": {"stress": style.STRESS, "no-stress": style.NO_STRESS, "saved": style.FIXED},
        "receipts": st.session_state.get("workbench_receipts", []),
        "at": at,
        "cards": list(map(_card, sheet.cards)),
    } | {name: getattr(sheet, name) for name in ("start", "total", "coded", "skipped", "to_do", "withheld")}
    _mount(key=key, data=data, on_message_change=lambda: None)
    if sheet.coded + sheet.skipped == sheet.total or data["closed"]:
        show_steps(round_, "adjudicate" if ruling else "")


def _card(card: Card) -> dict[str, Any]:
    return {
        "row": card.row,
        "number": card.number,
        "id": card.facts.get("post_id", ""),
        "text": card.text,
        "tags": _tags(card),
        "reason": card.facts.get("reason") or card.facts.get("answer", ""),
        "code": _code(card.code),
        "quoting": card.quoting,
        "others": [{"name": name, **_code(code)} for name, code in card.others],
    }


def _code(code: Code) -> dict[str, Any]:
    fields = {name: getattr(code, name) for name in ("categories", "spans", "note", "paraphrase")}
    return fields | {"skipped": code.status == Status.SKIPPED}


def _tags(card: Card) -> list[tuple[str, str]]:
    """Words, and the colour that goes with them."""
    facts, colours, tags = card.facts, ("no-stress", "stress"), []
    if LABEL in facts:
        source = "Gold label (model-labelled)" if facts.get("label_source") == "machine" else "Gold label"
        tags.append((f"{source}: {'stress' if facts[LABEL] else 'no stress'}", colours[facts[LABEL]]))
    if "flagged" in facts:
        chance = f" · {percent(facts['probability'])} chance of stress" if "probability" in facts else ""
        tags.append((flag_words(facts["flagged"]) + chance, colours[facts["flagged"]]))
    return tags
