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


@dataclass(frozen=True)
class Edges:
    """Some posts' edges to the word nodes."""

    weights: sparse.csr_array  # Posts × words, normalised.
    self_loops: NDArray[np.float64]

    @classmethod
    def of(cls, post_word: sparse.csr_array, vocabulary: Vocabulary) -> "Edges":
        return cls(*vocabulary.normalise(post_word))

    def __getitem__(self, posts: Any) -> "Edges":
        return Edges(self.weights[posts], self.self_loops[posts])

    @cached_property
    def unweighted(self) -> sparse.csr_array:
        return self.weights.sign()


def spread(matrix: Any, values: Tensor) -> Tensor:
    """A constant sparse matrix times a tensor, with a gradient for the tensor."""
    return _Spread.apply(matrix, values)


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Any, values: Tensor) -> Tensor:
        context.matrix = matrix
        return _product(matrix, values)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, _product(context.matrix.T, gradients[0])


def _product(matrix: Any, values: Tensor) -> Tensor:
    rows = matrix.tocsr()

    def tensor(array: Any, dtype: torch.dtype) -> Tensor:
        return torch.as_tensor(array, dtype=dtype, device=values.device)

    # Unlike torch's sparse tensors, embedding_bag is there on every device, and it is fast on a CPU.
    return torch.nn.functional.embedding_bag(
        tensor(rows.indices, torch.int64),
        values.contiguous(),
        tensor(rows.indptr[:-1], torch.int64),
        mode="sum",
        per_sample_weights=tensor(rows.data, values.dtype),
    )
