"""The runs that the demo corpus comes with."""

import time

from msd_core.jobs.processes import current_jobs
from msd_core.models.catalogue import BACKBONES
from msd_core.models.progress import Listener, Update
from msd_core.models.prompted.prompt import INSTRUCTION_MODEL
from msd_core.store.records import Job, JobState, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.audits.swapping import ensure_swaps
from msd_core.workspace.background.starting import (
    dismiss_job,
    list_jobs,
    prompting_job,
    start_prompting,
    start_training,
)
from msd_core.workspace.contents.corpora import DEMO
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.training import TrainingRequest, carry_out, settle
from msd_core.workspace.prompting.orders import PromptRequest, settle_prompt

_FIRST_LAUNCH = (TrainingRequest("logreg", DEMO), TrainingRequest("minilm-gcn", DEMO))
_FEW_SHOT = PromptRequest(INSTRUCTION_MODEL, DEMO, shots=3)


def lacks_few_shot_run(workspace: Workspace) -> bool:
    """Whether the demo's few-shot run is neither made nor under way."""
    order = settle_prompt(workspace, _FEW_SHOT)
    made = any(run.prompt == order.prompt and run.corpus.name == DEMO for run in list_runs(workspace))
    return not made and prompting_job(workspace, order) is None


def start_few_shot_run(workspace: Workspace) -> int:
    """Ask a small local model about the demo's test posts, which needs no key. Returns the job's id."""
    return start_prompting(workspace, settle_prompt(workspace, _FEW_SHOT))


def start_demo(workspace: Workspace) -> None:
    """Start training whichever of the demo's runs has never been made.

    One that failed is tried again. One that the user cancelled, or deleted, is not.
    """
    for request in _FIRST_LAUNCH:
        attempts = [
            job for job in current_jobs(workspace, dismissed=True) if _is_demo_job(job, request.model)
        ]
        if any(job.state != JobState.FAILED for job in attempts):
            continue
        for job in attempts:
            dismiss_job(workspace, job.id)
        if _existing(workspace, request) is None:
            start_training(workspace, request, demo=True)


def prepare_demo(workspace: Workspace, backbone: str = "bert", listener: Listener | None = None) -> list[Run]:
    """The demo's runs and a GCN on `backbone`, with their term swaps. What is missing is made here."""
    if backbone in BACKBONES:
        talk = TrainingRequest(f"{backbone}-gcn", DEMO)
    else:
        talk = TrainingRequest("bert-gcn", DEMO, backbone=backbone)
    runs = []
    for request in dict.fromkeys((*_FIRST_LAUNCH, talk)):
        _wait_for(workspace, request.model, listener)
        runs.append(
            _existing(workspace, request) or carry_out(workspace, settle(workspace, request), listener)
        )
        ensure_swaps(workspace, runs[-1], listener)
    return runs


def _existing(workspace: Workspace, request: TrainingRequest) -> Run | None:
    wanted = settle(workspace, request).blueprint
    for run in list_runs(workspace):
        made = run.blueprint
        same = made and (made.model, made.backbone, made.recipe.name) == (
            wanted.model,
            wanted.backbone,
            wanted.recipe.name,
        )
        if same and run.corpus.name == DEMO:
            return run
    return None


def _wait_for(workspace: Workspace, model: str, listener: Listener | None) -> None:
    """Let the dashboard finish a run that it has begun."""
    while job := next((job for job in list_jobs(workspace) if job.active and _is_demo_job(job, model)), None):
        if listener:
            listener(Update(job.progress.stage, job.progress.fraction, job.progress.seconds_left))
        time.sleep(0.5)


def _is_demo_job(job: Job, model: str) -> bool:
    return bool(job.request.get("demo")) and job.request["blueprint"]["model"] == model
