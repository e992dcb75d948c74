import time

import psutil
import pytest

from msd_core.explain.identity_terms import terms_table
from msd_core.store.records import JobState
from msd_core.store.workspace import open_workspace
from msd_core.workspace.audits.identity_terms import edit_terms, shipped_terms
from msd_core.workspace.audits.swapping import ensure_swaps, kept_swaps
from msd_core.workspace.background.demo import prepare_demo, start_demo
from msd_core.workspace.background.public_demo import public_workspace
from msd_core.workspace.background.starting import cancel_job, list_jobs, start_training
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.contents.runs import delete_run, find_run, list_runs
from msd_core.workspace.modelling.training import TrainingRequest
from tests.tiny import tiny_backbone, toy_posts


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    workspace = open_workspace(tmp_path / "home")
    yield workspace
    for job in list_jobs(workspace):
        cancel_job(workspace, job.id)


def jobs_when(workspace, condition):
    for _ in range(1800):
        if condition(jobs := list_jobs(workspace)):
            return jobs
        time.sleep(0.1)
    raise AssertionError(jobs)


def ended(jobs):
    return not any(job.active for job in jobs)


def test_neural_jobs_take_turns_and_a_cancelled_or_killed_one_leaves_no_run(workspace, tmp_path):
    toy_posts(90).to_csv(tmp_path / "toy.csv", index=False)
    import_corpus(workspace, tmp_path / "toy.csv", "toy")
    (recipe := tmp_path / "endless.toml").write_text("[tuning]\nepochs = 1000000\n")
    request = TrainingRequest("bert", "toy", backbone=str(tiny_backbone(tmp_path)), recipe=str(recipe))
    for each in (request, request, TrainingRequest("logreg", "toy")):
        start_training(workspace, each)

    first, second, light = jobs_when(
        workspace, lambda jobs: len(jobs[0].progress.losses) > 1 and not jobs[2].active
    )
    assert [job.state for job in (first, second, light)] == [
        JobState.RUNNING,
        JobState.WAITING,
        JobState.DONE,
    ]
    cancel_job(workspace, first.id)
    assert not psutil.pid_exists(first.pid)

    jobs_when(workspace, lambda jobs: jobs[1].state == JobState.RUNNING)
    psutil.Process(second.pid).kill()
    first, second, _ = jobs_when(workspace, ended)
    assert (first.state, second.state) == (JobState.CANCELLED, JobState.FAILED)
    assert "interrupted" in second.error
    assert [run.name for run in list_runs(workspace)] == ["toy-logreg"]


def test_a_later_launch_retries_only_what_failed(workspace):
    start_demo(workspace)
    start_demo(workspace)
    baseline, graph = jobs_when(workspace, ended)
    assert (baseline.state, graph.state) == (JobState.DONE, JobState.FAILED)
    assert "could not be downloaded" in graph.error

    public = public_workspace(workspace)
    (run,), (copy,) = list_runs(workspace), list_runs(public)
    assert kept_swaps(public, copy, copy.corpus).results == kept_swaps(workspace, run, run.corpus).results

    delete_run(workspace, find_run(workspace, "demo-logreg"))
    start_demo(workspace)
    (retried,) = (job for job in list_jobs(workspace) if job.id != baseline.id)
    assert (retried.title, retried.active) == (graph.title, True)
    cancel_job(workspace, retried.id)
    start_demo(workspace)
    assert ended(list_jobs(workspace))


def test_preparing_the_demo_trains_each_run_once(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "msd_core.workspace.background.demo._FIRST_LAUNCH", (TrainingRequest("logreg", "demo"),)
    )
    monkeypatch.setattr("msd_core.explain.swaps.MOST_POSTS", 5)
    backbone = str(tiny_backbone(tmp_path))
    runs = prepare_demo(workspace, backbone)
    assert [run.name for run in runs] == ["demo-logreg", "demo-gcn-on-tiny-bert"]
    assert prepare_demo(workspace, backbone) == runs
    assert all(kept_swaps(workspace, run, run.corpus) for run in runs)

    edit_terms(workspace, terms_table(shipped_terms())[1:])
    ensure_swaps(workspace, runs[0])
    public = public_workspace(workspace)
    (copy,) = list_runs(public)
    assert kept_swaps(public, copy, copy.corpus) is None, "A workspace's own terms are private."
    start_demo(workspace)
    assert list_jobs(workspace) == []
