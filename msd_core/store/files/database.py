"""Connections to a catalogue, and SQLite's failures in words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext

from msd_core.errors import DiskFullError, StorageError
from msd_core.store.files.disk import is_nearly_full, release_reserve
from msd_core.store.files.layout import CATALOGUE

WAIT_SECONDS = 60


class DamagedCatalogueError(StorageError):
    def __init__(self, home: Path, how: str = "damaged") -> None:
        super().__init__(
            f"The catalogue {home / CATALOGUE} is {how}, and was left as it is. "
            "Bring back a backup with `msd restore FILE`."
        )


def connect(home: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(home / CATALOGUE)),
        connect_args={"timeout": WAIT_SECONDS},
        poolclass=NullPool,
        hide_parameters=True,
    )
    event.listen(engine, "connect", partial(_configure, home))
    event.listen(engine, "handle_error", partial(_explain, home))
    return engine


@contextmanager
def snapshot(home: Path) -> Iterator[sqlite3.Connection]:
    """A copy in memory of the catalogue at one moment, checked once writers are free again."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        try:
            with closing(sqlite3.connect(home / CATALOGUE, timeout=WAIT_SECONDS)) as source:
                source.backup(copy)
            sound = copy.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
        except sqlite3.Error as error:
            raise _in_words(home, error) or DamagedCatalogueError(home) from None
        if not sound:
            raise DamagedCatalogueError(home)
        yield copy


def _configure(home: Path, connection: Any, _: Any) -> None:
    if is_nearly_full(home):
        release_reserve(home)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    # Otherwise sorts and VACUUM would spill rows into the system's temporary folder.
    connection.execute("PRAGMA temp_store = MEMORY")


def _explain(home: Path, context: ExceptionContext) -> None:
    if problem := _in_words(home, context.original_exception):
        raise problem


def _in_words(home: Path, error: BaseException) -> StorageError | None:
    # The low byte is the primary code.
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL:
            release_reserve(home)
            return DiskFullError()
        case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
            # SQLite reports a spent quota in the same way as a failing disk.
            release_reserve(home)
            return StorageError(
                f"Nothing was saved, because {home / CATALOGUE} cannot be opened or written. "
                "Check that the disk is not full, read-only or disconnected, and try again."
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return DamagedCatalogueError(home)
        case sqlite3.SQLITE_BUSY:
            return StorageError("Another program has kept the workspace's catalogue locked. Try again.")
    return None
