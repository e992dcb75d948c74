"""The text branch: an encoder under a linear head (equation 2), fine-tuned or frozen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from msd_core.models.interface import Blueprint, TrainingData, labels_and_weights
from msd_core.models.neural.encoder import Encoder, Tokens
from msd_core.models.neural.loop import Objective, Task, train
from msd_core.models.progress import Progress, Stage

# Inverse strengths of the L2 penalty that a frozen encoder's linear head chooses from, on validation.
_PROBE_STRENGTHS = (0.001, 0.003, 0.01, 0.03, 0.1)


class TextBranch(nn.Module):
    def __init__(self, encoder: Encoder, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint = blueprint
        self.encoder = encoder
        self.dropout = nn.Dropout(blueprint.recipe.tuning.dropout)
        self.linear = nn.Linear(encoder.width, len(blueprint.targets), device=encoder.device.name)
        # From zero, the first steps send no noise back into the pretrained weights.
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)
        self.eval()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # Dropout takes a third of a step on a CPU. In eval mode, every architecture leaves it out.
        self.encoder.train(mode and self.blueprint.recipe.tuning.encoder_dropout)
        return self

    def forward(self, pooled: Tensor) -> Tensor:
        return self.linear(self.dropout(pooled))

    def pool(self, posts: Sequence[Tokens]) -> Tensor:
        return self.encoder(posts).pooled

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Freeze what the recipe freezes, and give each remaining layer its learning rate."""
        tuning, layers = self.blueprint.recipe.tuning, self.encoder.layers
        groups = [{"params": list(self.linear.parameters()), "lr": tuning.head_rate}]
        for below_top, layer in enumerate(reversed(layers[self._frozen_layers :])):
            groups.append(
                {"params": list(layer.parameters()), "lr": tuning.rate * tuning.layer_decay**below_top}
            )

        in_layers = {parameter for layer in layers for parameter in layer.parameters()}
        rest = [parameter for parameter in self.encoder.parameters() if parameter not in in_layers]
        if tuning.train_embeddings or not layers:
            groups.append({"params": rest, "lr": tuning.rate * tuning.layer_decay ** len(layers)})
        learning = {parameter for group in groups for parameter in group["params"]}  # type: ignore[attr-defined]
        for parameter in self.encoder.parameters():
            parameter.requires_grad_(parameter in learning)
        return groups

    def fine_tune(self, data: TrainingData, progress: Progress) -> None:
        posts = self.encoder.tokenize(data.train["text"].tolist())
        held_out = self.encoder.tokenize(data.validation["text"].tolist())
        objective = Objective(data.train, self.blueprint)
        task = Task(
            module=self,
            groups=self.parameter_groups(),
            lengths=[sum(map(len, post)) for post in posts],
            loss=lambda rows: objective.loss(self(self.pool([posts[row] for row in rows])), rows),
            validation=Objective(data.validation, self.blueprint),
            validation_logits=lambda: self(self.pool(held_out)),
        )
        with self.learning():
            train(
                task,
                self.blueprint.recipe.tuning,
                self.blueprint.seed,
                partial(progress.report, Stage.TUNING),
            )

    @contextmanager
    def learning(self) -> Iterator[None]:
        """While the `parameter_groups` learn, the frozen layers need read each post only once."""
        packed = self.encoder.packed
        if packed and not self.blueprint.recipe.tuning.train_embeddings:
            packed.hold_frozen(self._frozen_layers)
        yield
        if packed:
            packed.hold_frozen(0)
        self.requires_grad_()

    @property
    def _frozen_layers(self) -> int:
        return round(self.blueprint.recipe.tuning.frozen * len(self.encoder.layers))

    def fit_linear(
        self, data: TrainingData, pooled: Tensor, validation_pooled: Tensor, targets: range
    ) -> None:
        """On a finished encoder, each of `targets` is a logistic regression, which a convex solver fits."""
        from sklearn.linear_model import LogisticRegression

        labels, weights = labels_and_weights(data.train, self.blueprint)
        held_out, held_out_weights = labels_and_weights(data.validation, self.blueprint)
        features = pooled.cpu().numpy().astype(np.float64)
        mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
        features -= mean
        features /= spread

        def fit(strength: float, target: int) -> float:
            solver = LogisticRegression(C=strength, max_iter=300)
            solver.fit(features, labels[:, target], sample_weight=weights[:, target])
            slopes = solver.coef_[0] / spread
            with torch.no_grad():
                self.linear.weight[target] = torch.from_numpy(slopes).float()
                self.linear.bias[target] = float(solver.intercept_[0] - slopes @ mean)
                logits = self(validation_pooled)[:, target].cpu().numpy()
            return held_out_weights[:, target] @ (np.logaddexp(0, logits) - held_out[:, target] * logits)

        best = _PROBE_STRENGTHS[np.argmin([fit(strength, targets[0]) for strength in _PROBE_STRENGTHS])]
        for target in targets:
            fit(best, target)
