"""A backbone and a head, behind the Classifier interface."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from msd_core.models.catalogue import MODELS, text_branch
from msd_core.models.interface import Blueprint, Scores, TrainingData
from msd_core.models.neural.backbones import load_backbone, load_saved
from msd_core.models.neural.encoder import Encoder
from msd_core.models.neural.graph_branch import GraphBranch, GraphTraining, load_vocabulary
from msd_core.models.neural.graph_heads import GRAPH_HEADS, GraphHead
from msd_core.models.neural.loop import Objective, Task, train
from msd_core.models.neural.states import StateCache
from msd_core.models.neural.text_branch import TextBranch
from msd_core.models.neural.token_heads import TOKEN_HEADS
from msd_core.models.progress import Progress, Stage

_CHUNK_POSTS = 4096
_MOST_CACHED_POSTS = 20_000
_HEAD_BATCH_TOKENS = 16_384


class NeuralClassifier:
    """Trains in two stages: the encoder under a linear head, then any other head on that encoder's states."""

    text: TextBranch

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.head_name = MODELS[blueprint.model].head
        self.token_head: nn.Module | None = None
        self.graph: GraphBranch | None = None
        self._states: StateCache | None = None

    def fit(self, data: TrainingData, progress: Progress) -> None:
        recipe = self.blueprint.recipe
        if self.head_name in GRAPH_HEADS and recipe.graph.joint and recipe.tuning.epochs:
            self._fit_jointly(data, progress)
            return
        self.text, self._states = self._text_stage(data, progress)
        # Seeded afresh, so that a head comes out the same whether or not its encoder was shared.
        torch.manual_seed(self.blueprint.seed)
        if self.head_name in TOKEN_HEADS:
            self._fit_token_head(data, self._states, progress)
        elif self.head_name in GRAPH_HEADS:
            training = GraphTraining(self._new_graph_head(), self.text, data, self.blueprint)
            pooled = _pool(self._states, training.posts, progress)
            training.fit_alone(pooled, _pool(self._states, data.validation, progress), progress)
            self.graph = training.branch

    @torch.no_grad()
    def predict(self, posts: pd.DataFrame, progress: Progress) -> Scores:
        text, graph = np.empty((2, len(posts), len(self.blueprint.targets)))
        states, kept = self._states, _MOST_CACHED_POSTS
        if states is None:
            states, kept = StateCache(self.text.encoder, keep_tokens=self.token_head is not None), 0
        for start in range(0, len(posts), _CHUNK_POSTS):
            rows = slice(start, start + _CHUNK_POSTS)
            chunk = posts.iloc[rows]
            texts = chunk["text"].tolist()
            with states.up_to(kept):
                states.read(
                    texts, partial(_report_chunk, progress, start / len(posts), len(chunk) / len(posts))
                )
                pooled = states.pooled(texts)
                logits = self.text(pooled) if self.token_head is None else self._token_logits(states, texts)
            text[rows] = logits.sigmoid().cpu().numpy()
            if self.graph is not None:
                graph[rows] = self.graph(pooled, chunk).sigmoid().cpu().numpy()
            if not self.blueprint.recipe.factor_weight:
                # No other head has learnt the factors.
                text[rows, 1:] = graph[rows, 1:] = self.text(pooled)[:, 1:].sigmoid().cpu().numpy()
        return Scores(text, None if self.graph is None else graph)

    def save(self, folder: Path) -> None:
        self.text.encoder.save(folder / "encoder")
        save_model(self._heads(), str(folder / "heads.safetensors"))
        if self.graph is not None:
            self.graph.save_vocabulary(folder / "words.parquet")

    @classmethod
    def load(cls, blueprint: Blueprint, folder: Path) -> Self:
        classifier = cls(blueprint)
        encoder = Encoder(*load_saved(folder / "encoder"), blueprint.recipe.encoder)
        classifier.text = TextBranch(encoder, blueprint)
        if classifier.head_name in TOKEN_HEADS:
            classifier.token_head = classifier._new_token_head()
        elif classifier.head_name in GRAPH_HEADS:
            vocabulary = load_vocabulary(folder / "words.parquet")
            classifier.graph = GraphBranch(classifier._new_graph_head(), vocabulary, encoder.width, blueprint)
        load_model(classifier._heads().to(encoder.device.name).eval(), folder / "heads.safetensors")
        return classifier

    def without_graph(self) -> Self:
        """The text branch, as a classifier that shares this one's weights."""
        branch = copy(self)
        branch.blueprint, branch.graph = text_branch(self.blueprint), None
        return branch

    def _lessons(self, data: TrainingData, progress: Progress) -> pd.DataFrame:
        """What the encoder is fine-tuned on."""
        return data.train

    def _pretrained(self, progress: Progress) -> TextBranch:
        assert self.blueprint.backbone is not None
        progress.report(Stage.LOADING, 0)
        recipe = self.blueprint.recipe
        torch.manual_seed(self.blueprint.seed)
        encoder = Encoder(*load_backbone(self.blueprint.backbone, recipe), recipe.encoder)
        progress.report(Stage.LOADING, 1)
        return TextBranch(encoder, self.blueprint)

    def _text_stage(self, data: TrainingData, progress: Progress) -> tuple[TextBranch, StateCache]:
        """The finished text branch and its states, from `data.shared` if an earlier head left them there."""
        blueprint, recipe = self.blueprint, self.blueprint.recipe
        key = blueprint.text_stage()
        if data.shared is not None and key in data.shared:
            return data.shared[key]
        if data.shared is not None:
            # One encoder at a time is all that a laptop's memory holds.
            data.shared.clear()

        text = self._pretrained(progress)
        if recipe.tuning.epochs:
            text.fine_tune(replace(data, train=self._lessons(data, progress)), progress)
        states = StateCache(
            text.encoder, keep_tokens=self.head_name in TOKEN_HEADS or data.shared is not None
        )
        _finish_linear_head(text, states, data, progress)
        if data.shared is not None:
            data.shared[key] = text, states
        return text, states

    def _fit_jointly(self, data: TrainingData, progress: Progress) -> None:
        self.text = self._pretrained(progress)
        training = GraphTraining(self._new_graph_head(), self.text, data, self.blueprint)
        training.fit_jointly(progress)
        self._states = StateCache(self.text.encoder, keep_tokens=False)
        training.freeze(_pool(self._states, training.posts, progress))
        _finish_linear_head(self.text, self._states, data, progress)
        self.graph = training.branch

    def _fit_token_head(self, data: TrainingData, states: StateCache, progress: Progress) -> None:
        texts, held_out = data.train["text"].tolist(), data.validation["text"].tolist()
        states.read(texts + held_out, partial(progress.report, Stage.READING))
        self.token_head = self._new_token_head()
        objective, schedule = Objective(data.train, self.blueprint), self.blueprint.recipe.head
        task = Task(
            module=self.token_head,
            groups=[{"params": list(self.token_head.parameters()), "lr": schedule.rate}],
            lengths=states.lengths(texts),
            loss=lambda rows: objective.loss(self._token_logits(states, [texts[row] for row in rows]), rows),
            validation=Objective(data.validation, self.blueprint),
            validation_logits=lambda: self._token_logits(states, held_out),
        )
        train(task, schedule, self.blueprint.seed, partial(progress.report, Stage.FITTING))

    def _token_logits(self, states: StateCache, texts: Sequence[str]) -> Tensor:
        """The token head's logits, in batches of like length so that one long post pads no short ones."""
        assert self.token_head is not None
        lengths = np.array(states.lengths(texts))
        order = np.argsort(-lengths, kind="stable")
        logits, start = [], 0
        while start < len(order):
            size = max(1, _HEAD_BATCH_TOKENS // lengths[order[start]])
            logits.append(self.token_head(*states.tokens([texts[i] for i in order[start : start + size]])))
            start += size
        return torch.cat(logits)[np.argsort(order)]

    def _new_token_head(self) -> nn.Module:
        encoder, blueprint = self.text.encoder, self.blueprint
        head = TOKEN_HEADS[str(self.head_name)](encoder.width, len(blueprint.targets), blueprint.recipe.head)
        return head.to(encoder.device.name)

    def _new_graph_head(self) -> GraphHead:
        blueprint = self.blueprint
        return GRAPH_HEADS[str(self.head_name)](
            self.text.encoder.width, len(blueprint.targets), blueprint.recipe
        )

    def _heads(self) -> nn.ModuleDict:
        heads = {"linear": self.text.linear, "tokens": self.token_head, "graph": self.graph}
        return nn.ModuleDict({name: head for name, head in heads.items() if head is not None})


def _finish_linear_head(text: TextBranch, states: StateCache, data: TrainingData, progress: Progress) -> None:
    """Fit the linear head for every target but a label that fine-tuning has taught it.

    A short fine-tuning leaves each factor's output a near copy of the label's, even where the encoder tells
    the factors apart.
    """
    count = len(text.blueprint.targets)
    taught = 1 if text.blueprint.recipe.tuning.epochs else 0
    if taught < count:
        pooled = _pool(states, pd.concat([data.train, data.validation]), progress)
        text.fit_linear(data, pooled[: len(data.train)], pooled[len(data.train) :], range(taught, count))


def _pool(states: StateCache, posts: pd.DataFrame, progress: Progress) -> Tensor:
    texts = posts["text"].tolist()
    states.read(texts, partial(progress.report, Stage.READING))
    return states.pooled(texts)


def _report_chunk(progress: Progress, before: float, share: float, fraction: float) -> None:
    progress.report(Stage.SCORING, before + share * fraction)
