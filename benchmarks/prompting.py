"""Table 5 with the local models, and the speed of 10-shot scoring beside a plain loop.

    python -m benchmarks.prompting table CORPUS [--prompt stress] [--posts 200]
    python -m benchmarks.prompting speed CORPUS [--prompt stress] [--posts 20]

The corpus is in the workspace at $MSD_HOME. The table's runs are kept there, and reused.
"""

import argparse
import time
from typing import Any

import numpy as np
import pandas as pd

from msd_core.cli.output import columns, figure
from msd_core.evaluation.metrics import Metrics, always_majority, measure
from msd_core.models.progress import Progress
from msd_core.models.prompted.prompt import ENTAILMENT_MODEL, INSTRUCTION_MODEL, NO, YES
from msd_core.models.prompted.templates import QUESTIONS
from msd_core.schema import LABEL
from msd_core.store.records import PromptedFacts, Run
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.prompting.asking import prompt_run
from msd_core.workspace.prompting.orders import PromptRequest, settle_prompt

_ROWS = ((ENTAILMENT_MODEL, 0), (INSTRUCTION_MODEL, 0), (INSTRUCTION_MODEL, 3), (INSTRUCTION_MODEL, 10))
_FIGURES = (
    "weighted_precision",
    "weighted_recall",
    "weighted_f1",
    "accuracy",
    "precision",
    "recall",
    "f1",
    "roc_auc",
)


def table(corpus: str, question: str | None, count: int) -> None:
    workspace = open_workspace()
    rows: list[tuple[str, ...]] = [("model", *_FIGURES, "F1 95%", "accuracy at 0.5", "n", "abstained")]
    for model, shots in _ROWS:
        request = PromptRequest(model, corpus, shots, template=question, limit=count)
        run = _made(workspace, request)
        measured = evaluate(workspace, run)
        posts = load_predictions(workspace, run).query("split == 'test' and status == 'ok'")
        at_its_word = measure(posts[LABEL], posts["raw_probability"] >= 0.5).accuracy
        interval = " to ".join(map(figure, measured.intervals["f1"] or ()))
        counts = str(measured.metrics.n), str(measured.abstained)
        rows.append((run.title, *_figures(measured.metrics), interval, figure(at_its_word), *counts))
    majority = always_majority(settle_prompt(workspace, request).posts()[LABEL])
    rows.append(("Always the commoner label", *_figures(majority), "", "", str(majority.n), ""))
    print(columns(rows))


def speed(corpus: str, question: str | None, count: int) -> None:
    """Both read the same prompts in the same precision. Ours is timed with its one pass over the shots."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from msd_core.models.prompted.local.classifier import PromptedClassifier
    from msd_core.models.prompted.local.instruction import label_tokens

    request = PromptRequest(INSTRUCTION_MODEL, corpus, 10, template=question, limit=count)
    order = settle_prompt(open_workspace(), request)
    posts, shots = order.posts(), order.shots()
    classifier = PromptedClassifier(order.prompt, shots)
    tokenizer = AutoTokenizer.from_pretrained(INSTRUCTION_MODEL, local_files_only=True)
    model = AutoModelForCausalLM.from_pretrained(
        INSTRUCTION_MODEL, dtype=torch.float32, local_files_only=True
    )
    no, yes = (label_tokens(tokenizer, word) for word in (NO, YES))

    @torch.no_grad()
    def plainly(text: str) -> float:
        messages = order.prompt.messages(shots.fixed, text)
        inputs: Any = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        shares = model(**inputs, logits_to_keep=1, use_cache=False).logits[0, -1].double().softmax(0)
        return float(shares[yes].sum() / shares[no + yes].sum())

    plainly("A first pass, which is slower than the rest.")
    started = time.perf_counter()
    plain = np.array([plainly(text) for text in posts["text"]])
    between = time.perf_counter()
    ours = classifier.predict(posts, Progress()).text[:, 0]
    seconds = pd.Series({"plain loop": between - started, "shared prefix": time.perf_counter() - between})

    for name, taken in seconds.items():
        print(f"{name}: {len(posts) / taken:.2f} posts/s")
    same = int(((ours >= 0.5) == (plain >= 0.5)).sum())
    print(
        f"{seconds.iloc[0] / seconds.iloc[1]:.1f} times as fast on {torch.get_num_threads()} threads. "
        f"{same} of {len(posts)} answers are the same, and the probabilities differ by "
        f"{np.abs(ours - plain).max():.1e} at most."
    )


def _made(workspace: Workspace, request: PromptRequest) -> Run:
    order = settle_prompt(workspace, request)
    wanted = order.corpus.version_id, order.prompt, order.split, order.limit
    for run in list_runs(workspace):
        facts = run.facts
        if (
            isinstance(facts, PromptedFacts)
            and (run.corpus.version_id, facts.prompt, facts.split, facts.limit) == wanted
        ):
            return run
    return prompt_run(workspace, request)


def _figures(metrics: Metrics) -> list[str]:
    return [figure(getattr(metrics, name)) for name in _FIGURES]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["table", "speed"])
    parser.add_argument("corpus")
    parser.add_argument("--prompt", choices=list(QUESTIONS))
    parser.add_argument("--posts", type=int)
    arguments = parser.parse_args()
    measuring, usual = (table, 200) if arguments.what == "table" else (speed, 20)
    measuring(arguments.corpus, arguments.prompt, arguments.posts or usual)
