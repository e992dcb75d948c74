"""One copy of each model in memory, which its users take in turn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

from msd_core.errors import UserError
from msd_core.models.interface import Classifier
from msd_core.store.records import Run
from msd_core.store.runs import load_classifier


@dataclass
class _Slot:
    lock: threading.RLock = field(default_factory=threading.RLock)
    classifier: Classifier | None = None


# A slot lives while it is in use or among the latest few, so a model in use is never loaded twice.
_slots: WeakValueDictionary[Path, _Slot] = WeakValueDictionary()
_finding = threading.Lock()
# transformers changes process-wide settings while it loads.
loading_lock = threading.Lock()


def require_model(run: Run) -> None:
    if not run.can_score:
        raise UserError(
            f"The run '{run.name}' has stored answers but no model here, so it cannot score other posts."
        )


@contextmanager
def using_model(run: Run) -> Iterator[Classifier]:
    """Tokenizers, attribution hooks and the attention setting are not safe across threads."""
    require_model(run)
    with _finding:
        slot = _slot(run.folder)
    with slot.lock:
        if slot.classifier is None:
            with loading_lock:
                slot.classifier = load_classifier(run)
        yield slot.classifier


@lru_cache(maxsize=3)
def _slot(folder: Path) -> _Slot:
    return _slots.setdefault(folder, _Slot())
