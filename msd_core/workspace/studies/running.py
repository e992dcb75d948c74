"""Plan a study, and train whichever of its cells are not finished."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msd_core.errors import UserError, reason_for
from msd_core.models.costs import plan
from msd_core.models.progress import Listener, Update
from msd_core.schema import TEST
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Study
from msd_core.store.runs import all_runs, save_run
from msd_core.store.studies import all_cells, all_studies, save_cell, save_study
from msd_core.store.workspace import Workspace
from msd_core.study.design import Cell, Design, design_study
from msd_core.workspace.access.permissions import Action, granted, require
from msd_core.workspace.contents.corpora import find_corpus
from msd_core.workspace.modelling.training import default_name, fit_with_facts, machine_pace


@dataclass(frozen=True)
class StudyRequest:
    corpus: str
    models: Sequence[str]
    seeds: int = 5
    recipe: str | None = None
    backbone: str | None = None
    ablations: bool | None = None
    lambdas: Sequence[float] | None = None
    keep_runs: bool = False


@dataclass(frozen=True)
class Tally:
    cells: int
    reused: int
    failed: dict[str, str]  # Why, for each variant that could not be trained.

    @property
    def failures(self) -> list[str]:
        """A sentence for each reason."""
        return [
            f"Not trained: {', '.join(name for name in self.failed if self.failed[name] == reason)}. {reason}"
            for reason in dict.fromkeys(self.failed.values())
        ]


def plan_study(workspace: Workspace, request: StudyRequest) -> Study:
    """Check and record a study. The same request gives the same study."""
    require(workspace, Action.MANAGE)
    return save_study(workspace, *_design(workspace, request))


def list_studies(workspace: Workspace) -> list[Study]:
    """Newest first."""
    opens = granted(workspace)
    return [study for study in all_studies(workspace) if opens(study.corpus)]


def estimate_study(workspace: Workspace, request: StudyRequest) -> tuple[int, float]:
    """How many cells are still to train, and how many seconds that should take."""
    corpus, design = _design(workspace, request)
    pending = _pending(workspace, corpus, design)
    return len(pending), sum(seconds for _, seconds in pending) * machine_pace(workspace)


def run_study(workspace: Workspace, study: Study, listener: Listener | None = None) -> Tally:
    """Each cell is saved as it finishes, and a variant that cannot be trained does not stop the others."""
    require(workspace, Action.MANAGE, study.corpus)
    pending = _pending(workspace, study.corpus, study.design)
    total, done, started = sum(seconds for _, seconds in pending), 0.0, time.monotonic()
    shared: dict[str, Any] = {}
    failed: dict[str, str] = {}

    def report(cell: Cell, before: float, seconds: float, update: Update) -> None:
        fraction = (before + update.fraction * seconds) / total
        left = (time.monotonic() - started) * (1 - fraction) / fraction if fraction > 0.005 else None
        stage = f"{cell.variant.name}, seed {cell.seed}: {update.stage}"
        if listener:
            listener(replace(update, stage=stage, fraction=fraction, seconds_left=left))

    for cell, seconds in pending:
        name, as_run = cell.variant.name, _lacks_run(workspace, study.corpus, study.design, cell)
        # Another process may have finished it meanwhile.
        if name not in failed and (as_run or cell.key not in all_cells(workspace, study.corpus)):
            try:
                _train_cell(
                    workspace, study.corpus, cell, as_run, shared, partial(report, cell, done, seconds)
                )
            except Exception as error:
                failed[name] = reason_for(error)
        done += seconds
    cells = len(study.design.cells)
    return Tally(cells=cells, reused=cells - len(pending), failed=failed)


def _design(workspace: Workspace, request: StudyRequest) -> tuple[Corpus, Design]:
    corpus = find_corpus(workspace, request.corpus)
    posts = load_posts(corpus, metadata=True)
    design = design_study(
        posts,
        request.models,
        request.seeds,
        request.recipe,
        request.backbone,
        request.ablations,
        request.lambdas,
    )
    if not corpus.report.splits[TEST]:
        raise UserError("A study reports on test posts, and this corpus has none. Label more posts.")
    return corpus, design.model_copy(update={"keep_runs": request.keep_runs})


def _pending(workspace: Workspace, corpus: Corpus, design: Design) -> list[tuple[Cell, float]]:
    """The unfinished cells in order, each with its planned seconds."""
    finished, posts = all_cells(workspace, corpus), load_posts(corpus)
    pending: list[tuple[Cell, float]] = []
    encoders: set[str] = set()
    for cell in design.cells:
        if cell.key not in finished or _lacks_run(workspace, corpus, design, cell):
            pending.append((cell, sum(plan(cell.blueprint, posts, encoders).values())))
            encoders.add(cell.blueprint.text_stage())
    return pending


def _lacks_run(workspace: Workspace, corpus: Corpus, design: Design, cell: Cell) -> bool:
    """Whether the cell should be a run and is not. A cell alone keeps no weights, so it must train again."""
    if not (design.keep_runs and cell.seed == 0 and cell.variant.role == "model"):
        return False
    runs = [run for run in all_runs(workspace) if run.corpus.version_id == corpus.version_id]
    return all(run.blueprint.key() != cell.key for run in runs if run.blueprint)


def _train_cell(
    workspace: Workspace, corpus: Corpus, cell: Cell, as_run: bool, shared: dict[str, Any], listener: Listener
) -> None:
    fitted, facts = fit_with_facts(corpus, cell.blueprint, listener, shared, held_out_only=not as_run)
    if as_run:
        save_run(
            workspace, default_name(corpus, cell.blueprint), corpus, facts, fitted.scores, fitted.classifier
        )
    save_cell(workspace, corpus, cell, facts, fitted.scores)
