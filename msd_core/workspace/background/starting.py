"""Start work in the background, and follow it."""

from typing import Any

from msd_core.jobs.processes import cancel, current_jobs, launch
from msd_core.store.corpora import all_versions
from msd_core.store.jobs import dismiss
from msd_core.store.prompts import save_prompt
from msd_core.store.records import Corpus, Job, Run, Study
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, granted, may, require
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.distilling import DistillingRequest, settle_distilling
from msd_core.workspace.modelling.loading import require_model
from msd_core.workspace.modelling.training import Order, TrainingRequest, settle
from msd_core.workspace.prompting.orders import PromptOrder
from msd_core.workspace.prompting.sending import authorise

TRAINING, SCORING, STUDY, PROMPTING = "training", "scoring", "study", "prompting"


def start_training(workspace: Workspace, request: TrainingRequest, demo: bool = False) -> int:
    """Check the request now, and train in another process. Returns the job's id."""
    return _start_order(workspace, "Training", settle(workspace, request), demo)


def start_distilling(workspace: Workspace, request: DistillingRequest) -> int:
    """As `start_training`, for a faster run that learns from a finished one."""
    return _start_order(workspace, "Distilling", settle_distilling(workspace, request))


def _start_order(workspace: Workspace, verb: str, order: Order, demo: bool = False) -> int:
    settled = {
        "version_id": order.corpus.version_id,
        "blueprint": order.blueprint.model_dump(mode="json"),
        "name": order.name,
        "demo": demo,
    }
    return _start(workspace, TRAINING, f"{verb} {order.name}", settled, bool(order.blueprint.backbone))


def start_prompting(workspace: Workspace, order: PromptOrder, consent: bool = False) -> int:
    """Make a prompted run in another process, unless that is under way already. Returns the job's id."""
    if job := prompting_job(workspace, order):
        return job.id
    authorise(workspace, order, consent)
    save_prompt(workspace, order.corpus, order.prompt)
    settled = _prompting(order) | {"name": order.name, "pace": order.pace.model_dump()}
    return _start(workspace, PROMPTING, f"Prompting {order.name}", settled, order.prompt.base_url is None)


def prompting_job(workspace: Workspace, order: PromptOrder) -> Job | None:
    """The job that is now doing what `order` asks for, under whatever name."""
    wanted = _prompting(order).items()
    return next((job for job in list_jobs(workspace) if job.active and wanted <= job.request.items()), None)


def start_scoring(workspace: Workspace, run: Run, corpus: Corpus) -> int:
    """Score another corpus with a run, unless that is under way already. Returns the job's id."""
    require_model(run)
    if job := scoring_job(workspace, run, corpus):
        return job.id
    title = f"Scoring {corpus.name} with {run.name}"
    heavy = run.blueprint is None or bool(run.blueprint.backbone)
    return _start(workspace, SCORING, title, _scoring(run, corpus), heavy)


def scoring_job(workspace: Workspace, run: Run, corpus: Corpus) -> Job | None:
    """The job that is now scoring `corpus` with `run`, if any."""
    return next(
        (job for job in list_jobs(workspace) if job.active and job.request == _scoring(run, corpus)), None
    )


def start_study(workspace: Workspace, study: Study) -> int:
    """Train a study's unfinished cells, unless that is under way already. Returns the job's id."""
    if job := study_job(workspace, study):
        return job.id
    request = {"study_id": study.id}
    return _start(workspace, STUDY, f"Study {study.id} on {study.corpus.name}", request, heavy=True)


def study_job(workspace: Workspace, study: Study) -> Job | None:
    """The job that is now working on `study`, if any."""
    return next(
        (job for job in list_jobs(workspace) if job.active and job.request.get("study_id") == study.id), None
    )


def study_failure(workspace: Workspace, study: Study) -> str | None:
    """Why the latest job on `study` fell short, if it did."""
    jobs = [job for job in current_jobs(workspace, dismissed=True) if job.request.get("study_id") == study.id]
    return jobs[-1].error if jobs else None


def _start(workspace: Workspace, kind: str, title: str, request: dict[str, Any], heavy: bool) -> int:
    require(workspace, Action.MANAGE)
    return launch(workspace, "msd_core.workspace.background.worker", kind, title, request, heavy)


def list_jobs(workspace: Workspace) -> list[Job]:
    """Those not dismissed, oldest first. Titles name corpora and runs, so only admins see them all."""
    jobs = current_jobs(workspace)
    if may(workspace, Action.MANAGE):
        return jobs
    opens = granted(workspace)
    if not (active := [job for job in jobs if job.active]):
        return []
    readable = {version_id for version_id, corpus in all_versions(workspace).items() if opens(corpus)}
    runs = {None, *(run.id for run in list_runs(workspace))}
    return [
        job
        for job in active
        if job.request.get("version_id") in readable and job.request.get("run_id") in runs
    ]


def cancel_job(workspace: Workspace, job_id: int) -> None:
    require(workspace, Action.MANAGE)
    cancel(workspace, job_id)


def dismiss_job(workspace: Workspace, job_id: int) -> None:
    """Stop listing a job that has ended."""
    require(workspace, Action.MANAGE)
    dismiss(workspace, job_id)


def _prompting(order: PromptOrder) -> dict[str, Any]:
    return {
        "version_id": order.corpus.version_id,
        "prompt_key": order.prompt.key(),
        "split": order.split,
        "limit": order.limit,
        "threshold": order.threshold,
    }


def _scoring(run: Run, corpus: Corpus) -> dict[str, Any]:
    return {"run_id": run.id, "version_id": corpus.version_id}
