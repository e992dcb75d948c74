"""Fine-tuning: the time to the same validation F1, and posts a second."""

import json
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.peers.rows import Row
from benchmarks.peers.trainers import authors_rate, ours, trainer
from msd_core.models.fitting import draw_blueprint
from msd_core.schema import TRAIN, VALIDATION

_SAME_F1 = 0.01
_TRAINER = "transformers' Trainer"


def time_to_f1(posts: pd.DataFrame, model: str, recipes: list[str], seeds: int, kept: Path) -> Iterator[Row]:
    """Each side stops at the first epoch whose mean F1 is within 0.01 of the peer's best.

    A seed's trainings run back to back and are then saved in `kept`, so a stopped run resumes.
    """
    train, validation = (posts[posts["split"] == split] for split in (TRAIN, VALIDATION))
    names = [Path(recipe).stem for recipe in recipes]
    files = [kept / f"{'-'.join([model, *names])}-seed-{seed}.json" for seed in range(seeds)]
    for seed, file in enumerate(files):
        if not file.exists():
            blueprints = [draw_blueprint(model, None, recipe, seed, posts) for recipe in recipes]
            sides = [ours(blueprint, train, validation) for blueprint in blueprints]
            sides.append(trainer(blueprints[0], train, validation))
            file.write_text(json.dumps([[astuple(epoch) for epoch in side] for side in sides]))

    # Each is epochs × (seconds, F1).
    by_side = zip(*(json.loads(file.read_text()) for file in files), strict=True)
    *by_recipe, theirs = (np.mean(side, axis=0) for side in by_side)
    target = theirs[:, 1].max() - _SAME_F1
    for name, mine in zip(names, by_recipe, strict=True):
        curves = (", ".join(f"{f1:.3f}" for f1 in side[:, 1]) for side in (mine, theirs))
        yield Row.of_times(
            f"Fine-tuning (`{name}`), time to a validation F1 of {target:.3f}",
            _TRAINER,
            _seconds_to(mine, target),
            _seconds_to(theirs, target),
            "Mean F1 by epoch: ours {}; theirs {}".format(*curves),
        )


def pace(posts: pd.DataFrame, model: str, sample: int) -> Iterator[Row]:
    """The whole recipe on a sample of the training posts, its warming up included."""
    blueprint = draw_blueprint(model, None, "tuned", 0, posts)
    train = posts[posts["split"] == TRAIN].sample(sample, random_state=0)
    runs = (side(blueprint, train, train[:1]) for side in (ours, trainer))
    rate, trainers = (sample * len(epochs) / epochs[-1].seconds for epochs in runs)
    work = f"Fine-tuning (`tuned`), {sample} posts"
    yield Row.of_rates(work, _TRAINER, rate, trainers)
    yield Row.of_rates(work, "The authors' settings", rate, authors_rate(str(blueprint.backbone), train))


def _seconds_to(epochs: NDArray[np.float64], f1: float) -> float:
    return float(epochs[epochs[:, 1] >= f1, 0].min(initial=np.inf))
