"""The commands, in an order in which each has what it needs.

`import` and `train` are timed as they make the workspace, and `serve` with the pages. `demo prepare` works on
the demo alone, and `prompt` is only previewed, since the language model takes nearly all of a run's time.
"""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.sizes.timing import Cost, time_command
from benchmarks.sizes.workspaces import BAYES, CORPUS, GRAPH_RUN, LOGREG

_POST = "'I have told nobody at work, and I am afraid that my family will find out.'"

COMMANDS = {
    "--help": "--help",
    "models": "models",
    "corpora": "corpora",
    "runs list": "runs list",
    "graph": f"graph --corpus {CORPUS}",
    "evaluate": f"evaluate {LOGREG}",
    "evaluate, a graph run": f"evaluate {GRAPH_RUN} --lambda 0.5",
    "predict": f"predict {LOGREG} posts.csv --out out.csv",
    "explain": f"explain {LOGREG} --text {_POST}",
    "explain, a GCN on a toy backbone": f"explain {GRAPH_RUN} --text {_POST}",
    "trend": f"trend {LOGREG} --corpus {CORPUS} --event 2023-06-01",
    "train svm": f"train svm --corpus {CORPUS}",
    "study": f"study --corpus {CORPUS} --models naive-bayes --seeds 2 --out study",
    "prompt --preview": f"prompt --corpus {CORPUS} --model any --base-url http://127.0.0.1/v1 --preview",
    "export posts": f"export posts {CORPUS} --out out.csv",
    "export posts, as XLSX": f"export posts {CORPUS} --out out.xlsx",
    "export predictions": f"export predictions {LOGREG} --out out.csv",
    "export codes": f"export codes {CORPUS} --out out.csv",
    "runs import-answers": f"runs import-answers answers.csv --corpus {CORPUS}",
    "runs export": f"runs export {LOGREG} --out out.msdrun",
    "runs import": "runs import out.msdrun --name sent",
    "runs rename": f"runs rename {BAYES} renamed",
    "runs delete": "runs delete renamed --yes",
    "user add": "user add coder-a --role coder",
    "user change": f"user change coder-a --grant {CORPUS}",
    "user list": "user list",
    "user revoke": "user revoke coder-a",
    "restrict": f"restrict {CORPUS}",
    "log": "log",
    "backup": "backup out.msdbackup",
    "restore": "restore out.msdbackup",
    "withdraw": f"withdraw --corpus {CORPUS} --post post-7 --yes",
    "delete": f"delete {CORPUS} --yes",
}
# These can take hours at the largest size, so each is timed only when it is named.
ON_REQUEST = {
    f"train {model}": f"train {model} --corpus {CORPUS}" for model in ("random-forest", "adaboost", "mlp")
} | {"distil": f"distil {GRAPH_RUN} --backbone ./student"}
_NEEDS = {
    "runs import": "runs export",
    "runs delete": "runs rename",
    "user change": "user add",
    "user revoke": "user add",
    "restore": "backup",
}


def time_commands(home: Path, inputs: Path, names: Sequence[str]) -> Iterator[tuple[str, Cost]]:
    """They change the workspace, and the last one empties it."""
    wanted = {*names, *(_NEEDS[name] for name in names if name in _NEEDS)}
    for name, command in (ON_REQUEST | COMMANDS).items():
        if name in wanted:
            yield name, time_command(home, shlex.split(command), inputs)
