"""Draw the posts for a round."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
import pandas as pd

from msd_core.coding import queues
from msd_core.coding.codebook import GOLD_LABEL_WRONG, Task
from msd_core.coding.codes import Status
from msd_core.errors import UserError
from msd_core.schema import LABEL
from msd_core.store.codes import statuses
from msd_core.store.records import Corpus, Run
from msd_core.store.rounds import Round, all_rounds, load_assignments
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.browsing.feedback import disagreements
from msd_core.workspace.coding.review import review
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.predictions import has_scored, load_predictions
from msd_core.workspace.contents.runs import list_runs

# Partners are shuffled among this many suspects: too many to guess, and few enough to stop a round early.
_BLOCK = 10


class Queue(StrEnum):
    ERRORS = "errors"
    MISSED = "missed"
    FALSE_ALARMS = "false_alarms"
    EVERY_MODEL = "every_model"
    UNCERTAIN = "uncertain"
    RANDOM = "random"
    LABEL_ERRORS = "label_errors"
    RECODE = "recode"
    AUDIT = "audit"
    DOUBTED = "doubted"
    CLINICIANS = "clinicians"

    @property
    def task(self) -> Task:
        coding_errors = self in (Queue.ERRORS, Queue.MISSED, Queue.FALSE_ALARMS, Queue.EVERY_MODEL)
        return Task.ERRORS if coding_errors else Task.LABELS

    @property
    def needs_run(self) -> bool:
        return self not in (Queue.RANDOM, Queue.AUDIT, Queue.LABEL_ERRORS, Queue.CLINICIANS)

    @property
    def caption(self) -> str:
        return _CAPTIONS[self]


_CAPTIONS = {
    Queue.ERRORS: "A run's errors",
    Queue.MISSED: "Missed stress (false negatives)",
    Queue.FALSE_ALARMS: "False alarms (false positives)",
    Queue.EVERY_MODEL: "Posts that every model gets wrong",
    Queue.UNCERTAIN: "Unlabelled posts, most uncertain first",
    Queue.RANDOM: "Unlabelled posts at random",
    Queue.LABEL_ERRORS: "Likely label errors in train",
    Queue.RECODE: "Held-out errors, recoded blind",
    Queue.AUDIT: "Held-out posts at random, recoded blind",
    Queue.DOUBTED: "Posts coded as “gold label wrong”",
    Queue.CLINICIANS: "Clinicians' disagreements",
}


@dataclass(frozen=True)
class Draw:
    queue: Queue
    corpus: Corpus  # The version whose labels count.
    run: Run | None
    rows: list[int]
    partners: dict[int, int]  # Both ways round.
    available: int  # Before any limit or partners.
    unpaired: int  # Held-out posts left out for want of a partner.
    newest_round: int  # The last of the rounds whose posts were left out.


def coding_runs(workspace: Workspace, corpus: Corpus) -> list[Run]:
    """The runs with answers for `corpus`: its own first, then the newest first."""
    runs = [run for run in list_runs(workspace) if has_scored(workspace, run, corpus)]
    return sorted(runs, key=lambda run: run.corpus.id != corpus.id)


def draw(
    workspace: Workspace,
    corpus: Corpus,
    queue: Queue,
    run: Run | None = None,
    limit: int | None = None,
    again: bool = False,
) -> Draw:
    """It leaves out posts in an open round for the same task, and unless `again`, those already coded."""
    require(workspace, Action.MANAGE, corpus)
    if queue.needs_run and run is None:
        raise UserError("This queue is drawn from a run's answers. Train or prompt a run first.")
    if limit is not None and limit < 1:
        raise UserError("A round needs at least one post.")
    corpus = find_corpus(workspace, corpus.name)
    if queue.task == Task.ERRORS and run and run.corpus.id == corpus.id:
        # An error is one by the labels that the run was judged on.
        corpus = run.corpus
    rounds = [round_ for round_ in all_rounds(workspace) if round_.corpus.id == corpus.id]
    posts = (load_predictions(workspace, run, corpus) if run else load_posts(corpus)).drop(columns="text")
    rows = _ranked(workspace, corpus, queue, run, posts, rounds)
    free = posts[~_taken(workspace, rounds, queue, run, posts, again)]
    rows = rows[rows.isin(free.index)]
    newest = max((round_.id for round_ in rounds), default=0)
    if queue.task == Task.ERRORS:
        return Draw(queue, corpus, run, rows[:limit].tolist(), {}, len(rows), 0, newest)

    rows = rows[~posts.loc[rows, "text_key"].duplicated().to_numpy()]
    if queue == Queue.AUDIT:
        # Chance takes right and wrong answers at the same rate, so each post is its own control.
        sample = rows[:limit].tolist()
        return Draw(queue, corpus, run, sample, {row: row for row in sample}, len(rows), 0, newest)
    held_out = queues.is_held_out(posts.loc[rows]).to_numpy()
    # A held-out post brings its partner, and so takes two places. The first post fits even in a round of one.
    fits = np.cumsum(1 + held_out) <= (limit or 2 * len(rows))
    fits[:1] = True
    partners = queues.pair_with_controls(rows[fits & held_out], free) if run else {}
    kept = rows[fits & (~held_out | rows.isin(partners))]
    both_ways = partners | {control: suspect for suspect, control in partners.items()}
    unpaired = int(fits.sum()) - len(kept)
    return Draw(queue, corpus, run, _mixed(kept.tolist(), partners), both_ways, len(rows), unpaired, newest)


def _ranked(
    workspace: Workspace,
    corpus: Corpus,
    queue: Queue,
    run: Run | None,
    posts: pd.DataFrame,
    rounds: list[Round],
) -> pd.Index:
    match queue:
        case Queue.ERRORS | Queue.RECODE:
            return queues.errors(posts)
        case Queue.MISSED | Queue.FALSE_ALARMS:
            return queues.errors(posts, int(queue == Queue.MISSED))
        case Queue.EVERY_MODEL:
            # A run that gives one answer to everything is right by luck alone.
            others = [one for one in coding_runs(workspace, corpus) if one != run and not one.facts.collapsed]
            if not others:
                raise UserError("Only one run has scored this corpus. Train or prompt another first.")
            return queues.errors_of_all(posts, [load_predictions(workspace, one, corpus) for one in others])
        case Queue.UNCERTAIN:
            if not (run and run.has_probabilities):
                raise UserError("This run gives bare labels, so it has no uncertainty. Choose another run.")
            return queues.uncertain(posts, run.facts.rule.threshold)
        case Queue.RANDOM:
            return queues.shuffled(posts.index[posts[LABEL].isna()])
        case Queue.AUDIT:
            return queues.shuffled(posts.index[queues.is_held_out(posts)])
        case Queue.LABEL_ERRORS:
            return _label_errors(corpus)
        case Queue.DOUBTED:
            return _doubted(workspace, rounds)
        case Queue.CLINICIANS:
            rows = disagreements(workspace, corpus).index.unique().intersection(posts.index, sort=False)
            # These could never join train.
            stranded = posts[LABEL].isna() & queues.touches(posts, queues.is_held_out(posts))
            return rows[~stranded[rows].to_numpy()]


@lru_cache(maxsize=8)
def _label_errors(corpus: Corpus) -> pd.Index:
    return queues.label_errors(load_posts(corpus))


def _doubted(workspace: Workspace, rounds: list[Round]) -> pd.Index:
    rows = [
        row
        for round_ in rounds
        if round_.task == Task.ERRORS
        for row, item in review(workspace, round_).items.items()
        if GOLD_LABEL_WRONG in item.settlement.categories
    ]
    return pd.Index(rows, dtype="int64").unique()


def _taken(
    workspace: Workspace, rounds: list[Round], queue: Queue, run: Run | None, posts: pd.DataFrame, again: bool
) -> pd.Series:
    rows: set[int] = set()
    for round_ in rounds:
        if round_.task != queue.task or (queue.task == Task.ERRORS and run and round_.run_id != run.id):
            continue
        if not round_.closed:
            rows |= {row for row, _, _ in load_assignments(workspace, round_)}
        elif not again:
            rows |= {
                row for (row, _), status in statuses(workspace, round_).items() if status == Status.CODED
            }
    return posts["text_key"].isin(posts["text_key"][posts.index.isin(rows)])


def _mixed(rows: list[int], partners: dict[int, int]) -> list[int]:
    if not partners:
        return rows
    # Unseeded, so that no coder can learn the pattern.
    random, mixed = np.random.default_rng(), []
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        mixed += random.permutation(block + [partners[row] for row in block if row in partners]).tolist()
    return mixed
