"""Make a process drop what it has cached once any process has erased something."""

import sys
from pathlib import Path
from uuid import uuid4

from msd_core.store.files.layout import ERASED

_seen: dict[Path, bytes] = {}


def announce_erasure(home: Path) -> None:
    (home / ERASED).touch(mode=0o600)
    (home / ERASED).write_text(uuid4().hex)
    forget_cached()


def last_erasure(home: Path) -> bytes:
    """A mark that is new after each erasure."""
    try:
        return (home / ERASED).read_bytes()
    except OSError:
        return b""


def notice_erasure(home: Path) -> None:
    latest = last_erasure(home)
    if _seen.setdefault(home, latest) != latest:
        _seen[home] = latest
        forget_cached()


def forget_cached() -> None:
    """Empty every `lru_cache` of ours. They are searched for, so that a new one cannot be left off a list."""
    for name, module in list(sys.modules.items()):
        # The caches of these hold no posts, and hand out objects that are meant to stay the same.
        if name.startswith(("msd_core.", "pages.")) and not name.endswith((".store.workspace", ".device")):
            for value in list(vars(module).values()):
                if hasattr(type(value), "cache_clear") and value.__module__ == name:
                    value.cache_clear()
