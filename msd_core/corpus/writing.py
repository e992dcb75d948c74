"""Writes a table in the format that its file name asks for."""

import os
import tempfile
from pathlib import Path

import pandas as pd

from msd_core.corpus.formats.catalogue import WRITERS
from msd_core.errors import UserError


def table_bytes(frame: pd.DataFrame, extension: str) -> bytes:
    """The file's content. The extension may come with its dot or without."""
    return WRITERS[_format(extension)](frame)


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
    check_destination(path)
    write_file(table_bytes(frame, path.suffix), path)


def write_file(content: bytes, path: Path) -> None:
    """Write the whole file or nothing, readable by its owner alone."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".msd-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(content)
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
