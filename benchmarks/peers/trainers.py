"""Three ways to fine-tune a backbone. Each is timed from tokenising on, and stops its clock to validate."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import torch
from sklearn.metrics import f1_score
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)

from msd_core.models.interface import Blueprint, TrainingData
from msd_core.models.neural.backbones import load_backbone
from msd_core.models.neural.device import pick_device
from msd_core.models.neural.encoder import Encoder
from msd_core.models.neural.text_branch import TextBranch
from msd_core.models.progress import Progress, Stage
from msd_core.schema import LABEL

_AUTHORS_BATCH = 4


@dataclass(frozen=True)
class Epoch:
    seconds: float  # Since training began.
    f1: float  # On validation, at a threshold of 0.5.


class _Clock:
    def __init__(self, validation: pd.DataFrame, flag: Callable[[list[str]], list[bool]]) -> None:
        self.validation, self.flag = validation, flag
        self.epochs: list[Epoch] = []
        self.started = time.perf_counter()

    @torch.no_grad()
    def end_epoch(self) -> None:
        seconds = time.perf_counter() - self.started
        flags = self.flag(self.validation["text"].tolist())
        self.epochs.append(
            Epoch(seconds, f1_score(self.validation[LABEL].astype(bool), flags, zero_division=0))
        )
        self.started = time.perf_counter() - seconds


def ours(blueprint: Blueprint, train: pd.DataFrame, validation: pd.DataFrame) -> list[Epoch]:
    recipe = blueprint.recipe
    encoder = Encoder(*load_backbone(str(blueprint.backbone), recipe), recipe.encoder)
    branch = TextBranch(encoder, blueprint)
    clock = _Clock(
        validation, lambda texts: (branch(branch.pool(encoder.tokenize(texts)))[:, 0] > 0).tolist()
    )

    class Epochs(Progress):
        def report(self, stage: Stage, fraction: float, loss: float | None = None) -> None:
            if fraction * recipe.tuning.epochs >= len(clock.epochs) + 1:
                clock.end_epoch()

    branch.fine_tune(TrainingData(train, validation[:1], train[:0]), Epochs())
    return clock.epochs


def trainer(blueprint: Blueprint, train: pd.DataFrame, validation: pd.DataFrame) -> list[Epoch]:
    """transformers' Trainer, with length grouping, fused AdamW, and our batch size, epochs and warm-up.

    It gets our precision, our allocator setting, and the plain attention that is the faster on a CPU.
    """
    source, tuning, device = str(blueprint.backbone), blueprint.recipe.tuning, pick_device()
    set_seed(blueprint.seed)
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForSequenceClassification.from_pretrained(
        source, attn_implementation="eager" if device.bf16 else "sdpa"
    )

    def flag(texts: list[str]) -> list[bool]:
        model.eval()
        with device.autocast():
            inputs = (tokenizer(text, truncation=True, return_tensors="pt") for text in texts)
            return [bool(model(**post).logits.argmax()) for post in inputs]

    clock = _Clock(validation, flag)

    class Epochs(TrainerCallback):
        def on_epoch_end(self, *_: Any, **__: Any) -> None:
            clock.end_epoch()

    ids = tokenizer(train["text"].tolist(), truncation=True)["input_ids"]
    rows = [{"input_ids": post, "labels": int(label)} for post, label in zip(ids, train[LABEL], strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            use_cpu=True,
            bf16=device.bf16,
            optim="adamw_torch_fused",
            train_sampling_strategy="group_by_length",
            per_device_train_batch_size=tuning.batch,
            num_train_epochs=tuning.epochs,
            learning_rate=3e-5,
            warmup_steps=tuning.warmup,
            weight_decay=tuning.weight_decay,
            seed=blueprint.seed,
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        peer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer, callbacks=[Epochs()])
        peer.remove_callback(PrinterCallback)
        peer.train()
    return clock.epochs


def authors_rate(source: str, posts: pd.DataFrame) -> float:
    """Posts a second: padded to 512, batch 4, fp32, every weight learning, with dropout.

    Padding makes every step cost the same, so three are timed, after one that sets the optimiser up.
    """
    tokenizer, model = AutoTokenizer.from_pretrained(source), AutoModel.from_pretrained(source).train()
    head = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(model.config.hidden_size, 2))
    optimiser = torch.optim.AdamW([*model.parameters(), *head.parameters()], lr=3e-5)
    ends = []
    for step in range(4):
        batch = posts.iloc[step * _AUTHORS_BATCH :][:_AUTHORS_BATCH]
        inputs = tokenizer(batch["text"].tolist(), padding="max_length", truncation=True, return_tensors="pt")
        logits = head(model(**inputs).last_hidden_state.mean(dim=1))
        torch.nn.functional.cross_entropy(logits, torch.tensor(batch[LABEL].tolist())).backward()
        optimiser.step()
        optimiser.zero_grad()
        ends.append(time.perf_counter())
    return _AUTHORS_BATCH * (len(ends) - 1) / (ends[-1] - ends[0])
