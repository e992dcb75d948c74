"""A command loads only the libraries that its work needs. Each of these takes up to seconds to import."""

import json
import shutil
import subprocess
import sys

from typer.main import get_command

import msd_core
from msd_core.cli.main import app
from msd_core.coding.codebook import STRESS
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import start_round
from tests.team import code

# Each stage runs after those above it, in one process, and must leave its libraries unloaded.
STAGES = {
    "numpy sqlalchemy": ["--help", "--version", "train --help"],
    "scipy.special": [
        "models",
        "corpora",
        "runs list",
        "runs rename gcn graph",
        "evaluate graph --lambda 0.5",
        "export posts toy --out posts.csv",
        "user add coder-a --role coder",
        "user change coder-a --grant toy",
        "user list",
        "user revoke coder-a",
        "restrict toy",
        "log",
    ],
    "sklearn scipy.optimize scipy.stats plotly alembic": [
        "import toy.csv --name other",
        "graph --corpus toy",
        "trend graph --corpus toy --by all",
        "export predictions graph --out predictions.csv",
        "export codes toy --out codes.csv",
        "runs import-answers posts.csv --corpus toy --answer label",
        "backup all.zip",
        "evaluate words --corpus other",
        "predict words toy.csv --out scored.csv",
        "explain words --text afraid",
        "runs export words --out words.msdrun",
        "runs import words.msdrun",
        "runs delete words --yes",
    ],
    "skops": ["train logreg --corpus toy"],
    "torch transformers streamlit": [
        "train adaboost --corpus toy",
        "study --corpus toy --models naive-bayes --seeds 1 --out study",
        "prompt --corpus toy --model any --base-url http://127.0.0.1/v1 --preview",
        "restore all.zip",
        "withdraw --corpus toy --author writer1 --yes",
        "delete toy --yes",
    ],
}
NEURAL_OR_SERVING = {"serve", "demo prepare", "distil"}

_RUN_STAGES = """
import json, sys
from msd_core.cli.main import app
for libraries, commands in json.loads(sys.argv[1]).items():
    for command in commands:
        assert not app(command.split(), standalone_mode=False), command
        loaded = set(libraries.split()) & set(sys.modules)
        assert not loaded, f"msd {command} imports {loaded}"
"""


def test_a_command_imports_only_what_it_needs(msd, toy, tiny, tmp_path, monkeypatch):
    msd("train", "bert-gcn", "--corpus", "toy", "--backbone", tiny, "--recipe", "quick", "--name", "gcn")
    msd("train", "logreg", "--corpus", "toy", "--name", "words")
    workspace = msd_core.open_workspace()
    drawn = draw(workspace, msd_core.find_corpus(workspace, "toy"), Queue.AUDIT, limit=1)
    assert not code(workspace, start_round(workspace, drawn), drawn.rows[0], STRESS)
    # This process has the workspace open, which would hold up the restore.
    monkeypatch.setenv("MSD_HOME", str(shutil.copytree(tmp_path / "home", tmp_path / "copy")))
    done = subprocess.run(
        [sys.executable, "-c", _RUN_STAGES, json.dumps(STAGES)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_every_command_is_in_a_stage():
    staged = [f"{command} " for commands in STAGES.values() for command in commands]
    names = [
        f"{name} {inner}".strip()
        for name, command in get_command(app).commands.items()
        for inner in getattr(command, "commands", [""])
    ]
    assert {name for name in names if not any(c.startswith(f"{name} ") for c in staged)} == NEURAL_OR_SERVING
