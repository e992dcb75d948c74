"""Work through a study's cells, here or on a cluster. Either way, this process alone saves them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, cast

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.errors import reason_for
from msd_core.jobs.parcels import Failure
from msd_core.models.interface import Classifier
from msd_core.models.progress import Listener, Update
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Facts, Study
from msd_core.store.runs import all_runs, save_run
from msd_core.store.studies import all_cells, save_cell
from msd_core.store.workspace import Workspace
from msd_core.study.design import Cell, Design
from msd_core.workspace.modelling.sending import sending
from msd_core.workspace.modelling.training import default_name
from msd_core.workspace.studies.cells import (
    backbone_files,
    local_backbone,
    needed_posts,
    train_cell,
    train_there,
)
from msd_core.workspace.studies.scheduling import Pending


@dataclass
class Work:
    workspace: Workspace
    study: Study
    listener: Listener | None
    total: float  # In planned seconds, as is `done`.
    done: float = 0.0
    failed: dict[str, str] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)

    def still_due(self, pending: Pending) -> bool:
        """Not if its variant has failed, or another process has finished it meanwhile."""
        workspace, corpus, cell = self.workspace, self.study.corpus, pending.cell
        due = cell.variant.name not in self.failed and (
            cell.key not in all_cells(workspace, corpus)
            or lacks_run(workspace, corpus, self.study.design, cell)
        )
        if not due:
            self.total -= pending.seconds
        return due

    def keep(self, pending: Pending, facts: Facts, scores: pd.DataFrame, model: Classifier) -> None:
        workspace, corpus, cell = self.workspace, self.study.corpus, pending.cell
        if pending.as_run and lacks_run(workspace, corpus, self.study.design, cell):
            save_run(workspace, default_name(corpus, cell.blueprint), corpus, facts, scores, model)
        save_cell(workspace, corpus, cell, facts, scores)
        self.done += pending.seconds

    def fail(self, pending: Pending, reason: str) -> None:
        self.failed[pending.cell.variant.name] = reason
        self.total -= pending.seconds

    def report(self, update: Update, under_way: float = 0) -> None:
        fraction = (self.done + under_way) / self.total if self.total > 0 else 1
        left = (time.monotonic() - self.started) * (1 - fraction) / fraction if fraction > 0.005 else None
        if self.listener:
            self.listener(replace(update, fraction=fraction, seconds_left=left))


def train_here(work: Work, groups: list[list[Pending]]) -> None:
    corpus = work.study.corpus
    posts = load_posts(corpus, metadata=True)

    def report(pending: Pending, update: Update) -> None:
        stage = f"{pending.cell.variant.name}, seed {pending.cell.seed}: {update.stage}"
        work.report(replace(update, stage=stage), update.fraction * pending.seconds)

    def train(pending: Pending, shared: dict[str, Any]) -> None:
        fitted, facts = train_cell(pending, posts, corpus.fingerprint, shared, partial(report, pending))
        work.keep(pending, facts, fitted.scores, fitted.classifier)

    for group in groups:
        shared: dict[str, Any] = {}
        for pending in filter(work.still_due, group):
            try:
                train(pending, shared)
            except Exception as error:
                work.fail(pending, reason_for(error))


def train_on_cluster(work: Work, groups: list[list[Pending]], scheduler: str) -> None:
    corpus = work.study.corpus
    posts = load_posts(corpus, metadata=True)
    what = f"Its posts and labels, for {counted(sum(map(len, groups)), 'cell')} of a study"
    with sending(work.workspace, scheduler, corpus, what, holds_posts=True) as cluster:
        share = cache(lambda source: cluster.share(backbone_files(source)))

        def calls() -> Iterator[tuple[list[Pending], Any, list[Any]]]:
            for group in groups:
                if due := list(filter(work.still_due, group)):
                    source = local_backbone(due[0].cell.blueprint)
                    call = partial(train_there, due, needed_posts(due, posts), corpus.fingerprint)
                    yield due, call, [share(source)] if source else []

        def beat(workers: int) -> None:
            stage = f"Training on {counted(workers, 'worker')}" if workers else "Waiting for a worker"
            work.report(Update(stage, 0, None))

        for group, results in cluster.spread(calls(), beat):
            each = [results] * len(group) if isinstance(results, Failure) else results
            for pending, result in zip(group, each, strict=True):
                if isinstance(result, Failure):
                    work.fail(pending, result.reason)
                else:
                    # Saving is all that is asked of a model here.
                    work.keep(
                        pending, result.facts, result.scores.reindex(posts.index), cast(Classifier, result)
                    )


def lacks_run(workspace: Workspace, corpus: Corpus, design: Design, cell: Cell) -> bool:
    """Whether the cell should be a run and is not. A cell alone keeps no weights, so it must train again."""
    if not (design.keep_runs and cell.seed == 0 and cell.variant.role == "model"):
        return False
    runs = [run for run in all_runs(workspace) if run.corpus.version_id == corpus.version_id]
    return all(run.blueprint.key() != cell.key for run in runs if run.blueprint)
