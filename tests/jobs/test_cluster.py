import pickle
import shutil
import signal
import socket
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count

import dask
import pandas as pd
import pytest
from distributed import Client, wait

import msd_core
from msd_core import UserError, predict_file, predict_to_file
from msd_core.jobs import cluster as spreading
from msd_core.jobs import meeting
from msd_core.jobs.parcels import Failure, Task
from msd_core.store.runs import load_scores
from msd_core.store.studies import all_cells
from msd_core.workspace.access import people
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.contents.corpora import set_restricted
from msd_core.workspace.studies import working
from msd_core.workspace.studies.running import StudyRequest, plan_study, run_study
from tests.jobs.loopback import Loopback, certificate
from tests.store.lab import as_file
from tests.tiny import tiny_backbone, toy_posts


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    settings = certificate(folder)
    with closing(Loopback(folder, settings)) as cluster, dask.config.set(settings):
        cluster.add_worker("survivor")
        with Client(cluster.address, timeout=60, set_as_default=False) as cluster.watcher:
            cluster.address_of("survivor", cluster.watcher)
            yield cluster


@pytest.fixture
def kill_midway(cluster, monkeypatch):
    """Starts a second worker, which is killed while it holds the task of this number."""
    watcher, submit, doomed = cluster.watcher, spreading.Cluster._submit, []

    def arrange(number):
        cluster.add_worker("victim")
        victim, numbers = cluster.address_of("victim", watcher), count(1)

        def submit_and_kill(self, call, handles, worker):
            if next(numbers) != number:
                return submit(self, call, handles, worker)
            wait(handles)
            # Frozen first, so that it cannot finish in time.
            cluster.processes["victim"].send_signal(signal.SIGSTOP)
            future = submit(self, call, handles, victim)
            while future.key not in watcher.processing()[victim]:
                time.sleep(0.01)
            cluster.kill("victim")
            doomed.append(future.key)
            return future

        monkeypatch.setattr(spreading.Cluster, "_submit", submit_and_kill)

    yield arrange
    assert len(doomed) == 1


@pytest.fixture
def sent(monkeypatch):
    calls = []
    monkeypatch.setattr(spreading, "Task", lambda call: calls.append(call) or Task(call))
    return calls


def test_predictions_equal_the_local_ones_though_a_worker_is_killed(
    workspace, run, posts, small_shards, cluster, kill_midway, sent, tmp_path
):
    small_shards(10)
    file, here, there = as_file(posts), tmp_path / "here.csv", tmp_path / "there.csv"
    predict_to_file(workspace, run, file, here)
    kill_midway(7)
    predict_to_file(workspace, run, file, there, scheduler=cluster.address)
    assert there.read_bytes() == here.read_bytes()

    travelled = pickle.dumps(sent)
    assert len(sent) == 12 and b"ask [user]" in travelled
    assert not any(secret in travelled for secret in (b"some_one", b"private1", b"writer", b"author-"))
    assert not any("[user]" in log.read_text() for log in cluster.folder.glob("*.log"))
    assert not (cluster.folder / "no-workspace").exists()
    assert (
        cluster.address in read_log(workspace).set_index("event").loc[["sent to a cluster"], "detail"].iloc[0]
    )


def test_a_study_equals_the_local_one_though_a_worker_is_killed(
    workspace, posts, cluster, kill_midway, sent, tmp_path, monkeypatch
):
    backbone = tiny_backbone(tmp_path)
    request = StudyRequest(
        "toy", ["random-forest", "bert", "bert-gcn"], 2, "quick", str(backbone), keep_runs=True
    )
    homes = [msd_core.open_workspace(shutil.copytree(workspace.home, tmp_path / name)) for name in "ab"]
    studies = [plan_study(home, request) for home in homes]
    assert not run_study(homes[0], studies[0]).failed

    # The workers share this disk, so take away what they might have read from it.
    pack = working.backbone_files
    monkeypatch.setattr(working, "backbone_files", lambda source: (pack(source), shutil.rmtree(source))[0])
    kill_midway(2)
    assert not run_study(homes[1], studies[1], None, cluster.address).failed
    assert sorted(len(call.args[0]) for call in sent) == [1, 1, 2, 2]
    assert b"author-" not in pickle.dumps(sent)

    local, remote = (all_cells(home, study.corpus) for home, study in zip(homes, studies, strict=True))
    assert len(local) == 6 and local.keys() == remote.keys()
    for key, cell in local.items():
        assert (remote[key].facts.test, remote[key].facts.blueprint) == (
            cell.facts.test,
            cell.facts.blueprint,
        )
        pd.testing.assert_frame_equal(
            load_scores(remote[key].folder), load_scores(cell.folder), check_exact=True
        )

    # The run that came back goes out again to score, at another λ than a stopped call's.
    here, there = (msd_core.find_run(home, "toy-gcn-on-tiny-bert-quick") for home in homes)
    file, out = as_file(posts), tmp_path / "out.parquet"
    with pytest.raises(ZeroDivisionError):
        predict_to_file(
            homes[1], there, file, out, listener=lambda update: 1 / ("Writing" not in update.stage)
        )
    assert predict_to_file(homes[1], there, file, out, 0.9, scheduler=cluster.address).reused == 0
    pd.testing.assert_frame_equal(
        pd.read_parquet(out), predict_file(homes[0], here, file, 0.9), check_exact=True
    )


def test_a_worker_with_other_versions_is_named(workspace, run, posts, cluster, tmp_path):
    (other := tmp_path / "numpy-1.0.dist-info").mkdir()
    (other / "METADATA").write_text("Name: numpy\nVersion: 1.0\n")
    cluster.add_worker("other", PYTHONPATH=str(tmp_path))
    cluster.address_of("other", cluster.watcher)
    with pytest.raises(UserError, match=r"The worker at tls://127.* other versions: numpy 1\.0 \(here 2"):
        predict_to_file(workspace, run, as_file(posts), tmp_path / "out.csv", scheduler=cluster.address)
    cluster.kill("other")


def test_no_worker_a_lost_scheduler_and_no_scheduler(workspace, run, posts, tmp_path, monkeypatch):
    def predict(listener=None):
        predict_to_file(
            workspace, run, as_file(posts), tmp_path / "o.csv", None, None, listener, plain.address
        )

    with closing(Loopback(tmp_path, {})) as plain:
        monkeypatch.setenv("MSD_WORKER_WAIT", "0")
        with pytest.raises(UserError, match="has had no worker"):
            predict()
        monkeypatch.setenv("MSD_WORKER_WAIT", "600")
        monkeypatch.setattr(meeting, "_CONNECT_SECONDS", 1)
        with pytest.raises(UserError, match="connection to the scheduler was lost"):
            predict(lambda update: plain.close())
    monkeypatch.setattr(meeting, "_CONNECT_SECONDS", 0.2)
    with pytest.raises(UserError, match="No scheduler answered"):
        predict()


def test_what_may_not_leave_is_refused_before_any_connection(workspace, run, posts, tmp_path, monkeypatch):
    def refusal(scheduler, run=None, corpus="toy", asker=workspace):
        with pytest.raises(UserError) as refused:
            if run:
                predict_to_file(asker, run, as_file(posts), tmp_path / "out.csv", scheduler=scheduler)
            else:
                run_study(asker, plan_study(asker, StudyRequest(corpus, ["logreg"])), None, scheduler)
        return str(refused.value)

    # With Dask out of reach, getting as far as connecting is an error of its own.
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setattr(socket, "socket", None)
    away, logged = "tls://cluster.invalid:8786", len(read_log(workspace))
    assert "[cluster]" in refusal(away, run)
    for plain in ("tcp://cluster.invalid:8786", "cluster.invalid:8786", "127.0.0.1.invalid:8786"):
        assert "unencrypted" in refusal(plain, run)
    for unread in ("localhost", "ws://localhost:1", "tcp://localhost:1@cluster.invalid:1"):
        assert "cannot be read" in refusal(unread, run)
    assert "is restricted" in refusal(away)
    assert len(read_log(workspace)) == logged
    assert "is restricted" in refusal(
        away, msd_core.train(workspace, msd_core.TrainingRequest("svm", "toy", recipe="paper"))
    )

    raw = msd_core.import_corpus(
        workspace, as_file(toy_posts(240)), "raw", None, msd_core.ImportOptions(redact=False)
    )
    set_restricted(workspace, raw, False)
    assert "Only redacted posts" in refusal(away, corpus="raw")
    people.add_person(workspace, "coder-a", "coder", [run.corpus])
    [coder] = [person for person in people.list_people(workspace) if person.name == "coder-a"]
    assert "Ask an admin" in refusal("localhost:1", run, asker=replace(workspace, person=coder))


def test_a_task_shows_dask_neither_its_posts_nor_its_error():
    task = Task(partial(float, "the words of a post"))
    assert "words" not in repr(task)
    assert task() == Failure("It stopped on an unexpected ValueError.")
