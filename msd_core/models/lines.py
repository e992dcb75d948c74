"""Models whose log-odds are linear in the features. As plain weights, they score without scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from msd_core.models.interface import Floats

# An SVM has only a margin. Taken for log-odds, at any scale, it keeps the SVM's own boundary at 0.5.
MARGIN_SCALE = 2


@dataclass(frozen=True)
class Line:
    slopes: Floats
    intercept: float


def save_lines(lines: Sequence[Line], path: Path) -> None:
    path.write_bytes(save({"weights": np.stack([np.append(line.slopes, line.intercept) for line in lines])}))


def load_lines(path: Path) -> list[Line]:
    weights = np.asarray_chkfinite(load_file(path)["weights"], dtype=float)
    return [Line(row[:-1], row[-1]) for row in weights.reshape(len(weights), -1)]
