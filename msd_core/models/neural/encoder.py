"""Posts in, token states out, whatever the backbone and however long the post."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from msd_core.models.neural.device import pick_device
from msd_core.models.neural.packed import PackedStack, can_pack, first_position
from msd_core.models.recipe import Encoding

Window = list[int]
Tokens = list[Window]
Span = tuple[int, int]

_PADDING_STEP = 8
# A tokenizer holds over 200 bytes for each token until its call returns.
_TEXTS_AT_ONCE = 1024


@dataclass(frozen=True)
class Encoded:
    pooled: Tensor  # Posts × width.
    states: list[Tensor]  # For each post, tokens × width; empty unless asked for.


class Encoder(nn.Module):
    def __init__(self, tokenizer: Any, model: Any, settings: Encoding) -> None:
        super().__init__()
        self.tokenizer, self.model, self.settings = tokenizer, model, settings
        self.device = pick_device()
        if model.config.model_type.startswith("deberta"):
            # Its attention masks with the lowest fp32 number, which bf16 cannot hold.
            self.device = replace(self.device, bf16=False)
        self.width: int = model.config.hidden_size
        positions = getattr(model.config, "max_position_embeddings", 0)
        room = positions - first_position(model) if positions > 0 else settings.window
        self.window: int = min(settings.window, room)
        self.packed = PackedStack(model, self.device) if can_pack(model, self.device) else None
        self._causal = any(getattr(module, "is_causal", False) is True for module in self.stack.modules())
        self._prefix, self._suffix = self._boundary_tokens()
        if self.device.name == "cpu" and self.device.bf16 and self.layers:
            # On a CPU the fused kernel's bf16 backward pass is five times slower than plain products.
            model.set_attn_implementation("eager")
        self.to(self.device.name).eval()

    @property
    def stack(self) -> Any:
        """The part of the model that reads."""
        skip_decoder = self.model.config.is_encoder_decoder and not self.settings.decoder
        return self.model.get_encoder() if skip_decoder else self.model

    @property
    def layers(self) -> list[nn.Module]:
        """The transformer blocks, bottom first."""
        depth = self.model.config.num_hidden_layers
        lists = (module for module in self.stack.modules() if isinstance(module, nn.ModuleList))
        return next((list(blocks) for blocks in lists if len(blocks) == depth), [])

    def tokenize(self, texts: Sequence[str], window: int | None = None) -> list[Tokens]:
        """Each text as windows of near-equal length that together hold all of it."""
        unknown = self.tokenizer.unk_token_id or 0
        return [
            [self._prefix + part + self._suffix for part in self._divide(ids or [unknown], window)]
            for ids in self._ids(texts)
        ]

    def locate(self, text: str, window: int | None = None) -> list[list[Span]]:
        """Where in `text` each token that `tokenize` gives comes from. A boundary token's span is empty."""
        found = self.tokenizer(text, add_special_tokens=False, verbose=False, return_offsets_mapping=True)
        before, after = [(0, 0)] * len(self._prefix), [(len(text), len(text))] * len(self._suffix)
        return [before + part + after for part in self._divide(found["offset_mapping"] or [(0, 0)], window)]

    def read_embedded(self, embedded: Tensor) -> tuple[Tensor, Tensor]:
        """The pooled and token states of unpadded windows, from their tokens' embeddings and not ids."""
        inputs = {"inputs_embeds": embedded}
        if self.model.config.is_encoder_decoder and self.settings.decoder:
            first = torch.full_like(embedded[:, :1, 0], self.model.config.decoder_start_token_id).long()
            start = self.model.get_input_embeddings()(first)
            inputs["decoder_inputs_embeds"] = torch.cat([start, embedded[:, :-1]], dim=1)
        mask = torch.ones_like(embedded[..., 0], dtype=torch.long)
        if self.packed:
            hidden = self.packed.read_embedded(embedded, self.settings.pooled_layers)
        else:
            with self.device.autocast():
                hidden = self._states(mask, **inputs)
        return self._pool(hidden), hidden

    def forward(self, posts: Sequence[Tokens], keep_states: bool = False) -> Encoded:
        windows = [window for post in posts for window in post]
        order = sorted(range(len(windows)), key=lambda i: -len(windows[i]))
        longest_first = [windows[i] for i in order]
        # Only the transformers model has dropout.
        if self.packed and not self.training:
            read = self.packed.read(longest_first, self.settings.pooled_layers)
        else:
            read = self._read_padded(longest_first)
        pooled: list[Any] = [None] * len(windows)
        states: list[Any] = [None] * len(windows)
        for i, hidden in zip(order, read, strict=True):
            pooled[i], states[i] = self._pool(hidden), hidden if keep_states else None

        ends = np.cumsum([len(post) for post in posts])
        spans = [slice(end - len(post), end) for post, end in zip(posts, ends, strict=True)]
        return Encoded(
            torch.stack([torch.stack(pooled[span]).mean(dim=0) for span in spans]),
            [torch.cat(states[span]) for span in spans] if keep_states else [],
        )

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _ids(self, texts: Sequence[str]) -> Iterator[list[int]]:
        # Every use of a token shares one int, which would otherwise take four times its place in the list.
        shared: dict[int, int] = {}
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = list(texts[start : start + _TEXTS_AT_ONCE])
            for ids in self.tokenizer(part, add_special_tokens=False, verbose=False)["input_ids"]:
                yield list(map(shared.setdefault, ids, ids))

    def _divide(self, tokens: list[Any], window: int | None) -> list[list[Any]]:
        boundary = len(self._prefix) + len(self._suffix)
        tokens = tokens[: self.window - boundary] if self.settings.long_posts == "cut" else tokens
        room = (window or self.window) - boundary
        size = math.ceil(len(tokens) / math.ceil(len(tokens) / room))
        return [tokens[i : i + size] for i in range(0, len(tokens), size)]

    def _boundary_tokens(self) -> tuple[Window, Window]:
        sample = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = sample["input_ids"], sample["special_tokens_mask"]
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    def _read_padded(self, windows: list[Window]) -> Iterator[Tensor]:
        """The token states of each of `windows`, which are sorted longest first."""
        lengths = np.array([len(window) for window in windows])
        recompute = torch.is_grad_enabled() and lengths.sum() > self.device.kept_tokens
        for members, length in self._passes(lengths):
            ids, mask = self._pad([windows[i] for i in members], length)
            with self.device.autocast():
                hidden = (
                    checkpoint(self._read, ids, mask, use_reentrant=False)
                    if recompute
                    else self._read(ids, mask)
                )
            yield from (states[: lengths[i]] for i, states in zip(members, hidden, strict=True))

    def _passes(self, lengths: Any) -> Iterator[tuple[Any, int]]:
        """Groups of windows of like length, so that little is spent on padding, and the length to pad to."""
        scoring = not torch.is_grad_enabled()
        if scoring:
            # Padding changes the order of attention's sums, and in bf16 that can move a probability by 0.03.
            # So a window's padding follows from its own length alone, whatever it is scored with.
            lengths = np.minimum(lengths + -lengths % _PADDING_STEP, self.window)
        order = np.argsort(-lengths, kind="stable")
        while len(order):
            longest = lengths[order[0]]
            shortest = longest if scoring else min(0.7 * longest, longest - 16)
            alike = np.count_nonzero(lengths[order] >= shortest)
            size = math.ceil(alike / math.ceil(alike * longest / self.device.pass_tokens))
            yield order[:size], int(longest)
            order = order[size:]

    def _pad(self, windows: list[Window], length: int) -> tuple[Tensor, Tensor]:
        ids = np.full((len(windows), length), self.tokenizer.pad_token_id or 0)
        mask = np.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window)] = window
            mask[row, : len(window)] = 1
        return torch.from_numpy(ids).to(self.device.name), torch.from_numpy(mask).to(self.device.name)

    def _read(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self._states(mask, input_ids=ids)

    def _states(self, mask: Tensor, **inputs: Tensor) -> Tensor:
        layers = self.settings.pooled_layers
        options = {"use_cache": False} if self._causal else {}
        output = self.stack(**inputs, attention_mask=mask, output_hidden_states=layers > 1, **options)
        if layers == 1:
            return output.last_hidden_state.float()
        hidden = output.get("hidden_states") or output.decoder_hidden_states
        return torch.stack([layer.float() for layer in hidden[-layers:]]).mean(dim=0)

    def _pool(self, hidden: Tensor) -> Tensor:
        """One state for each window of unpadded tokens × width states."""
        if self.settings.pooling == "mean":
            return hidden.mean(dim=-2)
        # In a causal model, only the last token has seen the whole window.
        return hidden[..., -1 if self._causal else 0, :].clone()
