"""A finished encoder's output, computed once for each post and shared by every head and epoch."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from msd_core.models.neural.encoder import Encoder

_POSTS_AT_ONCE = 128
_POSTS_TOKENIZED = 8192


class StateCache:
    """Pooled states stay in memory. Token states, 100 times the size, go to a nameless temporary file."""

    def __init__(self, encoder: Encoder, keep_tokens: bool) -> None:
        self.encoder = encoder
        self._pooled: dict[str, Tensor] = {}
        self._places: dict[str, tuple[int, int]] = {}
        self._file = tempfile.TemporaryFile() if keep_tokens else None  # noqa: SIM115
        if self._file:
            weakref.finalize(self, self._file.close)

    def read(self, texts: Sequence[str], report: Callable[[float], None]) -> None:
        """Pass the texts that are new to the cache through the encoder."""
        new = [text for text in dict.fromkeys(texts) if text not in self._pooled]
        if not new:
            return
        self.encoder.eval()
        # One autocast block around all the passes, so that each weight is cast once.
        with torch.no_grad(), self.encoder.device.autocast():
            for start in range(0, len(new), _POSTS_TOKENIZED):
                part = new[start : start + _POSTS_TOKENIZED]
                for fraction in self._read(part):
                    report((start + fraction * len(part)) / len(new))

    @contextmanager
    def up_to(self, most: int) -> Iterator[None]:
        """All that is read in the block is dropped at its end, if the cache then holds over `most` posts."""
        count, end = len(self._pooled), self._file.seek(0, os.SEEK_END) if self._file else 0
        yield
        if len(self._pooled) > most:
            while len(self._pooled) > count:
                self._places.pop(self._pooled.popitem()[0], None)
            if self._file:
                self._file.truncate(end)

    def _read(self, texts: list[str]) -> Iterator[float]:
        """Yields the share that is done."""
        posts = self.encoder.tokenize(texts)
        lengths = np.array([sum(map(len, post)) for post in posts])
        order, done = np.argsort(-lengths, kind="stable"), 0
        # Made beforehand: small blocks that outlive each pass would keep its memory from being used again.
        pooled = torch.empty(len(texts), self.encoder.width, device=self.encoder.device.name)
        for start in range(0, len(texts), _POSTS_AT_ONCE):
            members = order[start : start + _POSTS_AT_ONCE]
            encoded = self.encoder([posts[i] for i in members], keep_states=self._file is not None)
            pooled[members] = encoded.pooled
            for i, states in zip(members, encoded.states, strict=False):
                self._store(texts[i], states)
            done += lengths[members].sum()
            yield done / lengths.sum()
        self._pooled.update(zip(texts, pooled, strict=True))

    def pooled(self, texts: Sequence[str]) -> Tensor:
        return torch.stack([self._pooled[text] for text in texts])

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [self._places[text][1] for text in texts]

    def tokens(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Posts × tokens × width states, padded with zeros, and each post's number of tokens."""
        assert self._file is not None
        lengths = self.lengths(texts)
        states = np.zeros((len(texts), max(lengths), self.encoder.width), np.float16)
        for row, text in enumerate(texts):
            self._file.seek(self._places[text][0])
            self._file.readinto(states[row, : lengths[row]].data)
        device = self.encoder.device.name
        return torch.from_numpy(states).to(device).float(), torch.tensor(lengths, device=device)

    def _store(self, text: str, states: Tensor) -> None:
        assert self._file is not None
        self._places[text] = (self._file.seek(0, os.SEEK_END), len(states))
        self._file.write(states.half().cpu().numpy().data)
