"""Plan a study, and train whichever of its cells are not finished."""

from collections.abc import Sequence
from dataclasses import dataclass

from msd_core.errors import UserError
from msd_core.models.progress import Listener
from msd_core.schema import TEST
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Study
from msd_core.store.studies import all_cells, all_studies, save_study
from msd_core.store.workspace import Workspace
from msd_core.study.design import Design, design_study
from msd_core.workspace.access.permissions import Action, granted, require
from msd_core.workspace.contents.corpora import find_corpus
from msd_core.workspace.modelling.training import machine_pace
from msd_core.workspace.studies.scheduling import Pending, schedule
from msd_core.workspace.studies.working import Work, lacks_run, train_here, train_on_cluster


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
    pending = [each for group in _groups(workspace, corpus, design) for each in group]
    return len(pending), sum(each.seconds for each in pending) * machine_pace(workspace)


def run_study(
    workspace: Workspace, study: Study, listener: Listener | None = None, scheduler: str | None = None
) -> Tally:
    """Each cell is saved as it finishes, and a variant that cannot be trained does not stop the others."""
    require(workspace, Action.MANAGE, study.corpus)
    groups = _groups(workspace, study.corpus, study.design)
    work = Work(workspace, study, listener, sum(each.seconds for group in groups for each in group))
    if scheduler and groups:
        train_on_cluster(work, groups, scheduler)
    else:
        train_here(work, groups)
    cells = len(study.design.cells)
    return Tally(cells=cells, reused=cells - sum(map(len, groups)), failed=work.failed)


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


def _groups(workspace: Workspace, corpus: Corpus, design: Design) -> list[list[Pending]]:
    """The unfinished cells."""
    finished = all_cells(workspace, corpus)
    cells = [(cell, lacks_run(workspace, corpus, design, cell)) for cell in design.cells]
    return schedule(
        [(cell, as_run) for cell, as_run in cells if as_run or cell.key not in finished], load_posts(corpus)
    )
