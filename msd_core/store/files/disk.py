"""Write files so that a crash, a power cut or a full disk leaves the old state or the new one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from msd_core.errors import DiskFullError, StorageError, is_disk_full
from msd_core.store.files.layout import RESERVE

_RESERVE_BYTES = 2**20


@contextmanager
def explaining(place: Path) -> Iterator[None]:
    """Put into words a failure to write at `place`."""
    try:
        yield
    except Exception as error:
        if is_disk_full(error):
            raise DiskFullError from None
        if isinstance(error, OSError):
            raise StorageError(
                f"Nothing was saved, because {place} cannot be written: {error.strerror}."
            ) from None
        raise


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file for its owner alone, which takes the place of `path` once it is complete."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".msd-", suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
        sync(path.parent)
    finally:
        Path(name).unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names."""
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
        return
    # Windows, and some network drives, cannot open or flush a folder.
    with suppress(OSError):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder, folder.parent):
        sync(path)


def files_in(folder: Path) -> dict[str, Path]:
    """Every file at any depth, by its path within `folder`."""
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def share(source: Path, target: Path) -> None:
    """Give an unchanging file a second name, which takes no space. Where that cannot be, copy it."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def set_reserve_aside(home: Path) -> None:
    """Space to give back when the disk fills, so that a job can still record its end and a coder a code."""
    if not (home / RESERVE).exists() and shutil.disk_usage(home).free > 16 * _RESERVE_BYTES:
        (home / RESERVE).touch(mode=0o600)
        try:
            # Random, or a file system that compresses would set nothing aside.
            (home / RESERVE).write_bytes(os.urandom(_RESERVE_BYTES))
        except OSError:
            release_reserve(home)


def release_reserve(home: Path) -> None:
    with suppress(OSError):
        (home / RESERVE).unlink()


def is_nearly_full(home: Path) -> bool:
    try:
        return shutil.disk_usage(home).free < _RESERVE_BYTES // 4
    except OSError:
        return False
