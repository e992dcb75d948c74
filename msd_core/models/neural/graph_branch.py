"""The graph branch: a graph head, and the frozen word nodes through which it scores any post."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from msd_core.errors import UserError
from msd_core.graph.building import Vocabulary, build_graph
from msd_core.graph.links import post_links
from msd_core.models.interface import Blueprint, TrainingData
from msd_core.models.neural.edges import Edges
from msd_core.models.neural.graph_heads import GraphHead
from msd_core.models.neural.loop import Objective, Rows, Task, train
from msd_core.models.neural.text_branch import TextBranch
from msd_core.models.progress import Progress, Stage


class GraphBranch(nn.Module):
    messages: Tensor
    centre: Tensor
    scale: Tensor

    def __init__(self, head: GraphHead, vocabulary: Vocabulary, width: int, blueprint: Blueprint) -> None:
        super().__init__()
        self.head, self.vocabulary, self.blueprint = head, vocabulary, blueprint
        self.register_buffer("messages", torch.zeros(len(vocabulary.words), len(blueprint.targets)))
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def forward(self, pooled: Tensor, posts: pd.DataFrame) -> Tensor:
        """The logits of any posts. Each depends on the frozen word nodes, and on no other post."""
        return self.head(self.head.project(self.features(pooled)), self.attach(posts), self.messages)

    def features(self, pooled: Tensor) -> Tensor:
        return (pooled - self.centre) / self.scale

    def attach(self, posts: pd.DataFrame) -> Edges:
        links = post_links(posts, self.blueprint.recipe.graph.links)
        return Edges.of(self.vocabulary.attach(posts["text"].tolist(), links), self.vocabulary)

    def shares(self, pooled: Tensor, post: pd.DataFrame) -> tuple[pd.Index, Tensor, Tensor, Tensor]:
        """One post's words, and the terms of its logits: words × targets, its self-loop, and the bias."""
        edges = self.attach(post)
        words, self_loops = self.head.shares(self.head.project(self.features(pooled)), edges, self.messages)
        return self.vocabulary.words[edges.weights.indices], words, self_loops[0], self.head.second_bias

    def save_vocabulary(self, path: Path) -> None:
        pd.DataFrame(asdict(self.vocabulary)).to_parquet(path)


def load_vocabulary(path: Path) -> Vocabulary:
    table = pd.read_parquet(path)
    return Vocabulary(
        pd.Index(table["words"], dtype=object), table["idf"].to_numpy(), table["degrees"].to_numpy()
    )


class GraphTraining:
    """Trains a graph branch on the graph of the training posts, or of all posts if it is transductive."""

    def __init__(self, head: GraphHead, text: TextBranch, data: TrainingData, blueprint: Blueprint) -> None:
        self.text, self.data, self.blueprint = text, data, blueprint
        self.settings = blueprint.recipe.graph
        # The training posts come first, so a training row has the same number in the graph.
        parts = [data.train, data.validation, data.others] if self.settings.transductive else [data.train]
        self.posts = pd.concat(parts, ignore_index=True)
        graph = build_graph(
            self.posts["text"].tolist(),
            post_links(self.posts, self.settings.links),
            window=self.settings.window,
            min_posts=self.settings.min_posts,
        )
        if not graph.post_word.nnz:
            raise UserError(
                "The training posts share no words, so their graph has no edges. Label more posts."
            )
        device = text.encoder.device.name
        self.branch = GraphBranch(head, graph.vocabulary, text.encoder.width, blueprint).to(device)
        self.edges = Edges.of(graph.post_word, graph.vocabulary)
        self.word_neighbours = torch.tensor(np.diff(graph.word_word.indptr), device=device)
        self.objective = Objective(data.train, blueprint)
        self.validation = Objective(data.validation, blueprint)
        self.validation_edges = self.branch.attach(data.validation)

    def fit_alone(self, pooled: Tensor, validation_pooled: Tensor, progress: Progress) -> None:
        """Fit the head on a finished encoder's states: `pooled` has a row for each of `self.posts`."""
        # Encoders' states share a large common part, which the sum over a word's posts would only magnify.
        self.branch.centre, self.branch.scale = pooled.mean(dim=0), pooled.std(dim=0) + 1e-6
        schedule, device = self.blueprint.recipe.head, self.text.encoder.device
        features = self.branch.features(pooled).to(device.dtype)
        task = Task(
            module=self.branch,
            groups=[{"params": list(self.branch.parameters()), "lr": schedule.rate}],
            lengths=[0] * len(self.data.train),
            loss=partial(self._loss, pooled, features),
            validation=self.validation,
            validation_logits=lambda: self._validation_logits(features, validation_pooled),
        )
        train(task, schedule, self.blueprint.seed, partial(progress.report, Stage.FITTING))
        self.text.zero_grad()
        self.freeze(pooled)

    def fit_jointly(self, progress: Progress) -> None:
        """Train encoder and graph on one loss. Call `freeze` afterwards, with the finished encoder's states.

        Posts outside the batch take their states from a store that is refreshed after each epoch.
        """
        recipe = self.blueprint.recipe
        posts = self.text.encoder.tokenize(self.posts["text"].tolist())
        held_out = self.text.encoder.tokenize(self.data.validation["text"].tolist())
        with torch.no_grad():
            store = self.text.pool(posts)

        def loss(rows: Rows) -> Tensor:
            fresh = self.text.pool([posts[row] for row in rows])
            store[rows] = fresh.detach()
            pooled = store.index_put((torch.as_tensor(rows, device=store.device),), fresh)
            return self._loss(pooled, self.branch.features(pooled), rows)

        def refresh() -> None:
            store.copy_(self.text.pool(posts))

        task = Task(
            module=nn.ModuleList([self.text, self.branch]),
            groups=[
                *self.text.parameter_groups(),
                {"params": list(self.branch.parameters()), "lr": recipe.head.rate},
            ],
            lengths=[sum(map(len, post)) for post in posts[: len(self.data.train)]],
            loss=loss,
            validation=self.validation,
            validation_logits=lambda: self._validation_logits(
                self.branch.features(store), self.text.pool(held_out)
            ),
            after_epoch=refresh,
        )
        with self.text.learning():
            train(task, recipe.tuning, self.blueprint.seed, partial(progress.report, Stage.TUNING))

    @torch.no_grad()
    def freeze(self, pooled: Tensor) -> None:
        self.branch.messages = self._messages(self.branch.features(pooled))

    def _loss(self, pooled: Tensor, features: Tensor, rows: Rows) -> Tensor:
        graph = self.branch.head.on_graph(features, self.edges, self.word_neighbours)
        return self.objective.loss(self._mixed_logits(graph, pooled)[rows], rows)

    def _validation_logits(self, features: Tensor, validation_pooled: Tensor) -> Tensor:
        head = self.branch.head
        projected = head.project(self.branch.features(validation_pooled))
        return self._mixed_logits(
            head(projected, self.validation_edges, self._messages(features)), validation_pooled
        )

    def _messages(self, features: Tensor) -> Tensor:
        head = self.branch.head
        return head.word_messages(head.project(features), self.edges, self.word_neighbours)

    def _mixed_logits(self, graph: Tensor, pooled: Tensor) -> Tensor:
        """The logit of equation 6's mixed probability, worked in logs so that it stays finite."""
        share = self.settings.train_lambda
        if share == 1:
            return graph
        logits = torch.stack([graph, self.text(pooled)])
        shares = logits.new_tensor([share, 1 - share]).log()[:, None, None]
        return (shares + logsigmoid(logits)).logsumexp(dim=0) - (shares + logsigmoid(-logits)).logsumexp(
            dim=0
        )
