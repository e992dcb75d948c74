import sqlite3
import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from msd_core.errors import UserError
from msd_core.store.files.folders import new_folder, sweep
from msd_core.store.tables import REVISION, metadata
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import find_corpus


def test_the_migrations_give_the_declared_tables(tmp_path):
    with open_workspace(tmp_path).engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_a_workspace_from_a_newer_version_is_refused_untouched(tmp_path):
    database = tmp_path / "catalogue.sqlite"
    with sqlite3.connect(database) as connection:
        connection.executescript(
            "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('9999')"
        )
    before = database.read_bytes()
    with pytest.raises(UserError, match="newer version"):
        open_workspace(tmp_path)
    assert database.read_bytes() == before


def test_only_its_owner_can_read_a_workspace_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    find_corpus(open_workspace(tmp_path), "demo")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in tmp_path.iterdir()} == {0}


def test_a_sweep_takes_abandoned_folders_and_no_others(tmp_path):
    workspace = open_workspace(tmp_path)
    named = find_corpus(workspace, "demo").folder
    (abandoned := named.with_name("0" * 32)).mkdir()
    (users_own := named.with_name("thesis")).mkdir()
    with new_folder(workspace) as being_written:
        sweep(workspace)
        assert [path.exists() for path in (named, being_written, users_own, abandoned)] == [
            True,
            True,
            True,
            False,
        ]
    assert not being_written.exists()


def test_a_failed_write_is_reported_and_leaves_nothing(tmp_path):
    workspace = open_workspace(tmp_path)
    with pytest.raises(UserError, match="disk is full"), new_folder(workspace) as folder:
        (folder / "half").write_text("written")
        raise OSError(28, "No space left on device")
    assert not folder.exists()
