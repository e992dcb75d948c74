"""Back a workspace up, and restore it."""

from dataclasses import dataclass, replace
from pathlib import Path

from msd_core.corpus.messages import counted
from msd_core.errors import StorageError
from msd_core.store.transfer.backups import Backup, write_backup
from msd_core.store.transfer.restoring import Links, restore_backup
from msd_core.store.workspace import OWNER, Workspace, find_home, open_workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.people import list_people
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.runs import list_runs


@dataclass(frozen=True)
class Restoration:
    workspace: Workspace
    corpora: tuple[str, ...]
    runs: int
    kept: Path | None  # The automatic backup of what was there before.
    withdrawn: int  # Posts of the backup that have been withdrawn since, and were left out.
    notices: tuple[str, ...]


def backup(workspace: Workspace, file: Path | str) -> Backup:
    """Write everything in the workspace to one file, for its owner alone. It is safe while the app runs."""
    require(workspace, Action.MANAGE)
    made = write_backup(workspace, Path(file).expanduser().resolve())
    try:
        record(workspace, Event.EXPORT, None, "A backup of the workspace, with post text")
    except StorageError:
        # A full or failing disk is just when a backup to another one is needed.
        return replace(made, logged=False)
    return made


def restore(file: Path | str, home: Path | str | None = None) -> Restoration:
    """Replace the workspace at `home` with a backup file or an automatic backup, keeping what was there.

    It takes a folder and not a `Workspace`, since one whose catalogue is damaged cannot be opened.
    """
    restored = restore_backup(find_home(home), Path(file).expanduser().resolve())
    workspace = open_workspace(home)
    record(workspace, Event.IMPORT, None, "Restored a backup of the workspace")
    notices = []
    if restored.withdrawn:
        notices.append(f"Left out {counted(restored.withdrawn, 'post')} withdrawn since the backup was made.")
    if restored.links is Links.BACKED_UP:
        notices.append(
            "This folder has no record of what happened after the backup was made. "
            "Withdraw again any post that was withdrawn since."
        )
        if names := [person.name for person in list_people(workspace) if person != OWNER]:
            notices.append(f"These people's links work: {', '.join(names)}. Revoke any that should not.")
    elif restored.links is Links.NONE and len(list_people(workspace, revoked=True)) > 1:
        notices.append(
            "The old catalogue could not tell which links had been revoked, so all were ended. "
            "`msd user add` gives each person a new one, and their codes stay theirs."
        )
    corpora = tuple(corpus.name for corpus in list_corpora(workspace))
    return Restoration(
        workspace, corpora, len(list_runs(workspace)), restored.kept, restored.withdrawn, tuple(notices)
    )
