"""The packed layers against the transformers model that holds their weights."""

import pytest
import torch

from msd_core.models.catalogue import MODELS
from msd_core.models.neural import packed
from msd_core.models.neural.backbones import load_backbone
from msd_core.models.neural.device import Device
from msd_core.models.neural.packed import PackedStack
from tests.tiny import tiny_backbone

FP32 = Device("cpu", bf16=False)


@pytest.fixture(params=["bert", "roberta", "electra"])
def model(request, tmp_path):
    model = load_backbone(str(tiny_backbone(tmp_path, request.param)), MODELS["bert"].recipe("tuned"))[1]
    torch.manual_seed(0)
    # Fresh weights are so small, and fresh biases so alike, that a wrong layer would go unseen.
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    return model.eval()


def windows(count):
    random = torch.Generator().manual_seed(count)
    lengths = torch.randint(1, 60, (count,), generator=random).sort(descending=True).values
    return [torch.randint(3, 80, (int(length),), generator=random).tolist() for length in lengths]


def one_by_one(model, batch, top=1):
    outputs = (model(torch.tensor([window]), output_hidden_states=True) for window in batch)
    return [torch.cat(output.hidden_states[-top:]).mean(dim=0) for output in outputs]


def gradients(model, states):
    model.zero_grad()
    sum(window.sin().mean() for window in states).backward()
    return {name: weight.grad for name, weight in model.named_parameters() if weight.grad is not None}


@pytest.mark.parametrize("top", [1, 3])
@torch.no_grad()
def test_states_are_those_of_each_window_alone(model, top, monkeypatch):
    monkeypatch.setattr(packed, "_BLOCK_TOKENS", 2500)
    batch = windows(100)
    states = list(PackedStack(model, FP32).read(batch, top))
    torch.testing.assert_close(states, one_by_one(model, batch, top), atol=1e-4, rtol=0)


@pytest.mark.parametrize("count", [5, 150], ids=["kept", "recomputed"])
def test_gradients_are_those_of_each_window_alone(model, count):
    batch = windows(count)
    found = gradients(model, PackedStack(model, FP32).read(batch, 1))
    torch.testing.assert_close(found, gradients(model, one_by_one(model, batch)), atol=1e-3, rtol=1e-3)


def test_bf16_states_and_gradients_are_close(model):
    batch = windows(10)
    states, expected = (
        list(PackedStack(model, Device("cpu", bf16=True)).read(batch, 1)),
        one_by_one(model, batch),
    )
    torch.testing.assert_close(states, expected, atol=0.15, rtol=0)
    found, exact = (
        torch.cat([g.flatten() for g in gradients(model, side).values()]) for side in (states, expected)
    )
    assert (found - exact).norm() < 0.05 * exact.norm()


@pytest.mark.parametrize("room", [0, 2**20])
@torch.no_grad()
def test_held_states_follow_the_upper_layers_and_are_dropped_afterwards(model, room, monkeypatch):
    monkeypatch.setattr(packed, "_KEPT_BYTES", room)
    stack, batch = PackedStack(model, FP32), windows(8)
    stack.hold_frozen(1)
    list(stack.read(batch[::2], 1))
    model.encoder.layer[1].output.dense.weight *= -1
    torch.testing.assert_close(list(stack.read(batch, 1)), one_by_one(model, batch), atol=0.01, rtol=0)

    stack.hold_frozen(0)
    model.encoder.layer[0].output.dense.weight *= -1
    torch.testing.assert_close(list(stack.read(batch, 1)), one_by_one(model, batch), atol=1e-4, rtol=0)


def test_an_explanation_gets_its_inputs_gradients_and_pays_for_no_weights(model):
    embedded = torch.randn(2, 9, model.config.hidden_size, requires_grad=True)
    found = gradients(model, PackedStack(model, FP32).read_embedded(embedded, 1))
    (expected,) = torch.autograd.grad(
        sum(window.sin().mean() for window in model(inputs_embeds=embedded).last_hidden_state), embedded
    )
    torch.testing.assert_close(embedded.grad, expected)
    assert not any("dense" in name or "query" in name for name in found)
