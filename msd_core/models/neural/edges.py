"""The post–word block of a graph, as tensors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from msd_core.graph.building import Vocabulary


class Constant:
    """A sparse matrix to multiply tensors by, with a gradient for the tensor. It is converted only once."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix.tocsr()
        self._tensors: dict[tuple[torch.device, torch.dtype], tuple[Tensor, Tensor, Tensor]] = {}

    @cached_property
    def T(self) -> "Constant":
        return Constant(self.matrix.T)

    def __matmul__(self, values: Tensor) -> Tensor:
        return _Product.apply(self, values)

    def times(self, values: Tensor) -> Tensor:
        kind, rows = (values.device, values.dtype), self.matrix
        if kind not in self._tensors:
            columns, starts = (
                torch.as_tensor(part, dtype=torch.int64, device=values.device)
                for part in (rows.indices, rows.indptr[:-1])
            )
            self._tensors[kind] = columns, starts, values.new_tensor(rows.data)
        columns, starts, weights = self._tensors[kind]
        # Unlike torch's sparse tensors, embedding_bag is there on every device, and it is fast on a CPU.
        return torch.nn.functional.embedding_bag(
            columns, values.detach().contiguous(), starts, mode="sum", per_sample_weights=weights
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Constant, values: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix.times(values)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.T.times(gradients[0])


@dataclass(frozen=True)
class Edges:
    """Some posts' edges to the word nodes."""

    weights: sparse.csr_array  # Posts × words, normalised.
    self_loops: NDArray[np.float64]

    @classmethod
    def of(cls, post_word: sparse.csr_array, vocabulary: Vocabulary) -> "Edges":
        return cls(*vocabulary.normalise(post_word))

    @cached_property
    def weighted(self) -> Constant:
        return Constant(self.weights)

    @cached_property
    def unweighted(self) -> Constant:
        return Constant(self.weights.sign())
