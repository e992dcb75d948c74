"""What training a model or a study would come to, for a page to say beforehand."""

from dataclasses import dataclass
from functools import lru_cache

from msd_core.models.costs import plan
from msd_core.store.records import Run
from msd_core.store.studies import all_cells
from msd_core.store.workspace import Workspace
from msd_core.workspace.background.following import training_jobs
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.distilling import DistillingRequest, settle_distilling
from msd_core.workspace.modelling.training import Order, TrainingRequest, machine_pace, settle
from msd_core.workspace.studies.running import StudyRequest, estimate_study


@dataclass(frozen=True)
class Forecast:
    seconds: float  # At the pace of this workspace's last few runs, downloads aside.
    under_way: bool  # Whether a job is now training the same thing, under whatever name.
    made: Run | None  # A run that is the same thing.


def forecast_training(workspace: Workspace, request: TrainingRequest) -> Forecast:
    return _forecast(workspace, settle(workspace, request))


def forecast_distilling(workspace: Workspace, request: DistillingRequest) -> Forecast:
    return _forecast(workspace, settle_distilling(workspace, request))


def _forecast(workspace: Workspace, order: Order) -> Forecast:
    corpus, blueprint = order.corpus, order.blueprint
    wanted, jobs = blueprint.model_dump(mode="json"), training_jobs(workspace, corpus)
    same = (run for run in list_runs(workspace) if (run.corpus, run.blueprint) == (corpus, blueprint))
    planned = sum(plan(blueprint, load_posts(corpus)).values())
    return Forecast(
        seconds=planned * (machine_pace(workspace) if blueprint.backbone else 1),
        under_way=any(job.active and job.request.get("blueprint") == wanted for job in jobs),
        made=next(same, None),
    )


def forecast_study(workspace: Workspace, request: StudyRequest) -> tuple[int, float]:
    """`estimate_study`, remembered until a cell or a run comes or goes. `request` must be hashable."""
    corpus = find_corpus(workspace, request.corpus)
    made = (*all_cells(workspace, corpus), *(run.id for run in list_runs(workspace)))
    return _estimate_study(workspace, request, corpus, made)


@lru_cache(maxsize=16)
def _estimate_study(workspace: Workspace, request: StudyRequest, *_: object) -> tuple[int, float]:
    return estimate_study(workspace, request)
