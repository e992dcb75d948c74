"""How a model tells whoever is watching how far it has come."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum


class Stage(StrEnum):
    LOADING = "Loading the model"
    TEACHING = "Asking the large model"
    TUNING = "Fine-tuning"
    READING = "Reading the posts"
    FITTING = "Fitting the head"
    SCORING = "Scoring the posts"


@dataclass(frozen=True)
class Update:
    stage: str
    fraction: float  # Of the whole work.
    seconds_left: float | None
    loss: float | None = None


Listener = Callable[[Update], None]


class Progress:
    """Turns the progress of each stage into that of the whole, by the seconds that each should take."""

    def __init__(self, listener: Listener | None = None, plan: Mapping[Stage, float] | None = None) -> None:
        self._listener = listener
        self._plan = dict(plan or {Stage.SCORING: 1.0})
        self._started = time.monotonic()

    def report(self, stage: Stage, fraction: float, loss: float | None = None) -> None:
        if self._listener is None:
            return
        order = list(Stage)
        done = sum(seconds for past, seconds in self._plan.items() if order.index(past) < order.index(stage))
        done += self._plan.get(stage, 0) * fraction
        total = sum(self._plan.values())
        if stage is Stage.LOADING:
            # A download says nothing about this machine's pace.
            self._started = time.monotonic()
        worked = done - self._plan.get(Stage.LOADING, 0)
        pace = (time.monotonic() - self._started) / worked if worked > 0.01 * total else None
        self._listener(Update(stage, done / total, None if pace is None else pace * (total - done), loss))

    def within(self, stage: Stage, start: float = 0.0, end: float = 1.0) -> "Progress":
        """For some scoring that makes up `stage`, or the part of it from `start` to `end`."""
        return Progress(lambda update: self.report(stage, start + (end - start) * update.fraction))
