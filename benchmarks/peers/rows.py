"""One line of the table."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    ours: str
    theirs: str
    ratio: float
    quality: str = ""

    @classmethod
    def of_rates(cls, work: str, peer: str, ours: float, theirs: float, quality: str = "") -> Self:
        return cls(work, peer, f"{ours:.3g} posts/s", f"{theirs:.3g} posts/s", ours / theirs, quality)

    @classmethod
    def of_times(cls, work: str, peer: str, ours: float, theirs: float, quality: str = "") -> Self:
        return cls(work, peer, f"{ours:.3g} s", f"{theirs:.3g} s", theirs / ours, quality)

    def markdown(self) -> str:
        cells = (self.work, self.peer, self.ours, self.theirs, f"{self.ratio:.1f}x", self.quality)
        return f"| {' | '.join(cells)} |"


HEADER = "| Work | Beside | Ours | Theirs | Ratio | Quality |\n|---|---|---|---|---|---|"


def in_turn(sides: Sequence[Callable[[], Result]], rounds: int) -> list[tuple[float, Result]]:
    """`timed` for each side. They take turns, so that a slow spell of the machine falls on all alike."""
    results = [[timed(side) for side in sides] for _ in range(rounds)]
    return [min(tries, key=lambda tried: tried[0]) for tries in zip(*results, strict=True)]


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The fewest seconds that `work` takes, and what it gives."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result
