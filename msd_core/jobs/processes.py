"""Start, watch and cancel jobs."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from msd_core.errors import StorageError
from msd_core.store.files.folders import sweep
from msd_core.store.jobs import add_job, all_jobs, change_active_job
from msd_core.store.people import has_team
from msd_core.store.records import Job, JobState
from msd_core.store.workspace import Workspace

_NICENESS = 15
_INTERRUPTED = "It was interrupted: the machine shut down or ran out of memory, or its process was stopped."


def launch(
    workspace: Workspace, module: str, kind: str, title: str, request: dict[str, Any], heavy: bool
) -> int:
    """Record a job and run `python -m module HOME JOB_ID` for it."""
    # Until the job has a process it is this one's, so that a crash in between leaves no job waiting for ever.
    job_id = add_job(
        workspace, kind=kind, title=title, request=request, heavy=heavy, **_identity(os.getpid())
    )
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, str(workspace.home), str(job_id)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        # Threads that spin while they wait would starve both the dashboard and each other.
        env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ},
    )
    change_active_job(workspace, job_id, **_identity(process.pid))
    if has_team(workspace):
        _give_way(process.pid)
    threading.Thread(target=process.wait, daemon=True).start()
    return job_id


def current_jobs(workspace: Workspace, dismissed: bool = False) -> list[Job]:
    """The jobs, oldest first, with any whose process has died marked as failed."""
    jobs = all_jobs(workspace, dismissed)
    dead = [job for job in jobs if job.active and _process(job) is None]
    try:
        for job in dead:
            change_active_job(workspace, job.id, state=JobState.FAILED, error=_INTERRUPTED)
    except StorageError as error:
        # Their ends cannot be recorded yet, and pages that only read must still open.
        ended = {"state": JobState.FAILED, "error": str(error)}
        return [job.model_copy(update=ended) if job in dead else job for job in jobs]
    return all_jobs(workspace, dismissed) if dead else jobs


def cancel(workspace: Workspace, job_id: int) -> None:
    job = next((job for job in all_jobs(workspace) if job.id == job_id and job.active), None)
    if job is None:
        return
    change_active_job(workspace, job_id, state=JobState.CANCELLED)
    process = _process(job)
    if process is not None and process.pid != os.getpid():
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            process.kill()
            process.wait(5)
    sweep(workspace)


def _give_way(pid: int) -> None:
    """Let the team's pages go first. An idle machine still gives the job all that it has."""
    with suppress(psutil.Error, OSError):
        psutil.Process(pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))
        # Linux shares the processor out between sessions first, and the job has a session of its own.
        Path(f"/proc/{pid}/autogroup").write_text(str(_NICENESS))


def _identity(pid: int) -> dict[str, Any]:
    return {"pid": pid, "process_started": _started(psutil.Process(pid))}


def _started(process: psutil.Process) -> float:
    # Linux derives the start from the boot time, which moves whenever the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


def _process(job: Job) -> psutil.Process | None:
    """The job's process if it is alive. Process ids are reused, so its start time must match too."""
    try:
        process = psutil.Process(job.pid)
        same = job.process_started is not None and abs(_started(process) - job.process_started) < 0.005
        return process if same and process.status() != psutil.STATUS_ZOMBIE else None
    except psutil.Error:
        return None
