"""Two-layer GCN and GAT over the post–word graph (equations 1 and 5).

Word nodes start at zero, so in two layers the word–word edges reach a post only through the degrees (GCN)
or the softmax's denominator (GAT). Each head therefore works on the post–word block alone, in two halves:
`word_messages` sends the graph's posts to the words, and `forward` reads the words back into any post,
whether or not it was in the graph.
"""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu

from msd_core.models.neural.edges import Edges, spread
from msd_core.models.recipe import Recipe

_ATTENTION_SLOPE = 0.2
# Keeps exp() finite. A trained score is a few units.
_LARGEST_SCORE = 30.0


class GraphHead(nn.Module, ABC):
    """A subclass's `forward(features, edges, messages)` gives the posts × targets logits."""

    @abstractmethod
    def __init__(self, width: int, targets: int, recipe: Recipe) -> None:
        super().__init__()

    @abstractmethod
    def word_messages(self, features: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        """What each word node sends in the second layer: words × targets.

        `features` and `edges` are those of the graph's own posts.
        `word_neighbours` is each word's number of word–word edges.
        """


class GraphConvolution(GraphHead):
    def __init__(self, width: int, targets: int, recipe: Recipe) -> None:
        super().__init__(width, targets, recipe)
        self.first = nn.Linear(width, recipe.head.hidden, bias=False)
        self.first_bias = nn.Parameter(torch.zeros(recipe.head.hidden))
        self.dropout = nn.Dropout(recipe.head.dropout)
        self.second = nn.Linear(recipe.head.hidden, targets, bias=False)
        self.second_bias = nn.Parameter(torch.zeros(targets))

    def word_messages(self, features: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        return self._message(spread(edges.weights.T, self.first(features)))

    def forward(self, features: Tensor, edges: Edges, messages: Tensor) -> Tensor:
        loops = features.new_tensor(edges.self_loops)[:, None]
        own = self._message(loops * self.first(features))
        return spread(edges.weights, messages) + loops * own + self.second_bias

    def _message(self, received: Tensor) -> Tensor:
        return self.second(self.dropout(elu(received + self.first_bias)))


class GraphAttention(GraphHead):
    """Edges are unweighted. The first layer's attention heads are joined, and the second layer has one."""

    def __init__(self, width: int, targets: int, recipe: Recipe) -> None:
        super().__init__(width, targets, recipe)
        heads = recipe.graph.attention_heads
        self.shape = (heads, max(1, recipe.head.hidden // heads))
        hidden = heads * self.shape[1]
        self.first = nn.Linear(width, hidden, bias=False)
        self.first_bias = nn.Parameter(torch.zeros(hidden))
        self.first_sender, self.first_receiver = (
            nn.Parameter(0.1 * torch.randn(self.shape)) for _ in range(2)
        )
        self.dropout = nn.Dropout(recipe.head.dropout)
        self.second = nn.Linear(hidden, targets, bias=False)
        self.second_bias = nn.Parameter(torch.zeros(targets))
        self.second_sender, self.second_receiver = (
            nn.Parameter(0.1 * torch.randn(targets)) for _ in range(2)
        )

    def word_messages(self, features: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        projected = self.first(features).unflatten(1, self.shape)
        pull = _pull((projected * self.first_sender).sum(dim=2))
        to_words = edges.unweighted.T.tocsr()
        # The word itself and each word beside it score 0, and so add 1 each to the denominator.
        total = spread(to_words, pull) + (word_neighbours + 1)[:, None]
        received = spread(to_words, (pull[..., None] * projected).flatten(1)).unflatten(1, self.shape)
        return self._message(received / total[..., None])

    def forward(self, features: Tensor, edges: Edges, messages: Tensor) -> Tensor:
        counts = np.diff(edges.weights.indptr)
        projected = self.first(features).unflatten(1, self.shape)
        receiving = (projected * self.first_receiver).sum(dim=2)
        from_self = _pull((projected * self.first_sender).sum(dim=2) + receiving)
        from_words = features.new_tensor(counts)[:, None] * _pull(receiving)
        own = self._message((from_self / (from_self + from_words))[..., None] * projected)

        # The second layer attends over the post itself, then each of its words.
        numbers = np.arange(len(counts))
        posts = torch.as_tensor(np.concatenate([numbers, np.repeat(numbers, counts)]), device=own.device)
        sent = torch.cat([own, messages[torch.as_tensor(edges.weights.indices, device=own.device)]])
        pull = _pull(sent @ self.second_sender + (own @ self.second_receiver)[posts])[:, None]
        total = own.new_zeros(len(own), 1).index_add(0, posts, pull)
        return torch.zeros_like(own).index_add(0, posts, pull * sent) / total + self.second_bias

    def _message(self, received: Tensor) -> Tensor:
        return self.second(self.dropout(elu(received.flatten(1) + self.first_bias)))


def _pull(score: Tensor) -> Tensor:
    """An edge's attention weight before the softmax's division."""
    return leaky_relu(score, _ATTENTION_SLOPE).clamp(-_LARGEST_SCORE, _LARGEST_SCORE).exp()


GRAPH_HEADS: dict[str, type[GraphHead]] = {"gcn": GraphConvolution, "gat": GraphAttention}
