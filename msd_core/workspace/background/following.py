"""Find the jobs that a page is waiting for."""

from msd_core.store.records import Corpus, Job, JobState
from msd_core.store.workspace import Workspace
from msd_core.workspace.background.starting import PROMPTING, TRAINING, list_jobs
from msd_core.workspace.modelling.training import TrainingRequest, settle


def training_jobs(workspace: Workspace, corpus: Corpus | None = None) -> list[Job]:
    """Those that are under way or have failed, on `corpus` or on any. Oldest first."""
    return _unfinished(workspace, TRAINING, corpus)


def prompting_jobs(workspace: Workspace, corpus: Corpus | None = None) -> list[Job]:
    """As `training_jobs`."""
    return _unfinished(workspace, PROMPTING, corpus)


def _unfinished(workspace: Workspace, kind: str, corpus: Corpus | None) -> list[Job]:
    return [
        job
        for job in list_jobs(workspace)
        if job.kind == kind
        and (job.active or job.state == JobState.FAILED)
        and (corpus is None or job.request["version_id"] == corpus.version_id)
    ]


def is_under_way(workspace: Workspace, request: TrainingRequest) -> bool:
    """Whether a job is now training what `request` asks for, under whatever name."""
    order = settle(workspace, request)
    wanted = order.blueprint.model_dump(mode="json")
    jobs = training_jobs(workspace, order.corpus)
    return any(job.active and job.request["blueprint"] == wanted for job in jobs)
