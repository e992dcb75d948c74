import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from msd_core.errors import UserError
from msd_core.store import workspace as opening
from msd_core.store.files.database import connect
from msd_core.store.files.folders import CHECKSUMS
from msd_core.store.files.keeping import kept_backups
from msd_core.store.tables import REVISION, metadata
from msd_core.store.upgrading import read_revision, upgrade
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import find_corpus, list_corpora
from msd_core.workspace.contents.runs import find_run
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.safekeeping.backups import backup, restore
from tests.store.lab import bytes_of, files_holding, rows_of
from tests.store.make_kept import KEPT, read_all


@pytest.fixture
def first(lab, tmp_path):
    """The folder of a workspace at revision 0001, with `lab`'s corpora and runs."""
    home = tmp_path / "first"
    shutil.copytree(lab.home / "files", home / "files", ignore=shutil.ignore_patterns(CHECKSUMS))
    shutil.copy(lab.home / "secret", home)
    upgrade(connect(home), to="0001")
    with closing(sqlite3.connect(home / "catalogue.sqlite")) as catalogue:
        catalogue.execute("ATTACH ? AS lab", [str(lab.home / "catalogue.sqlite")])
        for table in ("corpora", "versions", "runs"):
            names = ", ".join(row[1] for row in catalogue.execute(f"PRAGMA main.table_info({table})"))
            catalogue.execute(f"INSERT INTO main.{table} SELECT {names} FROM lab.{table}")
        catalogue.commit()
    return home


@pytest.mark.parametrize("kept", sorted(KEPT.glob("*.zip")), ids=lambda path: path.stem)
def test_a_kept_workspace_opens_and_reads_as_it_did(kept, tmp_path):
    with zipfile.ZipFile(kept) as archive:
        archive.extractall(tmp_path)
    expected = json.loads(kept.with_suffix(".json").read_text())
    workspace = open_workspace(tmp_path)
    assert read_all(workspace, expected["token"]) == expected["read"]
    with workspace.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert kept.stat().st_size < 300_000 and not files_holding(kept, "/tmp/", "/home/", "/Users/", ":\\Users")


def test_each_revision_that_is_released_has_a_kept_workspace():
    assert (KEPT / f"{REVISION}.zip").exists(), "Run `python -m tests.store.make_kept`."


def test_the_first_revision_upgrades_with_its_data_after_a_backup(lab, first, tmp_path):
    workspace = open_workspace(first)
    assert read_revision(workspace.engine) == REVISION
    for table in ("corpora", "versions", "runs"):
        assert rows_of(workspace)[table] == rows_of(lab)[table]
    assert [corpus.restricted for corpus in list_corpora(workspace)] == [True, False]
    run, texts = find_run(workspace, "lab-logreg"), ["I was afraid at work"]
    assert predict_texts(run, texts).equals(predict_texts(find_run(lab, run.name), texts))

    (kept,) = kept_backups(first)
    assert kept.name.endswith("before-upgrade-from-0001") and read_revision(connect(kept)) == "0001"
    restored = restore(kept, tmp_path / "new").workspace
    assert evaluate(restored, find_run(restored, run.name)).metrics == run.facts.test
    assert find_corpus(restored, "lab").number == 2 and read_revision(connect(kept)) == "0001"


def test_no_migration_runs_without_its_backup_and_a_failed_one_changes_nothing(first, monkeypatch):
    def no_room(*_, **__):
        raise OSError(28, "No space left on device")

    before = (first / "catalogue.sqlite").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(opening, "keep_backup", no_room)
        with pytest.raises(UserError, match="disk is full"):
            open_workspace(first)
    # It is first called after a column has been added.
    monkeypatch.setattr("alembic.op.create_table", no_room)
    with pytest.raises(UserError, match="disk is full"):
        open_workspace(first)
    assert (first / "catalogue.sqlite").read_bytes() == before and not kept_backups(first)


def test_a_newer_workspace_is_neither_opened_nor_restored_over(lab, first, tmp_path):
    file = backup(lab, tmp_path / "backup").path
    with closing(sqlite3.connect(first / "catalogue.sqlite")) as catalogue:
        catalogue.executescript("UPDATE alembic_version SET version_num = '9999'")
    before = bytes_of(first), sorted(first.iterdir())
    for attempt in (open_workspace, lambda home: restore(file, home)):
        with pytest.raises(UserError, match="newer version"):
            attempt(first)
    assert (bytes_of(first), sorted(first.iterdir())) == before
