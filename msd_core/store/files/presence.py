"""Whether any other process has a workspace open.

Each holds a read lock on an empty SQLite file. Such a lock can be shared on every system, and it ends with
its process, however that ends.
"""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msd_core.errors import UserError
from msd_core.store.files.database import WAIT_SECONDS


class Presence:
    """It lasts for as long as it is referred to."""

    def __init__(self, home: Path) -> None:
        path = home / "in-use.lock"
        # Closing the file by any other route would drop this process's lock, so it is not touched twice.
        if not path.exists():
            path.touch(mode=0o600)
        self._connection = sqlite3.connect(path, WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        try:
            self._connection.execute("PRAGMA journal_mode = MEMORY")
            self._share()
        except sqlite3.OperationalError:
            raise UserError("This workspace is being restored. Try again when that has finished.") from None

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep every other process out, or refuse if one is in."""
        self._connection.rollback()
        self._connection.execute("PRAGMA busy_timeout = 500")
        try:
            try:
                self._connection.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise UserError(
                    "The workspace is in use by the dashboard, a job, a command or a notebook, so nothing "
                    "was changed. Stop the dashboard, let any job finish, and try again."
                ) from None
            yield
        finally:
            self._connection.rollback()
            self._connection.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
            self._share()

    def _share(self) -> None:
        self._connection.execute("BEGIN")
        self._connection.execute("SELECT count(*) FROM sqlite_master").fetchall()


_present: weakref.WeakValueDictionary[Path, Presence] = weakref.WeakValueDictionary()


def enter(home: Path) -> Presence:
    return _present.get(home) or _present.setdefault(home, Presence(home))
