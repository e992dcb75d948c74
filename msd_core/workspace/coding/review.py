"""A round's codes, as far as the person may see them. Whatever shows another's codes reads them here."""

from dataclasses import dataclass

import pandas as pd

from msd_core.coding.codebook import Task
from msd_core.coding.codes import Editions, Status
from msd_core.errors import UserError
from msd_core.store.codes import note_reveals, statuses
from msd_core.store.corpora import load_posts
from msd_core.store.rounds import Round, all_rounds, own_rows
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.access.permissions import Action, may, require
from msd_core.workspace.coding.codebooks import load_editions
from msd_core.workspace.coding.ledger import Item, current_items


@dataclass(frozen=True)
class Review:
    round: Round
    editions: Editions
    items: dict[int, Item]  # By row, in the queue's order.
    withheld: int  # Posts left out, to keep the person blind.


def review(workspace: Workspace, round_: Round, itemised: bool = False) -> Review:
    """`itemised` says that codes will be shown post by post, rather than only counted.

    From here on, the person's own changes to those posts no longer count towards agreement.
    """
    require(workspace, Action.CODE, round_.corpus)
    round_, me = refreshed(workspace, round_), workspace.person.id
    editions = load_editions(workspace, round_.task)
    items = current_items(workspace, round_, editions)
    others = {
        row
        for row, item in items.items()
        if len(item.codes) > (me in item.codes) or (item.ruling and item.ruling.person_id != me)
    }
    barred = others if is_sealed(workspace, round_) else others & _yet_to_code(workspace, round_)
    rows = showable(workspace, round_, [row for row in items if row not in barred])
    if itemised:
        note_reveals(workspace, round_, others.intersection(rows))
    elif not round_.closed:
        note_reveals(workspace, round_, {row for row in others.intersection(rows) if me in items[row].coders})
    return Review(round_, editions, {row: items[row] for row in rows}, len(items) - len(rows))


def is_sealed(workspace: Workspace, round_: Round) -> bool:
    """Whether the person must wait for the round to close before seeing any code but their own."""
    return round_.blind and not round_.closed and not may(workspace, Action.MANAGE, round_.corpus)


def showable(workspace: Workspace, round_: Round, rows: list[int]) -> list[int]:
    """Those of a round's `rows` that still exist, and that the person is not to label blind elsewhere."""
    posts = load_posts(round_.corpus)[["text_key"]]
    # No text is in two open labelling rounds, and a blind one shows neither labels nor predictions.
    if not (round_.task == Task.LABELS and round_.blind and not round_.closed):
        posts = visible(workspace, posts)
    wanted = pd.Index(rows, dtype="int64")
    return wanted[posts.index.get_indexer(wanted) >= 0].tolist()


def refreshed(workspace: Workspace, round_: Round) -> Round:
    """As it is now: it may have closed since it was read."""
    for now in all_rounds(workspace):
        if now.id == round_.id:
            return now
    raise UserError("This round has been deleted. Reload the page.")


def _yet_to_code(workspace: Workspace, round_: Round) -> set[int]:
    """In any open blind round with the same task. A skipped post counts, since they may go back to it."""
    me, rows = workspace.person.id, set()
    for other in all_rounds(workspace):
        if (
            (other.corpus.id, other.task) == (round_.corpus.id, round_.task)
            and other.blind
            and not other.closed
        ):
            done = statuses(workspace, other, me)
            rows |= {row for row in own_rows(workspace, other) if done.get((row, me)) != Status.CODED}
    return rows
