"""The names by which a server on a given address is reached. Nothing here asks the network."""

import ipaddress
import socket

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def is_own_name(name: str, address: str) -> bool:
    """Whether a Host header names this server, and not a stranger's domain pointed at it."""
    if name in LOOPBACK_NAMES or name == address.lower():
        return True
    return address in _LOOPBACK_OF_WILDCARD and (name == socket.gethostname().lower() or _is_ip(name))


def link_host(address: str) -> str:
    """The host part of the access link.

    It stays a number where the address is one: "localhost" may resolve to the other loopback address,
    where someone else on a shared machine could listen on the same port and be handed the token.
    """
    host = _LOOPBACK_OF_WILDCARD.get(address, "127.0.0.1" if address == "localhost" else address)
    return f"[{host}]" if ":" in host else host


def _is_ip(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
