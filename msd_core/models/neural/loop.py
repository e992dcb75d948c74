"""The one training loop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from msd_core.errors import UserError
from msd_core.models.interface import Blueprint, labels_and_weights
from msd_core.models.neural.device import pick_device
from msd_core.models.recipe import Schedule

Rows = NDArray[np.int64]

# Batches are sorted by length within pools of this many, so that they still differ between epochs.
_POOL_BATCHES = 50


class Objective:
    """The weighted cross-entropy of some posts' targets: the label first, then any factors."""

    def __init__(self, posts: pd.DataFrame, blueprint: Blueprint) -> None:
        labels, weights = labels_and_weights(posts, blueprint)
        weights[:, 1:] *= blueprint.recipe.factor_weight / max(1, weights.shape[1] - 1)
        self.labels, self.weights = (
            torch.tensor(values, dtype=torch.float32, device=pick_device().name)
            for values in (labels, weights)
        )

    def loss(self, logits: Tensor, rows: Any = slice(None)) -> Tensor:
        total = nn.functional.binary_cross_entropy_with_logits(
            logits.float(), self.labels[rows], self.weights[rows], reduction="sum"
        )
        return total / len(logits)

    def error_rate(self, logits: Tensor) -> Tensor:
        return ((logits[:, 0] > 0) != (self.labels[:, 0] > 0)).float().mean()


@dataclass(frozen=True)
class Task:
    """What to train, and on what."""

    module: nn.Module
    groups: list[dict[str, Any]]  # The optimiser's parameter groups, each with its `lr`.
    lengths: Sequence[int]  # Of each training post.
    loss: Callable[[Rows], Tensor]  # Of a batch of training posts.
    validation: Objective
    validation_logits: Callable[[], Tensor]
    after_epoch: Callable[[], None] = lambda: None


def train(task: Task, schedule: Schedule, seed: int, report: Callable[[float, float], None]) -> None:
    """Train in place, reporting the share done and the loss at each step. Leaves the module in eval mode."""
    random = np.random.default_rng(seed)
    size = schedule.batch or len(task.lengths)
    steps = schedule.epochs * math.ceil(len(task.lengths) / size)
    parameters = [parameter for group in task.groups for parameter in group["params"]]
    optimiser = torch.optim.AdamW(task.groups, weight_decay=schedule.weight_decay, fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate_factor(step, steps, schedule))
    best_error, best_epoch, best_weights = math.inf, 0, None

    for epoch in range(schedule.epochs):
        task.module.train()
        for rows in _batches(np.asarray(task.lengths), size, schedule.by_length, random):
            loss = task.loss(rows)
            if not loss.isfinite():
                raise UserError("Training diverged: the loss is no longer a number. Lower the recipe's rate.")
            loss.backward()
            if schedule.clip:
                nn.utils.clip_grad_norm_(parameters, schedule.clip, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
            report(rates.last_epoch / steps, loss.item())

        task.module.eval()
        with torch.no_grad():
            task.after_epoch()
            if schedule.keep == "last":
                continue
            measure = task.validation.loss if schedule.keep == "loss" else task.validation.error_rate
            error = measure(task.validation_logits()).item()
        if error < best_error:
            best_error, best_epoch = error, epoch
            best_weights = [parameter.detach().clone() for parameter in parameters]
        elif schedule.patience and epoch - best_epoch >= schedule.patience:
            break

    for parameter, weight in zip(parameters, best_weights or [], strict=False):
        parameter.data = weight


def _batches(lengths: Rows, size: int, by_length: bool, random: np.random.Generator) -> list[Rows]:
    order = random.permutation(len(lengths))
    if by_length and size < len(lengths):
        pools = np.arange(len(order)) // (size * _POOL_BATCHES)
        order = order[np.lexsort((lengths[order], pools))]
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[i] for i in random.permutation(len(batches))]


def _rate_factor(step: int, steps: int, schedule: Schedule) -> float:
    warmup = schedule.warmup * steps
    if step < warmup:
        return min(1.0, (step + 1) / warmup)
    return (steps - step) / max(1.0, steps - warmup) if schedule.decay else 1.0
