"""Find the jobs that a page is waiting for."""

from msd_core.store.records import Corpus, Job, JobState
from msd_core.store.workspace import Workspace
from msd_core.workspace.background.starting import PROMPTING, TRAINING, list_jobs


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
