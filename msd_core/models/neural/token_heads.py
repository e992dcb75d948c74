"""Heads that read a post's token states in order: the paper's sections 3.2 and 3.3, and its BiLSTM."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from msd_core.models.recipe import Head

_FILTER_WIDTHS = (3, 4, 5)


class ConvolutionHead(nn.Module):
    def __init__(self, width: int, targets: int, settings: Head) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(width, settings.hidden, size) for size in _FILTER_WIDTHS)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(len(_FILTER_WIDTHS) * settings.hidden, targets)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        # A filter starts at every token and may run past the end, so a two-word post has features too.
        channels = nn.functional.pad(states, (0, 0, 0, max(_FILTER_WIDTHS) - 1)).transpose(1, 2)
        positions = states.shape[1]
        inside = torch.arange(positions, device=states.device) < lengths[:, None, None]
        features = [(layer(channels)[..., :positions].relu() * inside).amax(dim=2) for layer in self.filters]
        return self.output(self.dropout(torch.cat(features, dim=1)))


class RecurrentHead(nn.Module):
    """A bidirectional GRU or LSTM, read at the end of each direction.

    The directions are separate modules over padded batches, which trains several times faster on a CPU
    than packed sequences do and gives the same states.
    """

    def __init__(self, cell: Callable[..., nn.RNNBase], width: int, targets: int, settings: Head) -> None:
        super().__init__()
        widths = [width] + [2 * settings.hidden] * (settings.layers - 1)
        self.ahead = nn.ModuleList(cell(size, settings.hidden, batch_first=True) for size in widths)
        self.back = nn.ModuleList(cell(size, settings.hidden, batch_first=True) for size in widths)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.hidden, targets)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        rows = torch.arange(len(states), device=states.device)
        mirrored = (lengths[:, None] - 1 - torch.arange(states.shape[1], device=states.device)).clamp(min=0)
        for depth, (ahead, back) in enumerate(zip(self.ahead, self.back, strict=True)):
            inputs = self.dropout(states) if depth else states
            forwards = ahead(inputs)[0]
            backwards = back(inputs[rows[:, None], mirrored])[0][rows[:, None], mirrored]
            states = torch.cat([forwards, backwards], dim=2)
        return self.output(self.dropout(torch.cat([forwards[rows, lengths - 1], backwards[:, 0]], dim=1)))


TOKEN_HEADS: dict[str, Callable[[int, int, Head], nn.Module]] = {
    "cnn": ConvolutionHead,
    "bigru": partial(RecurrentHead, nn.GRU),
    "bilstm": partial(RecurrentHead, nn.LSTM),
}
