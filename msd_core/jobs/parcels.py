"""What travels to a cluster's workers and back. The scheduler imports this too, so it stays light."""

import io
import pickle
import tempfile
import threading
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msd_core.errors import reason_for

# A worker may have several threads, but they would share torch's random state and a model's tokenizer.
_turn = threading.Lock()


@dataclass(frozen=True)
class Failure:
    reason: str


class Task:
    """A call that Dask cannot see into, as it logs a failed task's arguments and error, posts and all.

    Dask would pickle the call itself, and would log its first bytes if a worker could not load them.
    """

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = pickle.dumps(call)

    def __call__(self, *parcels: "Parcel") -> Any:
        try:
            with _turn:
                return pickle.loads(self._call)(*parcels)
        except Exception as error:
            return Failure(reason_for(error))


class Parcel:
    """A model's files. A worker unpacks its copy once, and drops all of it when the sender has gone."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.loaded: Any = None

    def __reduce__(self) -> tuple[type["Parcel"], tuple[bytes]]:
        return Parcel, (self._content,)

    @cached_property
    def folder(self) -> Path:
        self._scratch = scratch_folder()
        unpack(self._content, Path(self._scratch.name))
        return Path(self._scratch.name)


def deliver(parcel: Parcel) -> Parcel:
    """As a task's result, a parcel outlives any worker, and reaches those that join later."""
    return parcel


def carry_out(task: Task, *parcels: Parcel) -> Any:
    return task(*parcels)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Inside the worker's own folder, which Dask clears even after a kill."""
    from distributed import get_worker

    return tempfile.TemporaryDirectory(dir=get_worker().local_directory)


def pack(files: Mapping[str, Path]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    return content.getvalue()


def unpack(content: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)
