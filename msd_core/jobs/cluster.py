"""Spread tasks over the workers of a Dask scheduler."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from msd_core.errors import UserError
from msd_core.jobs.meeting import check_versions, open_client, other_machine, parse_scheduler
from msd_core.jobs.parcels import Failure, Parcel, Task, carry_out, deliver

WAIT_VARIABLE = "MSD_WORKER_WAIT"

_WAIT_SECONDS = 120
_BEAT_SECONDS, _GLANCE_SECONDS = 1.0, 0.02
_FETCH_SECONDS = 600
_LOST = "The connection to the scheduler was lost. Check that it is running, and give the same command again."
_KILLED = "It ended several workers in turn, most likely for want of memory. Give the workers more."

_K = TypeVar("_K")


@contextmanager
def connect(scheduler: str, check: Callable[[str | None], None]) -> Iterator["Cluster"]:
    """Before anything is sent, `check` is told of any other machine that it would go to, and may refuse."""
    address = parse_scheduler(scheduler)
    host = None if address.loopback else address.place
    check(host)
    patience = _patience()
    with open_client(address) as client:
        try:
            host = host or other_machine(client, address)
            check_versions(client, None)
        except OSError:
            raise UserError(_LOST) from None
        check(host)
        yield Cluster(client, address.url, patience, partial(check, host))


class Cluster:
    def __init__(self, client: Any, url: str, patience: float, check: Callable[[], None]) -> None:
        self.url = url
        self._client, self._patience, self._check = client, patience, check
        self._workers: set[str] = set()
        self._alone_since: float | None = None

    def share(self, files: bytes) -> Any:
        """A handle with which any number of tasks can be given these files as a `Parcel`."""
        return self._client.submit(deliver, Parcel(files), key=f"msd-model-{uuid4().hex}")

    def spread(
        self, calls: Iterable[tuple[_K, Callable[..., Any], Sequence[Any]]], beat: Callable[[int], None]
    ) -> Iterator[tuple[_K, Any]]:
        """Each (label, call, handles) gives (label, its result or a `Failure`), in the order that they end.

        No more calls are taken than keep the workers busy. `beat` hears how many workers there are.
        """
        from distributed import CancelledError, KilledWorker

        remaining, flying = iter(calls), dict[Any, tuple[_K, str]]()
        try:
            while True:
                workers = self._count_workers()
                beat(workers)
                while len(flying) < 2 * workers and (next_call := next(remaining, None)):
                    label, call, handles = next_call
                    # Left to itself, Dask would pile the tasks on the worker that has the model.
                    loads = Counter(worker for _, worker in flying.values())
                    worker = min(self._workers, key=loads.__getitem__)
                    flying[self._submit(call, handles, worker)] = label, worker
                if not flying and workers:
                    return
                for future in _ended(flying):
                    # A worker that has only just joined may have made it.
                    self._count_workers()
                    try:
                        result = future.result(_FETCH_SECONDS)
                    except TimeoutError:
                        # The last worker died just as it had finished.
                        continue
                    except KilledWorker:
                        result = Failure(_KILLED)
                    yield flying.pop(future)[0], result
        except (OSError, CancelledError):
            raise UserError(_LOST) from None

    def _submit(self, call: Callable[..., Any], handles: Sequence[Any], worker: str) -> Any:
        self._check()
        # The task holds its posts itself, so the scheduler can hand them to another worker, and no worker
        # counts them among the results that it may spill to disk.
        key = f"msd-task-{uuid4().hex}"
        return self._client.submit(
            carry_out, Task(call), *handles, key=key, workers=[worker], allow_other_workers=True
        )

    def _count_workers(self) -> int:
        if self._client.status != "running":
            raise UserError(_LOST)
        workers = set(self._client.nthreads())
        if joined := workers - self._workers:
            check_versions(self._client, sorted(joined))
        self._workers = workers
        self._alone_since = None if workers else self._alone_since or time.monotonic()
        if self._alone_since and time.monotonic() - self._alone_since >= self._patience:
            raise UserError(
                f"The scheduler at {self.url} has had no worker for {self._patience:g} s. Start some with "
                f"`dask worker {self.url}`, or set {WAIT_VARIABLE} to the seconds that its queue may take."
            )
        return len(workers)


def _ended(futures: Iterable[Any]) -> list[Any]:
    """As soon as there are any, or none after a beat."""
    until = time.monotonic() + _BEAT_SECONDS
    while not (ended := [future for future in futures if future.done()]) and time.monotonic() < until:
        time.sleep(_GLANCE_SECONDS)
    return ended


def _patience() -> float:
    try:
        return float(os.environ.get(WAIT_VARIABLE) or _WAIT_SECONDS)
    except ValueError:
        raise UserError(f"{WAIT_VARIABLE} must be a number of seconds, such as 3600.") from None
