"""The last step of a restore, which whoever opens the workspace next completes if it was cut short."""

import shutil
from pathlib import Path

from msd_core.store.files.disk import files_in, sync
from msd_core.store.files.layout import CATALOGUE, FILES, JOURNAL, RESTORED, RESTORING, stored_folders


def swap_in_restored(home: Path) -> None:
    """Only call this while no other process is restoring."""
    shutil.rmtree(home / RESTORING, ignore_errors=True)
    restored = home / RESTORED
    if (restored / CATALOGUE).exists():
        # The folders' own names stay behind to the end, as the list of what to keep.
        wanted = {folder.name for folder in stored_folders(restored)}
        for folder in stored_folders(home):
            if folder.name not in wanted:
                shutil.rmtree(folder)
        (home / FILES).mkdir(mode=0o700, exist_ok=True)
        for name, path in files_in(restored).items():
            if name != CATALOGUE and path.suffix != ".lock":
                (home / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                sync(path.replace(home / name).parent)
        sync(home / FILES)
        # SQLite would play the old catalogue's journal back into the new one.
        (home / JOURNAL).unlink(missing_ok=True)
        (restored / CATALOGUE).replace(home / CATALOGUE)
        sync(home)
    shutil.rmtree(restored, ignore_errors=True)
