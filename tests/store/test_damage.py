"""A full disk, and files that have rotted."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from msd_core.errors import DiskFullError, UserError
from msd_core.jobs.processes import _identity, current_jobs
from msd_core.jobs.working import work
from msd_core.store.codes import latest
from msd_core.store.files import database
from msd_core.store.files.folders import named_folders, new_folder
from msd_core.store.files.layout import RESERVE, stored_folders
from msd_core.store.jobs import add_job
from msd_core.workspace.access.people import acting_as, list_people
from msd_core.workspace.browsing.feedback import set_note
from msd_core.workspace.coding.saving import submit
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.runs import find_run
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.safekeeping.backups import backup
from msd_core.workspace.safekeeping.erasing import withdraw
from tests.store.lab import MARKER, files_holding, lab_posts, labelling_round, rows_of
from tests.team import move


@contextmanager
def no_room_in_sqlite(workspace):
    """Every write then needs a page that SQLite cannot have, and fails as it does on a full disk."""

    def limit(connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    def on_every_write(statement):
        with workspace.engine.begin() as connection:
            for table in ("codes", "bookmarks", "jobs", "runs", "versions", "activity"):
                for action in ("INSERT", "UPDATE"):
                    connection.exec_driver_sql(statement.format(table=table, action=action))

    with workspace.engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS filler (content)")
    grow = "BEGIN INSERT INTO filler VALUES (zeroblob(1000000)); END"
    on_every_write("CREATE TRIGGER grow_{table}_{action} AFTER {action} ON {table} " + grow)
    event.listen(workspace.engine, "connect", limit)
    try:
        yield
    finally:
        event.remove(workspace.engine, "connect", limit)
        on_every_write("DROP TRIGGER grow_{table}_{action}")


def test_a_full_catalogue_is_reported_by_every_kind_of_write_and_loses_nothing(lab, tmp_path):
    corpus = find_corpus(lab, "lab")
    coder = acting_as(lab, list_people(lab)[-1])
    round_ = labelling_round(lab, corpus, coder.person)
    moves, before = [move(lab, round_, 9, "stress")], rows_of(lab)
    writes = (
        lambda: set_note(lab, corpus, 9, "A note"),
        lambda: train(lab, TrainingRequest("naive-bayes", "lab")),
        lambda: withdraw(lab, corpus, authors=["secret_writer"]),
        # A receipt with a refusal would tell the browser to drop the code for good.
        lambda: submit(coder, moves),
    )
    with no_room_in_sqlite(lab):
        for write in writes:
            with pytest.raises(DiskFullError):
                write()
        assert not backup(lab, tmp_path / "elsewhere").logged
    assert rows_of(lab) == before
    assert {folder.name for folder in stored_folders(lab.home)} == named_folders(lab)
    for write in writes:
        write()
    assert [code.row for code in latest(lab, round_)] == [9] and not files_holding(lab.home, MARKER)


def test_a_job_that_cannot_record_its_end_does_not_stay_running(lab):
    add_job(lab, kind="study", title="Study", request={}, heavy=False, state="running", pid=os.getpid())
    with no_room_in_sqlite(lab):
        (job,) = current_jobs(lab)
        assert job.state == "failed" and "disk is full" in job.error
    assert current_jobs(lab)[0].state == "failed"


def test_a_job_that_fills_the_disk_says_so_with_the_space_that_was_set_aside(lab, monkeypatch):
    def fill_the_disk(*_):
        with new_folder(lab):
            monkeypatch.setattr(database, "is_nearly_full", lambda _: True)
            raise RuntimeError("Error while serializing: I/O error: No space left on device (os error 28)")

    job_id = add_job(lab, kind="study", title="Study", request={}, heavy=False, **_identity(os.getpid()))
    assert (lab.home / RESERVE).exists()
    work(lab, job_id, fill_the_disk)
    assert "disk is full" in current_jobs(lab)[0].error and not (lab.home / RESERVE).exists()


def test_commands_on_a_disk_that_takes_no_more_end_with_a_message(lab, tmp_path):
    pytest.importorskip("resource")
    lab_posts().to_csv(tmp_path / "more.csv")
    script = """
import resource, sys
from msd_core.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for command in ("import more.csv --name m", "train logreg --corpus lab", "backup b", "runs rename outside x"):
    sys.argv = ["msd", *command.split()]
    try:
        main()
    except SystemExit as end:
        print(end.code)
"""
    before, settings = rows_of(lab), os.environ | {"MSD_HOME": str(lab.home), "PYTHONDONTWRITEBYTECODE": "1"}
    ended = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=settings, capture_output=True, text=True
    )
    assert ended.stdout.split() == ["2"] * 4, ended.stderr
    assert ["full" in line for line in ended.stderr.splitlines() if line.startswith("Error")] == [True] * 4
    assert rows_of(lab) == before and {path.name for path in tmp_path.iterdir()} == {"home", "more.csv"}


@pytest.mark.parametrize("name", ["heads.safetensors", "encoder/model.safetensors", "encoder/tokenizer.json"])
def test_one_wrong_bit_in_a_model_is_reported_and_its_predictions_still_open(graph_lab, name):
    run = find_run(graph_lab, "gcn")
    content = (run.folder / name).read_bytes()
    (run.folder / name).write_bytes(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:])
    with pytest.raises(UserError, match="'gcn' are missing or damaged"):
        predict_texts(run, ["I was afraid at work"])
    assert evaluate(graph_lab, run).metrics == run.facts.test


def test_a_missing_corpus_file_is_reported(lab):
    corpus = find_corpus(lab, "lab")
    shutil.rmtree(corpus.folder)
    with pytest.raises(UserError, match="msd restore"):
        load_posts(corpus)
