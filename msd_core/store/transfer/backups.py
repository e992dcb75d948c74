"""Write a whole workspace to one file, and unpack one."""

import re
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msd_core.errors import UserError
from msd_core.store.files.database import snapshot
from msd_core.store.files.disk import explaining, files_in, whole_file
from msd_core.store.files.folders import folder_path, is_intact, sweep
from msd_core.store.files.keeping import copy_workspace
from msd_core.store.files.layout import CATALOGUE, FILES, FOLDER_NAME, SECRET, WITHDRAWN, upkeep_lock
from msd_core.store.tables import REVISION, tables_with
from msd_core.store.transfer.archives import Format, check_destination, open_archive, write_archive
from msd_core.store.upgrading import check_revision
from msd_core.store.workspace import Workspace

BACKUP = Format("msd-backup", 1, "backup", "msd backup")

_MEMBER = re.compile(rf"{re.escape(CATALOGUE)}|{SECRET}|{re.escape(WITHDRAWN)}|{FILES}/{FOLDER_NAME}/.+")


@dataclass(frozen=True)
class Backup:
    path: Path
    bytes: int
    corpora: int
    runs: int
    damaged: tuple[str, ...]  # The corpora and runs whose files were damaged before they were backed up.
    logged: bool = True


def write_backup(workspace: Workspace, path: Path) -> Backup:
    """The workspace as it was at one moment. Only the removal of folders waits for it."""
    home = workspace.home
    check_destination(path, BACKUP, home)
    replacing = path.exists() and path.stat().st_size > 0
    if replacing:
        _check_is_ours(workspace, path)
    with explaining(path), upkeep_lock(home), snapshot(home) as catalogue:
        tables = [table.name for table in tables_with("folder")]
        names = {name for table in tables for (name,) in catalogue.execute(f"SELECT folder FROM {table}")}
        folders = [folder_path(workspace, name) for name in sorted(names)]
        members: dict[str, Path | bytes] = {CATALOGUE: catalogue.serialize()}
        members |= {name: home / name for name in (SECRET, WITHDRAWN) if (home / name).exists()}
        for folder in folders:
            members |= {f"{FILES}/{folder.name}/{name}": file for name, file in files_in(folder).items()}
        damaged = _owners(catalogue, {folder.name for folder in folders if not is_intact(folder)})
        if damaged and replacing:
            raise UserError(
                f"The files of {', '.join(damaged)} are damaged, so {path} was not replaced: it may hold "
                "sound ones. Back up to a new file."
            )
        with whole_file(path) as file:
            details = {"revision": REVISION, "created": datetime.now(UTC).isoformat(timespec="seconds")}
            write_archive(file, BACKUP, details, members)
        (corpora,) = catalogue.execute("SELECT count(*) FROM versions WHERE number = 1").fetchone()
        (runs,) = catalogue.execute("SELECT count(*) FROM runs").fetchone()
    sweep(workspace)
    return Backup(path, path.stat().st_size, corpora, runs, damaged)


def check_backup(source: Path) -> None:
    """Refuse what can be refused without unpacking it."""
    if source.is_dir():
        if not ((source / CATALOGUE).is_file() and (source / SECRET).is_file()):
            raise UserError(f"The folder {source} is not an automatic backup. Give one, or a backup file.")
        return
    with open_archive(source, BACKUP, _MEMBER.fullmatch) as archive:
        check_revision(str(archive.manifest.get("revision")), "This backup")


def unpack_backup(source: Path, target: Path) -> None:
    """Make `target` a workspace folder, from a backup file or an automatic backup."""
    if source.is_dir():
        copy_workspace(source, target)
        return
    target.mkdir(mode=0o700)
    with open_archive(source, BACKUP, _MEMBER.fullmatch) as archive:
        archive.extract(target)


def _check_is_ours(workspace: Workspace, path: Path) -> None:
    """On a new machine, `backup` typed for `restore` would put an empty workspace over the only copy."""
    with open_archive(path, BACKUP, _MEMBER.fullmatch) as archive:
        if not archive.holds(SECRET, workspace.secret):
            raise UserError(
                f"{path} is a backup of another workspace, and was left as it is. Choose another name, "
                "or bring it back with `msd restore`."
            )


def _owners(catalogue: sqlite3.Connection, folders: set[str]) -> tuple[str, ...]:
    query = """
        SELECT folder, 'the run ' || quote(name) FROM runs
        UNION ALL
        SELECT folder, 'the corpus ' || quote(name) FROM versions JOIN corpora ON corpora.id = corpus_id
    """
    names = dict(catalogue.execute(query))
    return tuple(sorted({names.get(folder, "some stored scores") for folder in folders}))
