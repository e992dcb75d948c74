"""Integrated gradients on a neural run's test posts: speed, accuracy and the deletion check.

    python -m benchmarks.attribution speed RUN [--posts 5]
    python -m benchmarks.attribution accuracy RUN [--posts 8] [--keep FILE]
    python -m benchmarks.attribution deletion RUN [--posts 100] [--keep FILE]

`speed` and `accuracy` take posts of 90 to 110 tokens, and need a BERT-like backbone under the linear head.
With `--keep`, each post's figures go to a file as they come, and a second start goes on from there.
"""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
import torch
import typer
from captum.attr import IntegratedGradients, LayerIntegratedGradients
from scipy.stats import spearmanr

from msd_core.explain.faithfulness import FIFTH
from msd_core.explain.words import NO_WORD
from msd_core.schema import LABEL, TEST
from msd_core.store.corpora import load_posts
from msd_core.store.records import Run
from msd_core.store.runs import load_classifier
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.contents.runs import find_run
from msd_core.workspace.explaining.explanations import (
    baseline_embedding,
    check_deletion,
    explain,
    explain_text,
)
from msd_core.workspace.explaining.subjects import typed_subject

Figures = dict[str, float]

REFERENCE_STEPS = 200


@cache
def plain_branch(run: Run) -> Any:
    """A second copy of the text branch, as transformers would load it: fp32, with fused attention."""
    classifier: Any = load_classifier(run)
    encoder = classifier.text.encoder
    encoder.device = replace(encoder.device, bf16=False)
    encoder.model.set_attn_implementation("sdpa")
    return classifier.text


def token_ids(run: Run, text: str) -> torch.Tensor:
    encoder = plain_branch(run).encoder
    return torch.tensor(encoder.tokenize([text])[0][:1], device=encoder.device.name)


def speed(workspace: Workspace, run: Run, text: str) -> Figures:
    """All that `msd explain` does with a loaded model, against captum with no argument changed."""
    branch, ids = plain_branch(run), token_ids(run, text)
    blank = ids.clone()
    blank[:, 1:-1] = branch.encoder.tokenizer.pad_token_id

    def forward(batch: torch.Tensor) -> torch.Tensor:
        return branch(branch.encoder.model(input_ids=batch).last_hidden_state.mean(dim=1))[:, 0]

    started = time.perf_counter()
    ours = explain_text(workspace, run, text).attribution
    between = time.perf_counter()
    captum = LayerIntegratedGradients(forward, branch.encoder.model.embeddings)
    total = float(captum.attribute(ids, blank).sum())
    ended = time.perf_counter()
    with torch.no_grad():
        change = float(forward(ids) - forward(blank))
    return {
        "tokens": ids.shape[1],
        "steps": ours.steps,
        "seconds": between - started,
        "captum_seconds": ended - between,
        "error": ours.completeness_error or 0.0,
        "captum_error": abs(total / change - 1),
    }


def accuracy(workspace: Workspace, run: Run, text: str) -> Figures:
    """Against captum's Gauss-Legendre rule in fp32, over the embeddings, from the same baseline."""
    explanation, branch = explain_text(workspace, run, text), plain_branch(run)
    ours, words, encoder = explanation.attribution, explanation.words, branch.encoder
    owners = words.owners(encoder.locate(words.prepared)[0])
    own = encoder.model.get_input_embeddings()(token_ids(run, words.prepared)).detach()
    blank = own.clone()
    blank[0, owners != NO_WORD] = baseline_embedding(run, LABEL)

    def forward(embedded: torch.Tensor) -> torch.Tensor:
        return branch(encoder.read_embedded(embedded)[0])[:, 0]

    parts = IntegratedGradients(forward).attribute(
        own, blank, n_steps=REFERENCE_STEPS, internal_batch_size=10
    )
    by_token = parts[0].sum(dim=1).cpu().numpy()
    reference = np.bincount(owners[owners != NO_WORD], by_token[owners != NO_WORD], len(words))
    with torch.no_grad():
        change = float(forward(own) - forward(blank))
    return {
        "steps": ours.steps,
        "rank_correlation": float(spearmanr(ours.scores, reference).statistic),
        "error": ours.completeness_error or 0.0,
        "error_against_fp32": abs(ours.scores.sum() / change - 1),
        "reference_error": abs(reference.sum() / change - 1),
    }


def deletion(workspace: Workspace, run: Run, text: str) -> Figures:
    """How far the probability moves without the top fifth of the words, and without a random fifth."""
    subject = typed_subject(workspace, text)
    explanation = explain(workspace, run, subject)
    check = check_deletion(subject, explanation, shares=(FIFTH,))
    top, random = check.moves() if check else (np.nan, np.nan)
    ours = explanation.attribution
    return {"steps": ours.steps, "error": ours.completeness_error or 0.0, "top": top, "random": random}


PARTS: dict[str, tuple[Callable[[Workspace, Run, str], Figures], int]] = {
    "speed": (speed, 5),
    "accuracy": (accuracy, 8),
    "deletion": (deletion, 100),
}
RATIOS = {"speed": ("captum_seconds", "seconds"), "deletion": ("top", "random")}


def main(
    part: Literal["speed", "accuracy", "deletion"],
    name: Annotated[str, typer.Argument(metavar="RUN", help="A neural run in the workspace.")],
    count: Annotated[int | None, typer.Option("--posts", help="How many posts to take.")] = None,
    split: str = TEST,
    keep: Annotated[Path | None, typer.Option(help="A JSON file of the figures so far.")] = None,
) -> None:
    measure, usual_count = PARTS[part]
    workspace = open_workspace()
    run = find_run(workspace, name)

    posts = load_posts(run.corpus)
    texts = posts.loc[posts["split"] == split, "text"].sample(frac=1, random_state=0)
    if part != "deletion":
        texts = texts[[90 <= token_ids(run, text).shape[1] <= 110 for text in texts]]
    if part == "speed":
        started = time.perf_counter()
        explain_text(workspace, run, "A short post, to load the model and find its baseline.")
        print(
            f"Once for each run: {time.perf_counter() - started:.1f} s. Threads: {torch.get_num_threads()}."
        )

    kept = json.loads(keep.read_text()) if keep and keep.exists() else {}
    chosen = texts.head(count or usual_count).rename(lambda row: f"{part} {run.name} {row}")
    for key, text in chosen.items():
        if key not in kept:
            kept[key] = measure(workspace, run, text)
            print(key, {name: round(float(value), 3) for name, value in kept[key].items()}, flush=True)
            if keep:
                (partial := keep.with_suffix(".partial")).write_text(json.dumps(kept))
                partial.replace(keep)

    table = pd.DataFrame([kept[key] for key in chosen.index])
    print(f"{len(table)} posts\n{table.agg(['median', 'mean', 'min', 'max']).round(3).to_string()}")
    if part in RATIOS:
        over, under = RATIOS[part]
        print(f"Mean {over} / mean {under}: {table[over].mean() / table[under].mean():.2f}")


if __name__ == "__main__":
    typer.run(main)
