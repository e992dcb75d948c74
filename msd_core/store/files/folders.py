"""The folders that hold posts, scores and weights.

A folder is written whole before any row names it, and never changes afterwards. So a crash leaves at worst
a folder that nothing names, which the next sweep removes.
"""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, select, union_all
from sqlalchemy.exc import IntegrityError

from msd_core.errors import UserError
from msd_core.store.files.caches import announce_erasure
from msd_core.store.files.disk import explaining, files_in, sync_tree
from msd_core.store.files.keeping import drop_draft
from msd_core.store.files.layout import ERASING, FILES, stored_folders, upkeep_lock
from msd_core.store.tables import tables_with

CHECKSUMS = "checksums.json"

# Long enough for another sweep to let go of the upkeep lock, which a backup would not.
_GLANCE_SECONDS = 0.2


class Store(Protocol):
    """As much of a `Workspace` as its folders need."""

    @property
    def home(self) -> Path: ...
    @property
    def engine(self) -> Engine: ...


def folder_path(workspace: Store, name: str) -> Path:
    return workspace.home / FILES / name


@contextmanager
def new_folder(workspace: Store) -> Iterator[Path]:
    """A folder to fill and then `commit` inside the block. Otherwise it is removed."""
    folder = folder_path(workspace, uuid4().hex)
    try:
        with explaining(workspace.home), _lock(folder):
            folder.mkdir(mode=0o700)
            yield folder
    except IntegrityError as error:
        if error.orig.sqlite_errorname != "SQLITE_CONSTRAINT_FOREIGNKEY":  # type: ignore[union-attr]
            raise
        raise UserError(
            "Nothing was saved: meanwhile its corpus was deleted, or a post was withdrawn from it. "
            "Start it again."
        ) from None
    finally:
        _drop_lock(folder)
        sweep(workspace)


@contextmanager
def commit(workspace: Store, *folders: Path) -> Iterator[Connection]:
    """The transaction in which to name `folders`, opened once their files are on the disk."""
    for folder in folders:
        # A copied folder brings its original's, perhaps as a second name for the same file.
        (folder / CHECKSUMS).unlink(missing_ok=True)
        (folder / CHECKSUMS).write_text(json.dumps(_checksums(folder)))
        sync_tree(folder)
    with workspace.engine.begin() as connection:
        yield connection


def is_intact(folder: Path) -> bool:
    """Whether its files are as they were written. Damaged weights often load, and give wrong scores."""
    try:
        return json.loads((folder / CHECKSUMS).read_bytes()).items() <= _checksums(folder).items()
    except FileNotFoundError:
        # The first version kept no checksums.
        return bool(files_in(folder))
    except (OSError, ValueError, AttributeError):
        return False


def sweep(workspace: Store) -> None:
    """Remove every folder that no row names and no process is writing."""
    named = named_folders(workspace)
    for folder in stored_folders(workspace.home):
        if folder.name in named:
            continue
        # On a full disk there may be no room even for a lock.
        with suppress(Timeout, OSError), _lock(folder).acquire(blocking=False):
            # Its writer may have committed it since the first look.
            if folder.name not in named_folders(workspace):
                # A backup that is under way may need it, and sweeps when it ends. A later one cannot.
                with upkeep_lock(workspace.home).acquire(timeout=_GLANCE_SECONDS):
                    pass
                shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            _drop_lock(folder)


def remove_traces(workspace: Store) -> None:
    """The end of an erasure: the old folders, what is left of rows in the catalogue's pages, and caches."""
    drop_draft(workspace.home)
    sweep(workspace)
    with workspace.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
    announce_erasure(workspace.home)
    (workspace.home / ERASING).unlink(missing_ok=True)


def named_folders(workspace: Store) -> set[str]:
    columns = [table.c.folder for table in tables_with("folder")]
    with workspace.engine.connect() as connection:
        return set(connection.scalars(union_all(*map(select, columns))))


def _checksums(folder: Path) -> dict[str, int]:
    return {name: _checksum(path) for name, path in files_in(folder).items() if name != CHECKSUMS}


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return total


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _drop_lock(folder: Path) -> None:
    # Windows refuses while another process's sweep holds it.
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
