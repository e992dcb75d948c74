"""Writes a table in the format that its file name asks for."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from msd_core.corpus.formats.catalogue import WRITERS
from msd_core.corpus.formats.cells import Parts
from msd_core.errors import UserError

DRAFT_PREFIX = ".msd-"


def table_bytes(frame: pd.DataFrame, extension: str) -> bytes:
    """The file's content. The extension may come with its dot or without."""
    content = io.BytesIO()
    WRITERS[_format(extension)](lambda: [frame], content)
    return content.getvalue()


def check_destination(path: Path) -> None:
    """Refuse now what `write_table` would refuse after the work is done."""
    _format(path.suffix)
    if not os.access(path.parent, os.F_OK) or not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise UserError(f"You may not write to the folder {path.parent}. Choose another.")
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    write_parts(lambda: [frame], path)


def write_parts(parts: Parts, path: Path, drafts: Path | None = None) -> None:
    """Write one table, holding a part of it at a time. `drafts` is a folder on the same disk as `path`."""
    check_destination(path)
    with _whole_file(path, drafts) as file:
        WRITERS[_format(path.suffix)](parts, file)


def write_file(content: bytes, path: Path) -> None:
    with _whole_file(path, None) as file:
        file.write(content)


@contextmanager
def _whole_file(path: Path, drafts: Path | None) -> Iterator[BinaryIO]:
    """Write the whole file or nothing, readable by its owner alone."""
    try:
        with tempfile.TemporaryDirectory(dir=drafts or path.parent, prefix=DRAFT_PREFIX) as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror}. Choose another place.") from None


def _format(extension: str) -> str:
    name = extension.lower().removeprefix(".")
    if name not in WRITERS:
        raise UserError(f"The file's name must end in one of: {', '.join('.' + known for known in WRITERS)}.")
    return name
