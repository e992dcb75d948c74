"""ZIP files with a manifest, as backups and run bundles are. Whatever is read is treated as hostile."""

import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from msd_core.errors import DiskFullError, UserError
from msd_core.store.files.layout import BACKUPS, FILES

MANIFEST = "manifest.json"

MOST_MEMBERS = 200_000
# What we write hardly expands at all. Past this size, an archive may not expand more than this many times.
SMALL_BYTES, MOST_EXPANSION = 64 * 2**20, 50
_MANIFEST_BYTES = 32 * 2**20
_BLOCK_BYTES = 2**20
# No part can be empty, begin or end with a dot, hold a drive or a backslash, or name a Windows device.
_PART = r"(?!(?:con|nul|aux|prn|com\d|lpt\d)\b)[\w-]([\w.-]{0,98}[\w-])?"
_SAFE_NAME = re.compile(rf"{_PART}(/{_PART}){{0,5}}", re.ASCII | re.IGNORECASE)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OverflowError,
)


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    title: str
    command: str  # That makes one.


def check_destination(path: Path, kind: Format, home: Path) -> None:
    """An archive may replace an earlier one of its kind, and nothing else."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    if path.parent == home or any(path.is_relative_to(home / folder) for folder in (FILES, BACKUPS)):
        raise UserError("That is inside the workspace, where it would be lost with it. Choose another place.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_kind(path, kind))):
        raise UserError(f"{path} is not a {kind.title}, and was left as it is. Choose another name.")


def write_archive(
    file: IO[bytes], kind: Format, details: Mapping[str, Any], members: Mapping[str, Path | bytes]
) -> None:
    """Files on the disk are weights and Parquet, which do not compress."""
    manifest = {"format": kind.name, "version": kind.version, **details, "files": sorted(members)}
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for name, content in {MANIFEST: json.dumps(manifest, indent=1).encode(), **members}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o600 << 16
            if isinstance(content, bytes):
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED, 1)
                continue
            entry.file_size = content.stat().st_size
            with content.open("rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target, _BLOCK_BYTES)


class Archive:
    def __init__(
        self, zipped: zipfile.ZipFile, size: int, kind: Format, allowed: Callable[[str], Any]
    ) -> None:
        self._zipped, self._kind = zipped, kind
        if MANIFEST not in zipped.namelist() or zipped.getinfo(MANIFEST).file_size > _MANIFEST_BYTES:
            raise _foreign(kind)
        check_expansion(zipped, size, kind.title)
        with self._reading():
            self.manifest: dict[str, Any] = json.loads(zipped.read(MANIFEST))
        if not isinstance(self.manifest, dict) or self.manifest.get("format") != kind.name:
            raise _foreign(kind)
        if self.manifest.get("version") != kind.version:
            raise UserError(f"This {kind.title} was made by a newer version. Upgrade msd to read it.")
        self.names = sorted(name for name in zipped.namelist() if name != MANIFEST)
        self.sizes = {entry.filename: entry.file_size for entry in zipped.infolist()}
        if not all(_SAFE_NAME.fullmatch(name) and allowed(name) for name in self.names):
            raise UserError(
                f"This {kind.title} holds a file that does not belong in one, or an unsafe path, so it was "
                f"refused. Use one just as `{kind.command}` wrote it."
            )
        if self.names != self.manifest.get("files") or len(set(map(str.lower, self.names))) < len(self.names):
            raise damaged(kind)

    def extract(self, folder: Path) -> None:
        """Each file's checksum is checked as it is read."""
        if sum(self.sizes.values()) > shutil.disk_usage(folder).free:
            raise DiskFullError
        for name in self.names:
            (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / name).touch(mode=0o600)
            with (folder / name).open("wb") as target:
                target.writelines(self._blocks(name))

    def holds(self, name: str, content: bytes) -> bool:
        return self.sizes.get(name) == len(content) and b"".join(self._blocks(name)) == content

    def _blocks(self, name: str) -> Iterator[bytes]:
        with self._reading(), self._zipped.open(name) as source:
            while block := source.read(_BLOCK_BYTES):
                yield block

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, OSError):
            raise damaged(self._kind) from None


@contextmanager
def open_archive(source: Path | IO[bytes], kind: Format, allowed: Callable[[str], Any]) -> Iterator[Archive]:
    """`allowed` says which paths belong in it."""
    try:
        size = source.stat().st_size if isinstance(source, Path) else source.seek(0, 2)
        zipped = zipfile.ZipFile(source)
    except OSError as error:
        raise UserError(f"The {kind.title} cannot be opened: {error.strerror}. Check its name.") from None
    except _DAMAGE:
        raise _foreign(kind) from None
    with zipped:
        yield Archive(zipped, size, kind, allowed)


def check_expansion(zipped: zipfile.ZipFile, size: int, title: str) -> None:
    """`zipfile` gives no more of a member than it declares, provided that it is stored or deflated."""
    entries = zipped.infolist()
    if (
        len(entries) > MOST_MEMBERS
        or sum(entry.file_size for entry in entries) > max(SMALL_BYTES, MOST_EXPANSION * size)
        or any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries)
    ):
        raise UserError(f"This file could expand far more than any {title} does, so it was refused.")


def damaged(kind: Format) -> UserError:
    return UserError(f"This {kind.title} is damaged, so nothing was changed. Use another copy of it.")


def _is_kind(path: Path, kind: Format) -> bool:
    try:
        with open_archive(path, kind, bool):
            return True
    except UserError:
        return False


def _foreign(kind: Format) -> UserError:
    # What is left of one that was cut short can open as the ZIP file of a model inside it.
    return UserError(
        f"This file is not a {kind.title}, or it was cut short. Use one that `{kind.command}` wrote."
    )
