"""Posts per second in fine-tuning: our default recipe beside the authors' settings, in one run."""

import time
from collections.abc import Iterator
from typing import Annotated

import pandas as pd
import torch
import typer
from transformers import AutoModel, AutoTokenizer

import msd_core
from msd_core.models.fitting import draw_blueprint
from msd_core.models.interface import Blueprint, TrainingData
from msd_core.models.neural.backbones import load_backbone
from msd_core.models.neural.device import pick_device
from msd_core.models.neural.encoder import Encoder
from msd_core.models.neural.text_branch import TextBranch
from msd_core.models.progress import Progress
from msd_core.schema import LABEL, TRAIN
from msd_core.workspace.contents.corpora import load_posts

_AUTHORS_BATCH = 4


def authors_steps(source: str, posts: pd.DataFrame) -> Iterator[None]:
    """Padded to 512, batch 4, fp32, every weight learning, with dropout."""
    tokenizer, model = AutoTokenizer.from_pretrained(source), AutoModel.from_pretrained(source).train()
    head = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(model.config.hidden_size, 2))
    optimiser = torch.optim.AdamW([*model.parameters(), *head.parameters()], lr=3e-5)
    for start in range(0, len(posts), _AUTHORS_BATCH):
        batch = posts.iloc[start : start + _AUTHORS_BATCH]
        inputs = tokenizer(batch["text"].tolist(), padding="max_length", truncation=True, return_tensors="pt")
        logits = head(model(**inputs).last_hidden_state.mean(dim=1))
        torch.nn.functional.cross_entropy(logits, torch.tensor(batch[LABEL].tolist())).backward()
        optimiser.step()
        optimiser.zero_grad()
        yield


def authors_rate(source: str, posts: pd.DataFrame) -> float:
    steps = authors_steps(source, posts)
    next(steps)  # Loading and the first step's set-up are not timed.
    started = time.perf_counter()
    return _AUTHORS_BATCH * sum(1 for _ in steps) / (time.perf_counter() - started)


def our_rate(blueprint: Blueprint, posts: pd.DataFrame, changes: dict[str, dict[str, float]]) -> float:
    """One epoch, with its tokenising and the optimiser's set-up."""
    recipe = blueprint.recipe.changed(changes).changed({"tuning": {"epochs": 1}})
    encoder = Encoder(*load_backbone(str(blueprint.backbone), recipe), recipe.encoder)
    branch = TextBranch(encoder, blueprint.model_copy(update={"recipe": recipe}))
    started = time.perf_counter()
    branch.fine_tune(TrainingData(posts, posts[:1], posts[:0]), Progress())
    return len(posts) / (time.perf_counter() - started)


def main(
    corpus: Annotated[str, typer.Argument(help="A corpus in the workspace.")],
    model: str = "roberta",
    posts: Annotated[int, typer.Option(help="How many training posts to draw.")] = 320,
) -> None:
    everything = load_posts(msd_core.find_corpus(msd_core.open_workspace(), corpus))
    blueprint = draw_blueprint(model, None, "tuned", 0, everything)
    sample = everything[everything["split"] == TRAIN].sample(posts, random_state=0)
    # Padding makes every one of the authors' steps cost the same, so a few of them are enough.
    baseline = authors_rate(str(blueprint.backbone), sample[: 4 * _AUTHORS_BATCH])
    rates = {
        "authors' settings": baseline,
        "tuned recipe": our_rate(blueprint, sample, {}),
        "tuned, every layer learning": our_rate(
            blueprint, sample, {"encoder": {"depth": 1}, "tuning": {"frozen": 0}}
        ),
    }
    print(f"{pick_device()}, {torch.get_num_threads()} threads")
    for name, rate in rates.items():
        print(f"{name:30}{rate:7.2f} posts/s{rate / baseline:7.1f}x")


if __name__ == "__main__":
    typer.run(main)
