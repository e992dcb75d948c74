import json
import shutil
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from msd_core.errors import UserError
from msd_core.store.files.folders import is_intact, named_folders
from msd_core.store.files.keeping import keep_backup, kept_backups
from msd_core.store.jobs import add_job, all_jobs
from msd_core.store.people import hash_token, member_by_token
from msd_core.store.transfer import backups, restoring
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.access.people import acting_as, add_person, change_person, list_people, revoke_person
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.browsing.feedback import set_note
from msd_core.workspace.contents.corpora import find_corpus, load_posts, set_restricted
from msd_core.workspace.contents.runs import delete_run, find_run, list_runs
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.safekeeping.backups import backup, restore
from msd_core.workspace.safekeeping.erasing import delete_corpus, withdraw
from tests.store.lab import MARKER, bytes_of, files_holding, rewrite_zip, rows_of

TEXT = ["I was afraid and hiding at work today"]


@pytest.fixture
def file(lab, tmp_path):
    return backup(lab, tmp_path / "lab.backup").path


def test_a_backup_restores_to_the_same_workspace_in_a_new_folder(lab, token, msd, tmp_path, monkeypatch):
    assert msd("backup", "lab.backup")["runs"] == 2
    assert stat.S_IMODE((tmp_path / "lab.backup").stat().st_mode) == 0o600
    monkeypatch.setenv("MSD_HOME", str(tmp_path / "new"))
    assert msd("restore", "lab.backup") == {
        "corpora": ["lab", "demo"],
        "runs": 2,
        "withdrawn": 0,
        "kept": None,
    }
    new = open_workspace()
    assert (rows_of(new), new.secret) == (rows_of(lab), lab.secret)
    assert bytes_of(new.home / "files") == bytes_of(lab.home / "files")
    assert member_by_token(new, hash_token(token))
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [new.home, *new.home.iterdir()]} == {0}


def test_a_restore_keeps_what_was_there_and_can_be_undone(lab, file):
    before = rows_of(lab)
    delete_run(lab, find_run(lab, "lab-logreg"))
    later = train(lab, TrainingRequest("naive-bayes", "lab"))
    expected, after = predict_texts(later, TEXT), rows_of(lab)
    kept = restore(file, lab.home).kept
    assert rows_of(lab) == before and not later.folder.exists()
    assert train(lab, TrainingRequest("logreg", "lab")).id > later.id
    restore(kept, lab.home)
    assert rows_of(lab) == after
    assert predict_texts(find_run(lab, later.name), TEXT).equals(expected)
    assert len(kept_backups(lab.home)) == 2


def test_a_backup_is_of_one_moment_while_others_write_and_delete(lab, tmp_path, monkeypatch):
    run, write = find_run(lab, "lab-logreg"), backups.write_archive

    def others_work():
        delete_run(lab, run)
        train(lab, TrainingRequest("naive-bayes", "lab"))
        set_note(lab, run.corpus, 9, "Written meanwhile")

    def write_slowly(*arguments):
        (thread := threading.Thread(target=others_work)).start()
        thread.join()
        write(*arguments)

    monkeypatch.setattr(backups, "write_archive", write_slowly)
    before = rows_of(lab)
    backup(lab, tmp_path / "busy")
    assert {run.name for run in list_runs(lab)} == {"outside", "lab-naive-bayes"} and not run.folder.exists()
    new = restore(tmp_path / "busy", tmp_path / "new").workspace
    assert rows_of(new) == before
    assert all(is_intact(new.home / "files" / name) for name in named_folders(new))


def test_a_failed_backup_leaves_the_last_one(lab, file, monkeypatch):
    def fail(target, *_):
        target.write(b"half")
        raise OSError(28, "No space left on device")

    before = file.read_bytes()
    monkeypatch.setattr(backups, "write_archive", fail)
    with pytest.raises(UserError, match="disk is full"):
        backup(lab, file)
    assert file.read_bytes() == before and not list(file.parent.glob(".msd-*"))


def test_a_backup_replaces_only_a_backup_and_never_a_sound_one_with_damage(lab, file, tmp_path):
    (thesis := tmp_path / "thesis.docx").write_text("Years of work")
    for path, why in ((thesis, "left as it is"), (lab.home / "catalogue.sqlite", "inside the workspace")):
        with pytest.raises(UserError, match=why):
            backup(lab, path)
    with pytest.raises(NotAllowedError):
        backup(acting_as(lab, list_people(lab)[-1]), tmp_path / "theirs")
    before = file.read_bytes()
    with pytest.raises(UserError, match="another workspace"):
        backup(open_workspace(tmp_path / "empty"), file)
    assert file.read_bytes() == before
    backup(lab, file)
    (find_run(lab, "lab-logreg").folder / "lines.safetensors").write_bytes(b"rot")
    with pytest.raises(UserError, match="'lab-logreg' are damaged"):
        backup(lab, file)
    assert backup(lab, tmp_path / "second").damaged == ("the run 'lab-logreg'",)
    restore(file, lab.home)
    assert predict_texts(find_run(lab, "lab-logreg"), TEXT)["flagged"].tolist() == [1]


def listed(members):
    manifest = json.loads(members["manifest.json"]) | {"files": sorted(members.keys() - {"manifest.json"})}
    members["manifest.json"] = json.dumps(manifest)


def adding(name, content=b"x"):
    return lambda members: (members.update({name: content}), listed(members))


def in_manifest(**changes):
    return lambda members: members.update(
        {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | changes)}
    )


def in_catalogue(statement):
    def change(members):
        with closing(sqlite3.connect(":memory:")) as catalogue:
            catalogue.deserialize(members["catalogue.sqlite"])
            catalogue.executescript(statement)
            members["catalogue.sqlite"] = catalogue.serialize()

    return change


FOLDER = f"files/{'a' * 32}"
REFUSED = [
    (lambda members: members.pop("manifest.json"), "not a backup"),
    (in_manifest(format="msd-run"), "not a backup"),
    (in_manifest(version=2), "newer version"),
    (in_manifest(revision="9999"), "newer version"),
    (in_catalogue("UPDATE alembic_version SET version_num = '9999'"), "newer version"),
    (in_catalogue("UPDATE runs SET folder = '../..'"), "damaged"),
    (in_catalogue("DROP TABLE jobs"), "damaged"),
    (adding("catalogue.sqlite", b"not a database" * 99), "damaged"),
    (lambda members: members.pop(max(name for name in members if name.startswith("files"))), "damaged"),
    (lambda members: (members.pop("secret"), listed(members)), "damaged"),
    *((adding(name), "unsafe path") for name in ("../escaped", f"{FOLDER}/../../../escaped", "/escaped")),
    *((adding(name), "unsafe path") for name in (f"{FOLDER}/a\\..\\b", f"{FOLDER}/C:x", "backups/x")),
    (lambda members: adding(f"{FOLDER}/zeros", bytes(80 * 2**20))(members), "expand"),
]


def test_a_bad_archive_is_refused_before_anything_changes(lab, file, tmp_path):
    before, bad, whole = bytes_of(lab.home), tmp_path / "bad", file.read_bytes()
    for change, why in REFUSED:
        with pytest.raises(UserError, match=why):
            restore(rewrite_zip(file, bad, change), lab.home)
    place = whole.index(b"PAR1") + 50
    flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
    for content, why in ((flipped, "damaged"), (whole[:-200], "cut short"), (b"", "not a backup")):
        bad.write_bytes(content)
        with pytest.raises(UserError, match=why):
            restore(bad, lab.home)
    assert bytes_of(lab.home) == before and not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize("harm", ["noise", "middle", "empty", "missing"])
def test_a_damaged_catalogue_is_reported_kept_and_restored_over(lab, file, token, harm, tmp_path):
    before, home = rows_of(lab, but=("activity", "people")), shutil.copytree(lab.home, tmp_path / "harmed")
    catalogue = home / "catalogue.sqlite"
    whole = catalogue.read_bytes()
    harmed = {"noise": b"?" * 9000, "middle": whole[:12288] + b"?" * (len(whole) - 12288)}.get(harm, b"")
    catalogue.unlink() if harm == "missing" else catalogue.write_bytes(harmed)
    with pytest.raises(UserError, match="msd restore"):
        list_runs(open_workspace(home))
    assert bytes_of(home / "files") == bytes_of(lab.home / "files")

    done = restore(file, home)
    assert rows_of(done.workspace, but=("activity", "people")) == before
    assert bytes_of(done.kept).get(Path("catalogue.sqlite"), b"") == harmed
    # Nothing says any longer which links were revoked.
    assert not member_by_token(done.workspace, hash_token(token)) and "all were ended" in done.notices[0]


def test_an_automatic_backup_expires_only_when_it_is_old_and_five_are_newer(lab):
    for year in (2001, 2002):
        keep_backup(lab.home, "restore").rename(lab.home / "backups" / f"{year}-01-01-000000-before-restore")
    kept = []
    for _ in range(6):
        keep_backup(lab.home, "restore")
        kept.append(len(kept_backups(lab.home)))
    assert kept == [3, 4, 5, 5, 5, 6]
    assert not any(path.name.startswith("200") for path in kept_backups(lab.home))


def test_a_restore_undoes_no_revocation_restriction_or_withdrawal(lab, token, tmp_path):
    corpus = find_corpus(lab, "lab")
    set_restricted(lab, corpus, False)
    add_person(lab, "coder-b", "admin", [corpus])
    file = backup(lab, tmp_path / "old").path
    revoke_person(lab, "coder-a")
    change_person(lab, "coder-b", "viewer", [])
    newcomer = add_person(lab, "coder-c", "coder", [corpus])
    set_restricted(lab, corpus, True)
    withdraw(lab, corpus, authors=["secret_writer"])
    access, log = [rows_of(lab)[name] for name in ("people", "grants", "corpora")], read_log(lab)

    assert restore(file, lab.home).withdrawn == 4
    assert [rows_of(lab)[name] for name in ("people", "grants", "corpora")] == access
    assert not member_by_token(lab, hash_token(token)) and member_by_token(lab, hash_token(newcomer))
    assert read_log(lab)["detail"].tolist()[1:] == log["detail"].tolist()
    assert files_holding(file, MARKER) and not files_holding(lab.home, MARKER)


def test_a_corpus_deleted_by_mistake_comes_back_and_no_job_stays_running(lab, tmp_path):
    add_job(lab, kind="study", title="Study", request={}, heavy=True, state="running")
    file = backup(lab, tmp_path / "old").path
    delete_corpus(lab, find_corpus(lab, "lab"))
    restore(file, lab.home)
    assert len(load_posts(find_corpus(lab, "lab"))) == 120
    assert [job.state for job in all_jobs(lab)] == ["failed"]


def test_a_restore_waits_for_no_one_and_refuses_while_another_process_is_in(lab, file):
    script = f"import msd_core; w = msd_core.open_workspace({str(lab.home)!r}); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        with pytest.raises(UserError, match="in use"):
            restore(file, lab.home)
        assert not kept_backups(lab.home)
        other.kill()
    assert restore(file, lab.home).runs == 2


def test_a_restore_that_is_cut_short_is_finished_by_the_next_to_open(lab, file, tmp_path, monkeypatch):
    before = rows_of(lab)
    delete_run(lab, find_run(lab, "lab-logreg"))
    swap, replace, moves = restoring.swap_in_restored, Path.replace, iter(range(3))

    def cut_short(home):
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", lambda *paths: (next(moves), replace(*paths))[1])
            swap(home)

    monkeypatch.setattr(restoring, "swap_in_restored", cut_short)
    with pytest.raises((StopIteration, RuntimeError)):
        restore(file, lab.home)
    reopened = open_workspace(shutil.copytree(lab.home, tmp_path / "after"))
    assert rows_of(reopened) == before and not list(reopened.home.glob(".restor*"))
    assert all(is_intact(reopened.home / "files" / name) for name in named_folders(reopened))
