"""Open the folder in which everything is kept."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from sqlalchemy import Engine

from msd_core.errors import DiskFullError, UserError, is_disk_full
from msd_core.store.files.caches import notice_erasure
from msd_core.store.files.database import DamagedCatalogueError, connect
from msd_core.store.files.disk import set_reserve_aside, whole_file
from msd_core.store.files.folders import remove_traces
from msd_core.store.files.keeping import drop_backup, keep_backup
from msd_core.store.files.layout import (
    CATALOGUE,
    ERASING,
    FILES,
    RESTORED,
    SECRET,
    stored_folders,
    upkeep_lock,
)
from msd_core.store.files.presence import Presence, enter
from msd_core.store.files.swapping import swap_in_restored
from msd_core.store.tables import REVISION
from msd_core.store.upgrading import read_revision, upgrade


class Role(StrEnum):
    VISITOR = "visitor"  # Of the public demo.
    VIEWER = "viewer"
    CODER = "coder"
    ADMIN = "admin"


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    role: Role


# Whoever can read the workspace's folder: the command line, the API and the link that a server prints.
OWNER = Person(1, "owner", Role.ADMIN)
VISITOR = Person(0, "visitor", Role.VISITOR)


@dataclass(frozen=True)
class Workspace:
    """A workspace, as one person sees it."""

    home: Path
    engine: Engine
    person: Person = OWNER
    presence: Presence | None = field(default=None, compare=False, repr=False)

    @property
    def secret(self) -> bytes:
        """The key behind authors' pseudonyms."""
        return (self.home / SECRET).read_bytes()


def find_home(home: Path | str | None = None) -> Path:
    """`home`, else `$MSD_HOME`, else the user's data folder."""
    folder = home or os.environ.get("MSD_HOME") or user_data_path("msd", appauthor=False)
    return Path(folder).expanduser().resolve()


def open_workspace(home: Path | str | None = None) -> Workspace:
    """The workspace at `home`, else at `$MSD_HOME`, else in the user's data folder; made if it is new."""
    workspace = _open(find_home(home))
    notice_erasure(workspace.home)
    if (workspace.home / ERASING).exists():
        _finish_erasure(workspace)
    return workspace


@lru_cache(maxsize=8)
def _open(home: Path) -> Workspace:
    engine = connect(home)
    try:
        if not (home / RESTORED).exists():
            # Before anything is written, so that what is refused is left untouched.
            _check(home, engine)
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        presence = enter(home)
        with FileLock(home / "opening.lock", mode=0o600):
            swap_in_restored(home)
            # The home may be a folder that was there already and that others can enter.
            (home / FILES).mkdir(mode=0o700, exist_ok=True)
            if not (home / CATALOGUE).exists():
                (home / CATALOGUE).touch(mode=0o600)
            _upgrade(home, engine)
            if not (home / SECRET).exists() or not (home / SECRET).stat().st_size:
                with whole_file(home / SECRET) as file:
                    file.write(secrets.token_bytes(32))
            set_reserve_aside(home)
    except OSError as error:
        if is_disk_full(error):
            raise DiskFullError from None
        raise UserError(
            f"The workspace {home} cannot be used: {error.strerror}. Set MSD_HOME to a folder of yours."
        ) from None
    return Workspace(home, engine, presence=presence)


def _check(home: Path, engine: Engine) -> None:
    has_files = bool(stored_folders(home))
    revision = read_revision(engine) if (home / CATALOGUE).exists() else None
    if has_files and revision is None:
        # A new catalogue would name none of them, and the next sweep would take every corpus and run.
        raise DamagedCatalogueError(home, "missing or empty")


def _upgrade(home: Path, engine: Engine) -> None:
    revision = read_revision(engine)
    if revision == REVISION:
        return
    kept = keep_backup(home, f"upgrade-from-{revision}") if revision else None
    try:
        upgrade(engine)
    except Exception:
        # Nothing changed, and each further try would keep another.
        if kept and read_revision(engine) == revision:
            drop_backup(kept)
        raise


def _finish_erasure(workspace: Workspace) -> None:
    """One that a crash or a full disk cut short. If it is still under way, its own process finishes it."""
    with suppress(Timeout, UserError, OSError), upkeep_lock(workspace.home).acquire(blocking=False):
        remove_traces(workspace)
