"""The rows through which a job's process and the dashboard speak."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import insert, select, update

from msd_core.store.records import ACTIVE, Job, JobState
from msd_core.store.tables.catalogue import jobs
from msd_core.store.workspace import Workspace

_IS_ACTIVE = jobs.c.state.in_(ACTIVE)


def add_job(workspace: Workspace, **values: Any) -> int:
    start = {"state": JobState.WAITING, "progress": {}, "dismissed": False, "created": datetime.now(UTC)}
    with workspace.engine.begin() as connection:
        return connection.execute(insert(jobs).values(start | values)).lastrowid


def all_jobs(workspace: Workspace, dismissed: bool = False) -> list[Job]:
    """Oldest first; those that the user has dismissed only on request."""
    query = select(jobs).order_by(jobs.c.id)
    with workspace.engine.connect() as connection:
        rows = connection.execute(query if dismissed else query.where(~jobs.c.dismissed))
        return [Job.model_validate(row) for row in rows.mappings()]


def change_active_job(workspace: Workspace, job_id: int, **values: Any) -> None:
    """Change a job unless it has ended, so that the first ending is the one that stands."""
    with workspace.engine.begin() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job_id, _IS_ACTIVE).values(values))


def fail_active_jobs(workspace: Workspace, reason: str) -> None:
    with workspace.engine.begin() as connection:
        connection.execute(update(jobs).where(_IS_ACTIVE).values(state=JobState.FAILED, error=reason))


def dismiss(workspace: Workspace, job_id: int) -> None:
    with workspace.engine.begin() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job_id, ~_IS_ACTIVE).values(dismissed=True))
