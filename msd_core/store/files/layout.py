"""What lies where in a workspace's folder."""

from pathlib import Path

from filelock import BaseFileLock, FileLock

CATALOGUE = "catalogue.sqlite"
JOURNAL = f"{CATALOGUE}-journal"
SECRET = "secret"
WITHDRAWN = "withdrawn.json"
FILES = "files"
BACKUPS = "backups"
RESERVE = "reserve"
# There from just before an erasure commits until its last trace is gone.
ERASING = "erasing"
# Touched after each erasure, so that other processes drop what they have cached.
ERASED = "erased"
# A backup that is being unpacked and checked, and the same once it is certain to replace the workspace.
RESTORING, RESTORED = ".restoring", ".restored"

FOLDER_NAME = "[0-9a-f]" * 32


def stored_folders(home: Path) -> list[Path]:
    """Only names of our own making: the workspace may be in a folder that already held something."""
    return sorted((home / FILES).glob(FOLDER_NAME))


def upkeep_lock(home: Path) -> BaseFileLock:
    """Held by a backup or an erasure. No other thread or process removes a folder meanwhile."""
    return FileLock(home / "upkeep.lock", mode=0o600, is_singleton=True)
