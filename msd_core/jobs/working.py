"""Inside a job's process: wait for a turn, do the work, and record how it goes."""

import time
from collections.abc import Callable
from statistics import fmean

from msd_core.errors import reason_for
from msd_core.jobs.processes import current_jobs
from msd_core.models.progress import Listener, Update
from msd_core.store.jobs import change_active_job
from msd_core.store.records import Job, JobProgress, JobState, LossPoint
from msd_core.store.workspace import Workspace

_BEAT_SECONDS = 0.5
_MOST_POINTS = 400


def work(workspace: Workspace, job_id: int, task: Callable[[Job, Listener], None]) -> None:
    job = _wait_for_turn(workspace, job_id)
    if job is None:
        return
    change_active_job(workspace, job_id, state=JobState.RUNNING)
    try:
        task(job, _Recorder(workspace, job_id))
    except Exception as error:
        change_active_job(workspace, job_id, state=JobState.FAILED, error=reason_for(error))
    else:
        change_active_job(workspace, job_id, state=JobState.DONE)


def _wait_for_turn(workspace: Workspace, job_id: int) -> Job | None:
    while True:
        active = [job for job in current_jobs(workspace) if job.active]
        own = next((job for job in active if job.id == job_id), None)
        if own is None or not own.heavy or own is next(job for job in active if job.heavy):
            return own
        time.sleep(_BEAT_SECONDS)


class _Recorder:
    """Writes progress twice a second at most, with the mean loss since the last write."""

    def __init__(self, workspace: Workspace, job_id: int) -> None:
        self._workspace, self._job_id = workspace, job_id
        self._stage, self._step, self._written = "", 0, 0.0
        self._recent: list[float] = []
        self._losses: list[LossPoint] = []

    def __call__(self, update: Update) -> None:
        if update.stage != self._stage:
            self._stage, self._step, self._written, self._recent = update.stage, 0, 0.0, []
        if update.loss is not None:
            self._step += 1
            self._recent.append(update.loss)
        if time.monotonic() - self._written < _BEAT_SECONDS:
            return
        if self._recent:
            self._losses.append(LossPoint(stage=update.stage, step=self._step, loss=fmean(self._recent)))
            self._recent = []
        if len(self._losses) > _MOST_POINTS:
            self._losses = self._losses[::2]
        progress = JobProgress(
            stage=update.stage,
            fraction=update.fraction,
            seconds_left=update.seconds_left,
            losses=tuple(self._losses),
        )
        change_active_job(self._workspace, self._job_id, progress=progress.model_dump())
        self._written = time.monotonic()
