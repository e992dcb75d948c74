"""Two-layer GCN and GAT over the post–word graph (equations 1 and 5).

Word nodes start at zero, so in two layers the word–word edges reach a post only through the degrees (GCN)
or the softmax's denominator (GAT). Each head therefore works on the post–word block alone, in two halves:
`word_messages` sends the graph's posts to the words, and `forward` reads the words back into any post,
whether or not it was in the graph.
"""

from abc import ABC, abstractmethod

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu, linear

from msd_core.models.neural.edges import Edges
from msd_core.models.neural.products import Dense
from msd_core.models.recipe import Recipe

_ATTENTION_SLOPE = 0.2
# Keeps exp() finite. A trained score is a few units.
_LARGEST_SCORE = 30.0
_MASK_STARTS = 2**18


class GraphHead(nn.Module, ABC):
    """A subclass's `forward(projected, edges, messages)` gives the posts × targets logits."""

    first: nn.Linear
    first_bias: nn.Parameter
    second: nn.Linear
    second_bias: nn.Parameter

    def __init__(self, width: int, targets: int, recipe: Recipe) -> None:
        super().__init__()
        self.dropout = recipe.head.dropout
        self._masks = torch.empty(0)

    def project(self, features: Tensor) -> Tensor:
        """The first layer's product, in the precision of `features`. Both halves start from it."""
        return Dense(features.dtype, self.first)(features)

    def on_graph(self, features: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        """The logits of the graph's own posts."""
        projected = self.project(features)
        return self(projected, edges, self.word_messages(projected, edges, word_neighbours))

    @abstractmethod
    def word_messages(self, projected: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        """What each word node sends in the second layer: words × targets.

        `projected` and `edges` are those of the graph's own posts.
        `word_neighbours` is each word's number of word–word edges.
        """

    @abstractmethod
    def shares(self, projected: Tensor, edges: Edges, messages: Tensor) -> tuple[Tensor, Tensor]:
        """What `forward` adds to the bias: a row for each stored edge, and one for each post's self-loop."""

    @abstractmethod
    def post_weights(self, edges: Edges) -> sparse.csr_array:
        """How much each post counts in each word's first layer, as far as the edges alone decide it."""

    def _message(self, received: Tensor) -> Tensor:
        """`received` is overwritten."""
        hidden = elu(received.flatten(1).add_(self.first_bias.to(received.dtype)), inplace=True)
        if self.training and self.dropout:
            hidden = hidden * self._mask(hidden)
        weight = self.second.weight
        return linear(hidden, weight.to(hidden.dtype)).to(weight.dtype) / (1 - self.training * self.dropout)

    def _mask(self, hidden: Tensor) -> Tensor:
        """A random stretch of one long draw. To draw afresh would take most of the step."""
        size = hidden.numel()
        if len(self._masks) < size + _MASK_STARTS:
            self._masks = hidden.new_empty(size + _MASK_STARTS).bernoulli_(1 - self.dropout)
        start = int(torch.randint(_MASK_STARTS, ()))
        return self._masks[start : start + size].view_as(hidden)


class GraphConvolution(GraphHead):
    def __init__(self, width: int, targets: int, recipe: Recipe) -> None:
        super().__init__(width, targets, recipe)
        self.first = nn.Linear(width, recipe.head.hidden, bias=False)
        self.first_bias = nn.Parameter(torch.zeros(recipe.head.hidden))
        self.second = nn.Linear(recipe.head.hidden, targets, bias=False)
        self.second_bias = nn.Parameter(torch.zeros(targets))

    def word_messages(self, projected: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        return self._message(edges.weighted.T @ projected)

    def forward(self, projected: Tensor, edges: Edges, messages: Tensor) -> Tensor:
        return edges.weighted @ messages + self._self_loops(projected, edges) + self.second_bias

    def shares(self, projected: Tensor, edges: Edges, messages: Tensor) -> tuple[Tensor, Tensor]:
        weights = projected.new_tensor(edges.weights.data)[:, None]
        return weights * _along(edges, messages), self._self_loops(projected, edges)

    def post_weights(self, edges: Edges) -> sparse.csr_array:
        return edges.weights

    def _self_loops(self, projected: Tensor, edges: Edges) -> Tensor:
        loops = self.second_bias.new_tensor(edges.self_loops)[:, None]
        return loops * self._message(loops.to(projected.dtype) * projected)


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
        self.second = nn.Linear(hidden, targets, bias=False)
        self.second_bias = nn.Parameter(torch.zeros(targets))
        self.second_sender, self.second_receiver = (
            nn.Parameter(0.1 * torch.randn(targets)) for _ in range(2)
        )

    def project(self, features: Tensor) -> Tensor:
        """Attention's exponentials need the weights' precision."""
        return super().project(features).to(self.first.weight.dtype)

    def word_messages(self, projected: Tensor, edges: Edges, word_neighbours: Tensor) -> Tensor:
        projected = projected.unflatten(1, self.shape)
        pull = _pull((projected * self.first_sender).sum(dim=2))
        to_words = edges.unweighted.T
        # The word itself and each word beside it score 0, and so add 1 each to the denominator.
        total = to_words @ pull + (word_neighbours + 1)[:, None]
        received = (to_words @ (pull[..., None] * projected).flatten(1)).unflatten(1, self.shape)
        return self._message(received / total[..., None])

    def forward(self, projected: Tensor, edges: Edges, messages: Tensor) -> Tensor:
        posts, pulled, total = self._attend(projected, edges, messages)
        return (
            pulled.new_zeros(len(total), pulled.shape[1]).index_add(0, posts, pulled) / total
            + self.second_bias
        )

    def shares(self, projected: Tensor, edges: Edges, messages: Tensor) -> tuple[Tensor, Tensor]:
        posts, pulled, total = self._attend(projected, edges, messages)
        terms = pulled / total[posts]
        return terms[len(total) :], terms[: len(total)]

    def post_weights(self, edges: Edges) -> sparse.csr_array:
        return edges.unweighted.matrix

    def _attend(self, projected: Tensor, edges: Edges, messages: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For the self-loops and then the edges, their posts and weighted messages; and each post's total."""
        counts = np.diff(edges.weights.indptr)
        projected = projected.unflatten(1, self.shape)
        receiving = (projected * self.first_receiver).sum(dim=2)
        from_self = _pull((projected * self.first_sender).sum(dim=2) + receiving)
        from_words = projected.new_tensor(counts)[:, None] * _pull(receiving)
        own = self._message((from_self / (from_self + from_words))[..., None] * projected)

        # The second layer attends over the post itself, then each of its words.
        numbers = np.arange(len(counts))
        posts = torch.as_tensor(np.concatenate([numbers, np.repeat(numbers, counts)]), device=own.device)
        sent = torch.cat([own, _along(edges, messages)])
        pull = _pull(sent @ self.second_sender + (own @ self.second_receiver)[posts])[:, None]
        return posts, pull * sent, own.new_zeros(len(own), 1).index_add(0, posts, pull)


def _along(edges: Edges, messages: Tensor) -> Tensor:
    """The message that each stored edge carries."""
    return messages[torch.as_tensor(edges.weights.indices, device=messages.device)]


def _pull(score: Tensor) -> Tensor:
    """An edge's attention weight before the softmax's division."""
    return leaky_relu(score, _ATTENTION_SLOPE).clamp(-_LARGEST_SCORE, _LARGEST_SCORE).exp()


GRAPH_HEADS: dict[str, type[GraphHead]] = {"gcn": GraphConvolution, "gat": GraphAttention}
