"""The order of a study's unfinished cells, which of them share an encoder, and how long each should take."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from msd_core.models.catalogue import MODELS
from msd_core.models.costs import plan
from msd_core.models.interface import Blueprint
from msd_core.models.progress import Stage
from msd_core.schema import TEST, TRAIN, VALIDATION
from msd_core.study.design import Cell

# What scoring takes when every post has been read already.
_LEAST_SECONDS = 0.2


@dataclass(frozen=True)
class Pending:
    cell: Cell
    as_run: bool  # Whether its model is kept, and scores every post rather than the held-out ones.
    stages: dict[Stage, float]

    @property
    def seconds(self) -> float:
        return sum(self.stages.values())


def schedule(cells: Iterable[tuple[Cell, bool]], posts: pd.DataFrame) -> list[list[Pending]]:
    """From (cell, as_run) to groups, each to be trained in turn by one process."""
    groups: dict[str, list[Pending]] = {}
    read: dict[str, pd.Series] = {}
    plans: dict[str, dict[Stage, float]] = {}
    lengths = posts["text"].str.len().groupby(posts["split"]).sum()
    for cell, as_run in cells:
        # The seed makes no difference to the time.
        if cell.variant.name not in plans:
            plans[cell.variant.name] = plan(cell.blueprint, posts)
        key = _encoder(cell.blueprint) or cell.key
        stages, read[key] = _stages(cell.blueprint, plans[cell.variant.name], lengths, as_run, read.get(key))
        groups.setdefault(key, []).append(Pending(cell, as_run, stages))
    return list(groups.values())


def _encoder(blueprint: Blueprint) -> str | None:
    """None if it has no encoder to share."""
    recipe = blueprint.recipe
    joint = MODELS[blueprint.model].has_graph and recipe.graph.joint and recipe.tuning.epochs
    return blueprint.text_stage() if blueprint.backbone and not joint else None


def _stages(
    blueprint: Blueprint,
    planned: dict[Stage, float],
    lengths: pd.Series,
    as_run: bool,
    read: pd.Series | None,
) -> tuple[dict[Stage, float], pd.Series]:
    """An encoder reads a post once, so the first cell that needs it pays. Also gives the splits read."""
    stages, splits = dict(planned), lengths.index.to_series()
    reading = stages.get(Stage.READING, 0)
    rate = (reading + stages[Stage.SCORING]) / lengths.sum()
    fits_on_states = bool(reading or (blueprint.backbone and len(blueprint.targets) > 1))
    early = splits.isin([TRAIN, VALIDATION]) & fits_on_states
    late = (splits.isin([VALIDATION, TEST]) | as_run) & ~early
    if read is not None:
        stages, early, late = {Stage.FITTING: stages[Stage.FITTING]}, early & ~read, late & ~read
    stages[Stage.READING] = rate * lengths[early].sum()
    stages[Stage.SCORING] = rate * lengths[late].sum() + _LEAST_SECONDS
    return stages, early | late | (False if read is None else read)
