"""What the workbench shows: a stretch of a queue around one post, with the codes saved so far."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from msd_core.coding.codebook import Codebook, Task
from msd_core.coding.codes import Code, Outcome, Status, quotes
from msd_core.schema import LABEL
from msd_core.store.codes import latest, statuses
from msd_core.store.rounds import Round, own_rows
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.coding.codebooks import load_codebook, person_names
from msd_core.workspace.coding.ledger import Item
from msd_core.workspace.coding.review import refreshed, review, showable
from msd_core.workspace.coding.rounds import run_of
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.predictions import load_predictions

# Posts are sent ahead, so that the next shows at once and work goes on through a dropped connection.
BEHIND, AHEAD = 20, 100

_NEEDS_A_RULING = (Outcome.DISPUTED, Outcome.SKIPPED, Outcome.ADJUDICATED)


@dataclass(frozen=True)
class Card:
    row: int
    number: int  # Its place in the queue, from 1.
    text: str
    facts: dict[Hashable, Any]  # Whichever of the label, the prediction and an LLM's words may be shown.
    code: Code
    quoting: bool  # Whether the saved paraphrase quotes the post.
    others: list[tuple[str, Code]]


@dataclass(frozen=True)
class Sheet:
    round: Round
    book: Codebook
    cards: list[Card]
    start: int | None  # The row at which to begin or resume.
    total: int
    coded: int
    skipped: int
    to_do: list[int]  # The first rows not yet coded, the skipped ones last.
    withheld: int


def coding_sheet(workspace: Workspace, round_: Round, at: int | None = None) -> Sheet:
    """The person's own posts. In a blind round it holds nothing of anyone else's."""
    require(workspace, Action.CODE, round_.corpus)
    round_, me = refreshed(workspace, round_), workspace.person.id
    assigned = own_rows(workspace, round_)
    rows = showable(workspace, round_, assigned)
    done = {row: status for (row, _), status in statuses(workspace, round_, me).items()}
    sheet = _outline(workspace, round_, rows, done, at, len(assigned) - len(rows))
    saved = latest(workspace, round_, rows=[card.row for card in sheet.cards])
    own = {one.row: one.code for one in saved if one.person_id == me}
    items = {} if round_.blind else review(workspace, round_, itemised=True).items
    return _filled(workspace, sheet, own, items, but=me)


def ruling_sheet(
    workspace: Workspace, round_: Round, at: int | None = None, everything: bool = False
) -> Sheet:
    """The posts that coders dispute or all skipped, or with `everything`, all that anyone has coded."""
    require(workspace, Action.MANAGE, round_.corpus)
    seen = review(workspace, round_, itemised=True)
    items = {
        row: item
        for row, item in seen.items.items()
        # A post whose ruling has been cleared stays, or it would vanish from under the adjudicator's keys.
        if item.settlement.outcome in _NEEDS_A_RULING or item.ruling or (everything and item.codes)
    }
    rulings = {row: item.ruling.code for row, item in items.items() if item.ruling}
    done = {row: str(code.status) for row, code in rulings.items()}
    return _filled(
        workspace, _outline(workspace, seen.round, list(items), done, at, seen.withheld), rulings, items
    )


def _outline(
    workspace: Workspace, round_: Round, rows: list[int], done: dict[int, str], at: int | None, withheld: int
) -> Sheet:
    open_ = [row for row in rows if done.get(row, Status.OPEN) == Status.OPEN]
    skipped = [row for row in rows if done.get(row) == Status.SKIPPED]
    start = next(iter(open_ or skipped or rows), None)
    centre = at if at in rows else start
    place = 0 if centre is None else rows.index(centre)
    first = max(place - BEHIND, 0)
    posts = _posts(workspace, round_).loc[rows[first : place + AHEAD + 1]]
    cards = [
        Card(int(row), number, facts.pop("text"), _known(facts), Code(), False, [])
        for number, (row, facts) in enumerate(
            zip(posts.index, posts.to_dict("records"), strict=True), first + 1
        )
    ]
    book, coded = load_codebook(workspace, round_.task), len(rows) - len(open_) - len(skipped)
    return Sheet(
        round_, book, cards, start, len(rows), coded, len(skipped), (open_ + skipped)[:AHEAD], withheld
    )


def _posts(workspace: Workspace, round_: Round) -> pd.DataFrame:
    if round_.task == Task.LABELS and round_.blind:
        return load_posts(round_.corpus)[["text"]]
    run = run_of(workspace, round_)
    posts = load_predictions(workspace, run, round_.corpus) if run else load_posts(round_.corpus)
    return posts.filter(
        ["text", "post_id", LABEL, "label_source", "flagged", "probability", "answer", "reason"]
    )


def _known(facts: dict[Hashable, Any]) -> dict[Hashable, Any]:
    return {name: value for name, value in facts.items() if pd.notna(value) and value != ""}


def _filled(
    workspace: Workspace, sheet: Sheet, own: dict[int, Code], items: dict[int, Item], but: int | None = None
) -> Sheet:
    names, cards = person_names(workspace) if items else {}, []

    def today(code: Code) -> Code:
        return replace(code, categories=tuple(sheet.book.ordered(code.categories)))

    for card in sheet.cards:
        code, theirs = own.get(card.row, Code()), items[card.row].codes if card.row in items else {}
        others = [
            (names[coder], today(saved.code))
            for coder, saved in sorted(theirs.items())
            if coder != but and saved.code.status != Status.OPEN
        ]
        quoting = bool(code.paraphrase) and quotes(code.paraphrase, card.text)
        cards.append(replace(card, code=today(code), quoting=quoting, others=others))
    return replace(sheet, cards=cards)
