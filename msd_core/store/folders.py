"""The folders that hold posts, scores and weights.

A folder is written whole before any row names it, and never changes afterwards. So a crash leaves at worst
a folder that nothing names, which the next sweep removes.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from sqlalchemy import Connection, select, union_all

from msd_core.errors import UserError
from msd_core.store.tables import metadata
from msd_core.store.workspace import Workspace


def folder_path(workspace: Workspace, name: str) -> Path:
    return workspace.home / "files" / name


@contextmanager
def new_folder(workspace: Workspace) -> Iterator[Path]:
    """A folder to fill and then `commit` inside the block. Otherwise it is removed."""
    folder = folder_path(workspace, uuid4().hex)
    try:
        with _lock(folder):
            folder.mkdir(mode=0o700)
            yield folder
    except OSError as error:
        raise UserError(
            f"Nothing was saved, because {workspace.home} cannot be written: {error.strerror}."
        ) from None
    finally:
        _drop_lock(folder)
        sweep(workspace)


@contextmanager
def commit(workspace: Workspace, folder: Path) -> Iterator[Connection]:
    """The transaction in which to name `folder`, opened once its files are on the disk."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
    with workspace.engine.begin() as connection:
        yield connection


def sweep(workspace: Workspace) -> None:
    """Remove every folder that no row names and no process is writing."""
    named = _named(workspace)
    # Only names of our own making: the workspace may be in a folder that already held something.
    for folder in (workspace.home / "files").glob("[0-9a-f]" * 32):
        if folder.name in named:
            continue
        with suppress(Timeout), _lock(folder).acquire(blocking=False):
            # Its writer may have committed it since the first look.
            if folder.name not in _named(workspace):
                shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            _drop_lock(folder)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _drop_lock(folder: Path) -> None:
    # Windows refuses while another process's sweep holds it.
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()


def _named(workspace: Workspace) -> set[str]:
    columns = [table.c.folder for table in metadata.tables.values() if "folder" in table.c]
    with workspace.engine.connect() as connection:
        return set(connection.scalars(union_all(*map(select, columns))))
