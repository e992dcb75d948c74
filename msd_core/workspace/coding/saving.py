"""Take in a coder's actions. Each may arrive many times, and counts once."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from msd_core.coding.codebook import Codebook
from msd_core.coding.codes import Code, Status
from msd_core.errors import StorageError, UserError
from msd_core.store.codes import Entry, Kind, append
from msd_core.store.rounds import Round, own_rows
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.browsing.feedback import prepare_note
from msd_core.workspace.coding.codebooks import load_codebook
from msd_core.workspace.coding.review import review
from msd_core.workspace.coding.rounds import list_rounds
from msd_core.workspace.contents.corpora import load_posts


class Move(BaseModel, frozen=True):
    """One action, with the whole code as it left it. So none depends on what the server saw before."""

    sender: str = Field(max_length=64)
    sequence: int = Field(ge=0, lt=2**53)
    round_id: int
    row: int
    ruling: bool = False
    action: Literal["category", "words", "note", "paraphrase", "skip", "undo"] = "category"
    codebook: int = 1
    skipped: bool = False
    categories: tuple[str, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()
    note: str = ""
    paraphrase: str = ""


@dataclass(frozen=True)
class Receipt:
    sender: str
    sequence: int
    refusal: str = ""  # Why it can never be saved. Empty once it is on the disk.


def submit(workspace: Workspace, moves: Sequence[Move]) -> list[Receipt]:
    """Save `moves` in order. A move that is refused holds up no other.

    A `StorageError` is raised and not put in a receipt, so that the sender keeps its moves and tries again.
    """
    rounds, receipts = {round_.id: round_ for round_ in list_rounds(workspace)}, []
    for (round_id, ruling), group in groupby(moves, lambda move: (move.round_id, move.ruling)):
        batch = list(group)
        try:
            if round_id not in rounds:
                raise UserError("Its round has been deleted, or is no longer open to you.")
            refusals = _save(workspace, rounds[round_id], ruling, batch)
        except StorageError:
            raise
        except UserError as error:
            refusals = {(move.sender, move.sequence): str(error) for move in batch}
        receipts += [Receipt(m.sender, m.sequence, refusals.get((m.sender, m.sequence), "")) for m in batch]
    return receipts


def outbox_name(workspace: Workspace) -> str:
    """Names a browser's unsent moves, so that they reach no other person's account or other workspace."""
    return hmac.new(workspace.secret, f"outbox {workspace.person.id}".encode(), "sha256").hexdigest()[:16]


def _save(workspace: Workspace, round_: Round, ruling: bool, moves: list[Move]) -> dict[tuple[str, int], str]:
    require(workspace, Action.MANAGE if ruling else Action.CODE, round_.corpus)
    if ruling:
        allowed = set(review(workspace, round_, itemised=True).items)
    else:
        allowed = set(own_rows(workspace, round_, {move.row for move in moves}))
    book, texts = load_codebook(workspace, round_.task), load_posts(round_.corpus)["text"]
    entries, refusals = [], {}
    for move in moves:
        try:
            if move.row not in allowed or move.row not in texts.index:
                raise UserError("That post has been withdrawn, or is not yours to code.")
            code = _code(move, book, texts[move.row])
        except UserError as error:
            refusals[move.sender, move.sequence] = str(error)
        else:
            entries.append(Entry(move.sender, move.sequence, move.row, move.action, code))
    late = append(workspace, round_, Kind.RULING if ruling else Kind.CODE, entries)
    return refusals | {(entry.sender, entry.sequence): "The round had been closed." for entry in late}


def _code(move: Move, book: Codebook, text: str) -> Code:
    categories = () if move.skipped else tuple(dict.fromkeys(move.categories))
    book.check(categories)
    if not 1 <= move.codebook <= book.number or not all(
        0 <= start < end <= len(text) for start, end in move.spans
    ):
        raise UserError("That code does not fit the post or the codebook. Reload the page.")
    status = Status.SKIPPED if move.skipped else Status.CODED if book.is_complete(categories) else Status.OPEN
    note, paraphrase = prepare_note(move.note), prepare_note(move.paraphrase)
    return Code(status, categories, tuple(sorted(move.spans)), note, paraphrase, move.codebook)
