"""A run's own weights, behind the transformers pipeline and behind ONNX Runtime."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

from msd_core.store.records import Run

Scorer = Callable[[list[str]], NDArray[np.float64]]


class _MeanHead(nn.Module):
    """The run's linear head for the label, on the mean of a post's tokens."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        heads = load_file(run.folder / "heads.safetensors")
        self.weight, self.bias = (nn.Parameter(heads[f"linear.{name}"][:1]) for name in ("weight", "bias"))

    def forward(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        mask = torch.ones_like(states[..., :1]) if mask is None else mask[..., None].to(states.dtype)
        return nn.functional.linear((states * mask).sum(dim=1) / mask.sum(dim=1), self.weight, self.bias)


class _Exported(nn.Module):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(run.folder / "encoder", attn_implementation="eager")
        self.head = _MeanHead(run)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return self.head(states, attention_mask).sigmoid()[:, 0]


def default_pipeline(run: Run) -> Scorer:
    """One post at a time in fp32, which also makes it the reference for the labels."""
    folder = run.folder / "encoder"
    model: Any = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=1)
    model.classifier = _MeanHead(run)
    classify = pipeline("text-classification", model, tokenizer=AutoTokenizer.from_pretrained(folder))
    return lambda texts: np.array([answer["score"] for answer in classify(texts, truncation=True)])


def export_int8(run: Run, folder: Path) -> Path:
    """Exported, fused by ONNX Runtime's transformer optimiser, and quantised. None of that is timed."""
    plain, fused, small = (folder / f"{run.folder.name}-{name}.onnx" for name in ("plain", "fused", "int8"))
    if small.exists():
        return small
    model, ids = _Exported(run).eval(), torch.full((2, 16), 5)
    names = ["input_ids", "attention_mask"]
    axes = {name: {0: "posts", 1: "tokens"} for name in names}
    inputs = (ids, torch.ones_like(ids))
    torch.onnx.export(model, inputs, plain, input_names=names, dynamic_axes=axes, dynamo=False)
    config = model.encoder.config
    optimised = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size)
    optimised.save_model_to_file(str(fused))
    assert optimised.get_fused_operator_statistics()["Attention"] == config.num_hidden_layers
    options = {"DefaultTensorType": 1}
    quantize_dynamic(fused, small, per_channel=True, weight_type=QuantType.QInt8, extra_options=options)
    plain.unlink()
    fused.unlink()
    return small


def onnx_runtime(run: Run, file: Path, batch: int) -> Scorer:
    """Posts sorted by length, in batches."""
    tokenizer = AutoTokenizer.from_pretrained(run.folder / "encoder")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def score(texts: list[str]) -> NDArray[np.float64]:
        ids = tokenizer(texts, truncation=True)["input_ids"]
        order, scores = np.argsort([len(post) for post in ids]), np.empty(len(texts))
        for start in range(0, len(order), batch):
            members = order[start : start + batch]
            inputs = tokenizer.pad({"input_ids": [ids[i] for i in members]}, return_tensors="np")
            scores[members] = session.run(None, dict(inputs))[0]
        return scores

    return score
