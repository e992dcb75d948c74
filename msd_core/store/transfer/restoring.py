"""Replace a workspace with a backup.

The backup is unpacked beside the workspace's files, and there it is checked, upgraded and brought into line
with what was revoked or withdrawn since. One rename then commits to it: see `swapping`.
"""

import re
import shutil
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from msd_core.errors import UserError
from msd_core.store.corpora import latest_versions
from msd_core.store.erasure.erasing import erase, find_marked
from msd_core.store.erasure.withdrawn import load_marks, save_marks
from msd_core.store.files.caches import forget_cached
from msd_core.store.files.database import DamagedCatalogueError, connect, snapshot
from msd_core.store.files.disk import explaining, sync, sync_tree
from msd_core.store.files.folders import named_folders, sweep
from msd_core.store.files.keeping import keep_backup
from msd_core.store.files.layout import (
    CATALOGUE,
    FILES,
    FOLDER_NAME,
    RESTORED,
    RESTORING,
    SECRET,
    stored_folders,
)
from msd_core.store.files.presence import enter
from msd_core.store.files.swapping import swap_in_restored
from msd_core.store.jobs import fail_active_jobs
from msd_core.store.tables import REVISION
from msd_core.store.transfer.archives import damaged
from msd_core.store.transfer.backups import BACKUP, check_backup, unpack_backup
from msd_core.store.transfer.carrying import carry_access, end_links
from msd_core.store.upgrading import NewerVersionError, read_revision, upgrade
from msd_core.store.workspace import Workspace


class Links(Enum):
    """Which access links work after a restore."""

    CURRENT = auto()
    NONE = auto()
    BACKED_UP = auto()


@dataclass(frozen=True)
class Restored:
    kept: Path | None  # The automatic backup of what was there.
    withdrawn: int  # Posts that were withdrawn after the backup was made, and so were left out.
    links: Links


def restore_backup(home: Path, source: Path) -> Restored:
    check_backup(source)
    _present_revision(home)
    with explaining(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with enter(home).alone():
            swap_in_restored(home)
            try:
                staged = _stage(source, home / RESTORING)
                links = _settle_links(home, staged)
                withdrawn = _withdraw_again(home, staged)
                has_something = (home / CATALOGUE).exists() or stored_folders(home)
                kept = keep_backup(home, "restore") if has_something else None
                sync_tree(staged.home)
                staged.home.rename(home / RESTORED)
                sync(home)
            finally:
                shutil.rmtree(home / RESTORING, ignore_errors=True)
            swap_in_restored(home)
    forget_cached()
    return Restored(kept, withdrawn, links)


def _present_revision(home: Path) -> str | None:
    """None if there is no catalogue that can be read."""
    try:
        return read_revision(connect(home)) if (home / CATALOGUE).exists() else None
    except NewerVersionError as error:
        raise UserError(f"{error} To go back to a backup, set MSD_HOME to a new folder.") from None
    except (DamagedCatalogueError, DatabaseError):
        return None


def _stage(source: Path, folder: Path) -> Workspace:
    unpack_backup(source, folder)
    (folder / FILES).mkdir(mode=0o700, exist_ok=True)
    staged = Workspace(folder, connect(folder))
    if not all((folder / name).is_file() and (folder / name).stat().st_size for name in (CATALOGUE, SECRET)):
        raise damaged(BACKUP)
    try:
        with snapshot(folder):
            revision = read_revision(staged.engine, "This backup")
        if revision is None:
            raise damaged(BACKUP)
        if revision != REVISION:
            upgrade(staged.engine)
        if not all(re.fullmatch(FOLDER_NAME, str(name)) for name in named_folders(staged)):
            raise damaged(BACKUP)
        latest_versions(staged)
        fail_active_jobs(staged, "It had not finished when the backup was made. Start it again.")
    except (DamagedCatalogueError, DatabaseError, ValueError):
        raise damaged(BACKUP) from None
    sweep(staged)
    return staged


def _settle_links(home: Path, staged: Workspace) -> Links:
    """A link that was revoked after the backup was made must not work again."""
    if not (home / SECRET).exists() or (home / SECRET).read_bytes() != staged.secret:
        return Links.BACKED_UP
    if (revision := _present_revision(home)) is not None:
        try:
            with snapshot(home):
                if revision == REVISION:
                    carry_access(Workspace(home, connect(home)), staged)
                    return Links.CURRENT
        except (DamagedCatalogueError, DatabaseError):
            pass
    end_links(staged)
    return Links.NONE


def _withdraw_again(home: Path, staged: Workspace) -> int:
    present, backed_up = load_marks(home), load_marks(staged.home)
    if not (since := {name: marks for name, marks in present.items() if name not in backed_up}):
        return 0
    before = _count_posts(staged)
    if erasure := find_marked(staged, since):
        erase(staged, erasure)
    save_marks(staged.home, present | backed_up)
    return before - _count_posts(staged)


def _count_posts(workspace: Workspace) -> int:
    return sum(corpus.report.posts for corpus in latest_versions(workspace))
