"""Dense layers on a CPU, through its fastest matrix kernels.

torch sends fp32 products to MKL, which on AMD processors runs at half the speed of oneDNN, its other library.
"""

from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor, nn

_USUAL_ROWS = 1024


class Dense:
    """One or more linear layers that share an input, as one product in `dtype`, with or without GELU."""

    def __init__(self, dtype: torch.dtype, *layers: nn.Linear, gelu: bool = False) -> None:
        self.weight = _joined([layer.weight.to(dtype) for layer in layers])
        self.bias = None if layers[0].bias is None else _joined([layer.bias.to(dtype) for layer in layers])
        self.gelu = gelu

    def __call__(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self.weight.dtype)
        onednn = inputs.is_cpu and _has_onednn(inputs.dtype)
        if onednn and not (inputs.requires_grad or self.weight.requires_grad):
            return _onednn(inputs, self._blocked, self.bias, self.gelu)
        outputs = (_Linear.apply if onednn else nn.functional.linear)(inputs, self.weight, self.bias)
        return nn.functional.gelu(outputs) if self.gelu else outputs

    @cached_property
    def _blocked(self) -> Tensor:
        """The weight in oneDNN's own layout, into which it would otherwise be copied at every call."""
        return torch.ops.mkldnn._reorder_linear_weight(self.weight, _USUAL_ROWS)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs, weight)
        return _onednn(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), (gradient,) = context.saved_tensors, gradients
        for_inputs, for_weight, for_bias = context.needs_input_grad
        # torch's own bf16 product is oneDNN's already, and reads a transposed matrix without copying it.
        linear = _onednn if gradient.dtype == torch.float32 else nn.functional.linear
        return (
            linear(gradient, weight.T) if for_inputs else None,
            linear(gradient.T, inputs.T) if for_weight else None,
            gradient.sum(dim=0) if for_bias else None,
        )


def _onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None = None, gelu: bool = False) -> Tensor:
    activation, approximation = ("gelu", "none") if gelu else ("none", "")
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, activation, [], approximation)


@cache
def _has_onednn(dtype: torch.dtype) -> bool:
    needed = {torch.float32: "avx2", torch.bfloat16: "avx512_bf16"}.get(dtype, "")
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get(needed))


def _joined(parts: list[Tensor]) -> Tensor:
    joined = parts[0] if len(parts) == 1 else torch.cat(parts)
    # An fp32 weight comes through as the parameter itself, which always asks for a gradient.
    return joined if torch.is_grad_enabled() else joined.detach()
