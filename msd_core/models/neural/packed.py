"""BERT and its kin on a CPU, reading windows laid end to end.

No token is padding, so a window's states do not depend on the lengths of the others. The weights stay those
of the transformers model, which is what is saved.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from msd_core.models.neural.device import Device
from msd_core.models.neural.products import Dense

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "electra")
# The frozen layers' states are kept between epochs up to this size, and past it are worked out again.
_KEPT_BYTES = 2**29
_BLOCK_TOKENS = 16_384


def can_pack(model: Any, device: Device) -> bool:
    config = model.config
    return (
        device.name == "cpu"
        and config.model_type in _ARCHITECTURES
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and not hasattr(model, "embeddings_project")
    )


class PackedStack:
    def __init__(self, model: Any, device: Device) -> None:
        self.model, self.device = model, device
        self.hold_frozen(0)

    def hold_frozen(self, layers: int) -> None:
        """Promise that the embeddings and this many layers stay as they are, until the next call."""
        self._frozen, self._kept_bytes = layers, 0
        self._kept: dict[tuple[int, ...], Tensor] = {}

    def read(self, windows: Sequence[Sequence[int]], top: int) -> Iterator[Tensor]:
        """Each window's tokens × width states, averaged over the `top` layers. Sort them by length first."""
        layers = self.model.encoder.layer
        frozen = self._frozen if self._frozen + top <= len(layers) else 0
        lengths = [len(window) for window in windows]
        for block in _even_parts(lengths, _BLOCK_TOKENS):
            hidden = self._frozen_states(windows[block]) if frozen else self._embed(windows[block])
            yield from self._through(layers[frozen:], hidden, lengths[block], top).split(lengths[block])

    def read_embedded(self, embedded: Tensor, top: int) -> Tensor:
        """The same, from the windows × tokens × width embeddings of windows of one length.

        Only those get gradients: `Dense` would otherwise work out its weights' too, whether or not asked.
        """
        hidden = self.model.embeddings(inputs_embeds=embedded).flatten(0, 1)
        lengths = [embedded.shape[1]] * len(embedded)
        return self._through(self.model.encoder.layer, hidden, lengths, top, learning=False).view_as(embedded)

    def _embed(self, windows: Sequence[Sequence[int]]) -> Tensor:
        embeddings = self.model.embeddings
        ids = torch.tensor(list(chain.from_iterable(windows)))
        positions = torch.from_numpy(np.concatenate([np.arange(len(window)) for window in windows]))
        positions += first_position(self.model)
        types = torch.zeros_like(ids)
        return embeddings(input_ids=ids[None], token_type_ids=types[None], position_ids=positions[None])[0]

    @torch.no_grad()
    def _frozen_states(self, windows: Sequence[Sequence[int]]) -> Tensor:
        keys, fresh = [tuple(window) for window in windows], {}
        if new := [key for key in dict.fromkeys(keys) if key not in self._kept]:
            lengths = [len(key) for key in new]
            states = self._through(self.model.encoder.layer[: self._frozen], self._embed(new), lengths, 1)
            fresh = dict(zip(new, states.half().split(lengths), strict=True))
            if self._kept_bytes < _KEPT_BYTES:
                self._kept |= fresh
                self._kept_bytes += 2 * states.numel()
        return torch.cat([fresh[key] if key in fresh else self._kept[key] for key in keys]).float()

    def _through(
        self, layers: Sequence[Any], hidden: Tensor, lengths: list[int], top: int, learning: bool = True
    ) -> Tensor:
        """Every pass goes through a layer before the next layer, so that its weights are converted once."""
        passes = [lengths[members] for members in _even_parts(lengths, self.device.pass_tokens)]
        parts = hidden.split([sum(members) for members in passes])
        recompute = torch.is_grad_enabled() and len(hidden) > self.device.kept_tokens
        outputs = [parts]
        for modules in layers:
            with torch.set_grad_enabled(learning and torch.is_grad_enabled()):
                layer = _Layer(modules, self.device.dtype)
            parts = tuple(
                checkpoint(layer, part, members, use_reentrant=False) if recompute else layer(part, members)
                for part, members in zip(parts, passes, strict=True)
            )
            outputs = [*outputs, parts][-top:]
        if top == 1:
            return torch.cat(parts)
        return torch.stack([torch.cat(parts) for parts in outputs]).mean(dim=0)


def first_position(model: Any) -> int:
    """RoBERTa and its kin number their positions from just past the padding token."""
    padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else padding + 1


def _even_parts(lengths: list[int], tokens: int) -> list[slice]:
    """Consecutive windows, in parts of near-equal size and about `tokens` at most."""
    ends = np.cumsum(lengths)
    numbers = (ends - 1) * math.ceil(ends[-1] / tokens) // ends[-1]
    starts = np.unique(numbers, return_index=True)[1].tolist()
    return [slice(*bounds) for bounds in pairwise([*starts, len(lengths)])]


class _Layer:
    """Products run in `dtype`. The sum that runs through the layers stays in fp32."""

    def __init__(self, modules: Any, dtype: torch.dtype) -> None:
        attention = modules.attention.self
        self.heads = attention.num_attention_heads
        self.project = Dense(dtype, attention.query, attention.key, attention.value)
        self.mix = Dense(dtype, modules.attention.output.dense)
        self.widen = Dense(dtype, modules.intermediate.dense, gelu=True)
        self.narrow = Dense(dtype, modules.output.dense)
        self.first_norm, self.second_norm = modules.attention.output.LayerNorm, modules.output.LayerNorm

    def __call__(self, hidden: Tensor, lengths: list[int]) -> Tensor:
        hidden = self.first_norm(self.mix(self._attend(self.project(hidden), lengths)).float().add_(hidden))
        return self.second_norm(self.narrow(self.widen(hidden)).float().add_(hidden))

    def _attend(self, projected: Tensor, lengths: list[int]) -> Tensor:
        runs = [(len(list(alike)), length) for length, alike in groupby(lengths)]
        attended = []
        for shape, part in zip(
            runs, projected.split([count * length for count, length in runs]), strict=True
        ):
            query, key, value = (
                each.transpose(1, 2) for each in part.view(*shape, 3, self.heads, -1).unbind(2)
            )
            # On a CPU these plain products beat the fused kernel, by several times in the backward pass.
            mixed = ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(dim=-1) @ value
            attended.append(mixed.transpose(1, 2).reshape(len(part), -1))
        return torch.cat(attended)
