"""Reach a Dask scheduler, and make sure that it is one to which posts may go."""

import logging
import re
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from msd_core.errors import UserError
from msd_core.models.prompted.address import Address

_PACKAGES = [
    "minority-stress-dashboard",
    "dask",
    "distributed",
    "numpy",
    "pandas",
    "scikit-learn",
    "torch",
    "transformers",
]
_CONNECT_SECONDS = 10
_TLS_SETTINGS = ", ".join(
    f"DASK_DISTRIBUTED__COMM__TLS__{name}" for name in ("CA_FILE", "CLIENT__CERT", "CLIENT__KEY")
)


def parse_scheduler(given: str) -> Address:
    """Nothing here asks the network."""
    address = _parse(given.strip())
    if address is None:
        raise UserError("The scheduler's address cannot be read. Give one such as tls://node1:8786.")
    _check_private(address)
    return address


def _parse(given: str) -> Address | None:
    with suppress(ValueError):
        parts = urlsplit(given if "://" in given else f"tcp://{given}")
        if (
            parts.scheme in ("tcp", "tls")
            and parts.port
            and re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII)
        ):
            return Address(parts.scheme, parts.hostname or "", parts.port, "")
    return None


def _check_private(address: Address) -> None:
    if address.scheme != "tls" and not address.loopback:
        raise UserError(
            f"Nothing was sent: at {address.url}, posts would cross the network unencrypted, to a "
            f"scheduler that anyone there can join. Start it with certificates, set {_TLS_SETTINGS}, "
            f"and give tls://{address.place}. On one machine, start it with --host 127.0.0.1."
        )


@contextmanager
def open_client(address: Address) -> Iterator[Any]:
    try:
        import dask
        import distributed
    except ImportError:
        raise UserError(
            "--scheduler needs Dask, which is not installed. In the checkout, use: pip install '.[cluster]'"
        ) from None
    if address.scheme == "tls" and not dask.config.get("distributed.comm.tls.ca-file"):
        raise UserError(f"A tls:// scheduler needs certificates. Name their files in {_TLS_SETTINGS}.")
    # Each fault gets a message of ours. A model is meant to be a large argument.
    with _silenced(), dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            with warnings.catch_warnings(action="ignore"):
                client = distributed.Client(address.url, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception:
            certificates = ", and that it accepts your certificates" if address.scheme == "tls" else ""
            raise UserError(
                f"No scheduler answered at {address.url}. Check the address, that `dask scheduler` is "
                f"running there with Dask {dask.__version__}{certificates}."
            ) from None
        try:
            with client.as_current():
                yield client
        finally:
            with suppress(OSError):
                client.close()


def other_machine(client: Any, address: Address) -> str | None:
    """Where a scheduler that was reached on loopback leads, if that is a tunnel's far end or a network."""
    own = _parse(client.scheduler_info()["address"]) or address
    _check_private(own)
    host = client.run_on_scheduler(socket.gethostname)
    if not own.loopback:
        return own.place
    return None if host == socket.gethostname() else host


def check_versions(client: Any, workers: list[str] | None) -> None:
    """Of some workers, or with None of the scheduler. Other versions could give other results."""
    from distributed.versions import get_versions

    if workers is None:
        places = {"The scheduler": client.run_on_scheduler(get_versions, _PACKAGES)}
    else:
        answers = client.run(get_versions, _PACKAGES, workers=workers, on_error="ignore")
        places = {f"The worker at {worker}": answer for worker, answer in answers.items()}
    ours = _releases(get_versions(_PACKAGES))
    for place, answer in places.items():
        theirs = _releases(answer)
        if unlike := [name for name in ours if ours[name] != theirs[name]]:
            listed = ", ".join(f"{name} {theirs[name]} (here {ours[name]})" for name in unlike)
            raise UserError(f"{place} has other versions: {listed}. Install the same ones on every machine.")


def _releases(versions: dict[str, Any]) -> dict[str, str]:
    """Without what may differ: Python's patch number, and whether torch was built for a GPU."""
    found = versions["packages"]
    releases = {name: (found.get(name) or "missing").partition("+")[0] for name in _PACKAGES}
    return {"python": ".".join(found["python"].split(".")[:2]), **releases}


@contextmanager
def _silenced() -> Iterator[None]:
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
