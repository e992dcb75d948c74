"""A ready workspace of any size: one corpus, three runs, and a round that is partly coded."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import synthetic_posts
from benchmarks.sizes.timing import Cost, time_command
from msd_core.store.rounds import own_rows
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.background.demo import start_demo
from msd_core.workspace.background.starting import cancel_job, dismiss_job, list_jobs
from msd_core.workspace.coding.codebooks import load_codebook
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import close_round, list_rounds, start_round
from msd_core.workspace.coding.saving import Move, submit
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.runs import find_run, list_runs

CORPUS, LOGREG, BAYES, GRAPH_RUN = "posts", "logreg", "bayes", "gcn"

_UNLABELLED_EVERY = 10
_BACKBONE_WORDS = 5000
_RECIPE = 'base = "quick"\n[head]\nhidden = 32\nepochs = 10\nrate = 3e-2\n'
_MAKING = {
    CORPUS: ("import", f"import posts.csv --name {CORPUS}"),
    BAYES: ("train naive-bayes", f"train naive-bayes --corpus {CORPUS} --name {BAYES}"),
    LOGREG: ("train logreg", f"train logreg --corpus {CORPUS} --name {LOGREG}"),
    GRAPH_RUN: (
        "train, a GCN on a toy backbone",
        f"train bert-gcn --corpus {CORPUS} --name {GRAPH_RUN} --backbone ./toy --recipe toy.toml",
    ),
}


def inputs_of(home: Path) -> Path:
    """The folder of the files that the commands read and write."""
    return home.with_name(f"{home.name}-inputs")


def make_ready(home: Path, count: int, seed: int) -> Iterator[tuple[str, Cost]]:
    """Do whatever `home` still lacks, and yield the cost of each command that it takes."""
    inputs = inputs_of(home)
    if not (inputs / "toy.toml").exists():
        _write_inputs(inputs, count, seed)
    workspace = open_workspace(home)
    made = {corpus.name for corpus in list_corpora(workspace)} | {run.name for run in list_runs(workspace)}
    for name, (title, command) in _MAKING.items():
        if name not in made:
            yield title, time_command(home, command.split(), inputs)
    # The dashboard would otherwise train the demo's runs while its pages are being timed.
    start_demo(workspace)
    for job in list_jobs(workspace):
        cancel_job(workspace, job.id)
        dismiss_job(workspace, job.id)
    if not list_rounds(workspace):
        _start_rounds(workspace)


def copy_of(home: Path, destination: Path) -> Path:
    """A workspace to change freely. Stored files are never written to, so links to them will do."""
    shutil.copytree(home, destination, ignore=lambda folder, _: ["files"] if folder == str(home) else [])
    shutil.copytree(home / "files", destination / "files", copy_function=os.link)
    return destination


def _write_inputs(folder: Path, count: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    posts = synthetic_posts(count, seed)
    labels = posts.filter(like="label_").astype("Int8")
    labels[::_UNLABELLED_EVERY] = None
    posts.assign(**labels).to_csv(folder / "posts.csv", index=False)
    answers = posts[["post_id"]].assign(answer=posts["label_minority_stress"].map({1: "yes", 0: "no"}))
    answers.to_csv(folder / "answers.csv", index=False)
    _write_backbone(folder / "toy", " ".join(posts["text"].head(2000)))
    shutil.copytree(folder / "toy", folder / "student", dirs_exist_ok=True)
    (folder / "toy.toml").write_text(_RECIPE)


def _write_backbone(folder: Path, text: str) -> None:
    """One narrow layer with random weights, which reads a token a word."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, set_seed

    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    common = Counter(re.findall(r"\w+", text.lower())).most_common(_BACKBONE_WORDS)
    tokens = [*special.values(), *(word for word, _ in common)]
    tokenizer = Tokenizer(models.WordLevel({token: n for n, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    set_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=32,
    )
    BertModel(config).save_pretrained(folder)


def _start_rounds(workspace: Workspace) -> None:
    """A closed round of coded errors, for the analysis, and an open one with all the other errors."""
    run = find_run(workspace, LOGREG)
    coded = start_round(workspace, draw(workspace, run.corpus, Queue.ERRORS, run, limit=10), name="Coded")
    categories = [category.key for category in load_codebook(workspace, coded.task).categories]
    moves = [
        Move(sender="set-up", sequence=n, round_id=coded.id, row=row, categories=(categories[n % 3],))
        for n, row in enumerate(own_rows(workspace, coded))
    ]
    submit(workspace, moves)
    close_round(workspace, coded)
    start_round(workspace, draw(workspace, run.corpus, Queue.ERRORS, run), name="Open")
