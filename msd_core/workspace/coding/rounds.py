"""Start, follow and close rounds."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from msd_core.coding.codebook import Task
from msd_core.coding.codes import Status
from msd_core.coding.dividing import divide
from msd_core.errors import UserError
from msd_core.store.codebooks import keep_first_edition
from msd_core.store.codes import statuses
from msd_core.store.names import LONGEST_NAME, clean_name
from msd_core.store.records import Corpus, Run
from msd_core.store.rounds import (
    Round,
    all_rounds,
    own_round_ids,
    own_rows,
    remove_if_unused,
    save_closed,
    save_round,
)
from msd_core.store.workspace import Person, Workspace
from msd_core.workspace.access.people import acting_as, list_people
from msd_core.workspace.access.permissions import Action, granted, may, require
from msd_core.workspace.coding.codebooks import load_editions, person_names
from msd_core.workspace.coding.ledger import current_items
from msd_core.workspace.coding.queues import Draw, Queue
from msd_core.workspace.coding.review import refreshed
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.runs import list_runs


def list_rounds(workspace: Workspace, corpus: Corpus | None = None, task: Task | None = None) -> list[Round]:
    """Those on corpora that the person may read, oldest first."""
    opens = granted(workspace)
    return [
        round_
        for round_ in all_rounds(workspace)
        if opens(round_.corpus)
        and task in (None, round_.task)
        and (not corpus or corpus.id == round_.corpus.id)
    ]


def own_rounds(workspace: Workspace) -> list[Round]:
    """The open rounds in which the person has posts, newest first."""
    own = own_round_ids(workspace)
    return [round_ for round_ in reversed(list_rounds(workspace)) if round_.id in own and not round_.closed]


def has_work(workspace: Workspace, round_: Round) -> bool:
    """Whether the person has posts in it that they have neither coded nor skipped."""
    done = statuses(workspace, round_, workspace.person.id).values()
    return sum(status != Status.OPEN for status in done) < len(own_rows(workspace, round_))


def run_of(workspace: Workspace, round_: Round) -> Run | None:
    return next((run for run in list_runs(workspace) if run.id == round_.run_id), None)


def possible_coders(workspace: Workspace, corpus: Corpus) -> list[Person]:
    return [
        person for person in list_people(workspace) if may(acting_as(workspace, person), Action.CODE, corpus)
    ]


def start_round(
    workspace: Workspace,
    drawn: Draw,
    coders: Sequence[Person] | None = None,
    overlap: float | None = None,
    blind: bool = True,
    name: str | None = None,
) -> Round:
    """With no `overlap` it is a calibration round. By default the person codes it alone."""
    require(workspace, Action.MANAGE, drawn.corpus)
    coders = list(dict.fromkeys([workspace.person] if coders is None else coders))
    _check(workspace, drawn, coders, overlap, blind)
    assigned = pd.DataFrame(
        divide(drawn.rows, [coder.id for coder in coders], overlap), columns=["row", "person_id"]
    )
    assigned["position"] = assigned.index
    assigned["text_key"] = load_posts(drawn.corpus).loc[assigned["row"], "text_key"].to_numpy()
    assigned["partner"] = pd.Series([drawn.partners.get(row) for row in assigned["row"]], dtype=object)
    keep_first_edition(workspace, drawn.queue.task)
    return save_round(
        workspace,
        drawn.corpus,
        assigned,
        drawn.newest_round,
        name=clean_name(name or _default_name(drawn)),
        run_id=drawn.run.id if drawn.run else None,
        task=drawn.queue.task,
        queue=drawn.queue,
        overlap=overlap,
        blind=blind,
    )


def _default_name(drawn: Draw) -> str:
    source = drawn.run.name if drawn.run and drawn.queue.needs_run else drawn.corpus.name
    return f"{source[: LONGEST_NAME // 2]}: {drawn.queue.caption}"


def close_round(workspace: Workspace, round_: Round) -> None:
    """For good: its coders then see each other's codes and the old labels, so none could code blind again."""
    require(workspace, Action.MANAGE, round_.corpus)
    save_closed(workspace, round_)


def delete_round(workspace: Workspace, round_: Round) -> None:
    require(workspace, Action.MANAGE, round_.corpus)
    if not remove_if_unused(workspace, round_):
        raise UserError("This round has codes, and codes are never deleted. Close it instead.")


def round_progress(workspace: Workspace, round_: Round) -> pd.DataFrame:
    """For each `coder`: the posts `assigned`, `coded` and `skipped`, and the share `done`."""
    require(workspace, Action.CODE, round_.corpus)
    editions = load_editions(workspace, round_.task)
    items = current_items(workspace, refreshed(workspace, round_), editions).values()
    assigned = Counter(coder for item in items for coder in item.coders)
    done = Counter((coder, saved.code.status) for item in items for coder, saved in item.codes.items())
    names = person_names(workspace)
    rows = [
        (names[coder], count, done[coder, Status.CODED], done[coder, Status.SKIPPED])
        for coder, count in sorted(assigned.items())
    ]
    table = pd.DataFrame(rows, columns=["coder", "assigned", "coded", "skipped"])
    return table.assign(done=(table["coded"] + table["skipped"]) / table["assigned"])


def _check(
    workspace: Workspace, drawn: Draw, coders: list[Person], overlap: float | None, blind: bool
) -> None:
    if not drawn.rows:
        raise UserError("This queue has no posts that are not in a round already. Choose another queue.")
    if not coders:
        raise UserError("Choose at least one coder.")
    able = {person.id for person in possible_coders(workspace, drawn.corpus)}
    if unable := [coder.name for coder in coders if coder.id not in able]:
        raise UserError(f"{', '.join(unable)} may not code this corpus. Give access on the Team page.")
    if overlap is not None and not 0 <= overlap <= 1:
        raise UserError("The overlap is a share of the posts, from 0 to 1.")
    if drawn.partners and not blind:
        raise UserError(
            "This round has held-out posts, whose labels change only by blind recoding. Keep it blind."
        )
    acquainted = _acquainted(workspace, drawn)
    if names := [coder.name for coder in coders if coder.id in acquainted]:
        raise UserError(
            f"{', '.join(names)} coded some of these held-out posts as errors, and so saw their labels and "
            f"a model's answers. Choose other coders, or the queue '{Queue.AUDIT.caption}'."
        )


def _acquainted(workspace: Workspace, drawn: Draw) -> set[int]:
    """Who could tell a held-out suspect from its partner, having coded it as an error."""
    paired = {row for row, partner in drawn.partners.items() if row != partner}
    editions = load_editions(workspace, Task.ERRORS)
    return {
        saved.person_id
        for round_ in (list_rounds(workspace, drawn.corpus, Task.ERRORS) if paired else [])
        for row, item in current_items(workspace, round_, editions).items()
        for saved in [*item.codes.values(), item.ruling]
        if saved and row in paired
    }
