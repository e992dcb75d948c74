"""A job's process: `python -m msd_core.workspace.background.worker HOME JOB_ID`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msd_core.errors import UserError
from msd_core.jobs.working import work
from msd_core.models.interface import Blueprint
from msd_core.models.progress import Listener
from msd_core.models.prompted.pace import Pace
from msd_core.store.corpora import all_versions
from msd_core.store.prompts import load_prompt
from msd_core.store.runs import all_runs
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.audits.swapping import ensure_swaps
from msd_core.workspace.background.starting import PROMPTING, SCORING, STUDY, TRAINING
from msd_core.workspace.modelling.scoring import score_corpus
from msd_core.workspace.modelling.training import Order, carry_out
from msd_core.workspace.prompting.asking import carry_out_prompt
from msd_core.workspace.prompting.orders import PromptOrder
from msd_core.workspace.studies.running import list_studies, run_study


def _train(workspace: Workspace, request: dict[str, Any], listener: Listener) -> None:
    corpus = all_versions(workspace)[request["version_id"]]
    blueprint = Blueprint.model_validate(request["blueprint"])
    run = carry_out(workspace, Order(corpus, blueprint, request["name"]), listener)
    # A public demo's visitors cannot run the swaps. Without a backbone they take a second.
    if request.get("demo") and not blueprint.backbone:
        # The run is made, so its job must not fail if someone deletes it meanwhile.
        with suppress(UserError):
            ensure_swaps(workspace, run)


def _prompt(workspace: Workspace, request: dict[str, Any], listener: Listener) -> None:
    corpus = all_versions(workspace)[request["version_id"]]
    settings = {name: request[name] for name in ("name", "split", "limit", "threshold")}
    prompt = load_prompt(workspace, corpus, request["prompt_key"])
    carry_out_prompt(
        workspace, PromptOrder(corpus, prompt, pace=Pace(**request["pace"]), **settings), listener
    )


def _score(workspace: Workspace, request: dict[str, Any], listener: Listener) -> None:
    run = next((run for run in all_runs(workspace) if run.id == request["run_id"]), None)
    if run is None:
        raise UserError("Its run was deleted.")
    score_corpus(workspace, run, all_versions(workspace)[request["version_id"]], listener)


def _study(workspace: Workspace, request: dict[str, Any], listener: Listener) -> None:
    study = next(study for study in list_studies(workspace) if study.id == request["study_id"])
    if failures := run_study(workspace, study, listener).failures:
        raise UserError("\n".join(failures))


_TASKS: dict[str, Callable[[Workspace, dict[str, Any], Listener], None]] = {
    TRAINING: _train,
    SCORING: _score,
    STUDY: _study,
    PROMPTING: _prompt,
}


def main(home: str, job_id: str) -> None:
    workspace = open_workspace(home)
    work(workspace, int(job_id), lambda job, listener: _TASKS[job.kind](workspace, job.request, listener))


if __name__ == "__main__":
    main(*sys.argv[1:])
