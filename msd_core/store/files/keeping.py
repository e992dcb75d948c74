"""Automatic backups. Each is a workspace folder of its own, which shares the unchanging files."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from msd_core.store.files.database import DamagedCatalogueError, snapshot
from msd_core.store.files.disk import files_in, share, sync, sync_tree
from msd_core.store.files.layout import (
    BACKUPS,
    CATALOGUE,
    JOURNAL,
    SECRET,
    WITHDRAWN,
    stored_folders,
    upkeep_lock,
)

_DRAFT = ".partial"
_NEWEST_KEPT, _KEPT_FOR = 5, timedelta(days=90)


def keep_backup(home: Path, before: str) -> Path:
    """Keep the workspace as it is, damaged or not, under a name that says what it came `before`."""
    with upkeep_lock(home):
        (home / BACKUPS).mkdir(mode=0o700, exist_ok=True)
        drop_draft(home)
        draft = home / BACKUPS / _DRAFT
        try:
            copy_workspace(home, draft)
            stem = f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-before-{before}"
            names = (draft.with_name(stem if number == 1 else f"{stem}-{number}") for number in count(1))
            kept = draft.rename(next(name for name in names if not name.exists()))
        finally:
            drop_draft(home)
        sync(kept.parent)
        # A name begins with its date.
        for old in kept_backups(home)[:-_NEWEST_KEPT]:
            if old.name < f"{datetime.now(UTC) - _KEPT_FOR:%Y-%m-%d}":
                drop_backup(old)
    return kept


def copy_workspace(home: Path, target: Path) -> None:
    target.mkdir(mode=0o700)
    as_they_are = [SECRET, WITHDRAWN, CATALOGUE, JOURNAL]
    if (home / CATALOGUE).is_file() and (home / CATALOGUE).stat().st_size:
        with suppress(DamagedCatalogueError), snapshot(home) as catalogue:
            (target / CATALOGUE).touch(mode=0o600)
            (target / CATALOGUE).write_bytes(catalogue.serialize())
            as_they_are = [SECRET, WITHDRAWN]
    for name in as_they_are:
        if (home / name).is_file():
            (target / name).touch(mode=0o600)
            shutil.copyfile(home / name, target / name)
    for folder in stored_folders(home):
        for path in files_in(folder).values():
            share(path, target / path.relative_to(home))
    sync_tree(target)


def kept_backups(home: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path for path in (home / BACKUPS).glob("[0-9]*-before-*") if path.is_dir())


def drop_backup(backup: Path) -> None:
    # Renamed first, so that a crash leaves nothing that could pass for a whole backup.
    drop_draft(backup.parents[1])
    shutil.rmtree(backup.rename(backup.with_name(_DRAFT)))


def drop_draft(home: Path) -> None:
    shutil.rmtree(home / BACKUPS / _DRAFT, ignore_errors=True)
