"""The commands that train."""

from typing import TYPE_CHECKING, Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, notify_about, progress_bar, show
from msd_core.cli.scoring import describe
from msd_core.schema import DEFAULT_AGREEMENT

if TYPE_CHECKING:
    from msd_core.store.records import Run
    from msd_core.store.workspace import Workspace

_Name = Annotated[str | None, typer.Option(metavar="RUN", help="The new run's name.")]


def models(as_json: Json = False) -> None:
    """List the models that can be trained."""
    from msd_core.models.catalogue import MODELS

    titles = {name: model.title for name, model in MODELS.items()}
    show(as_json, {"models": titles}, columns(titles.items()))


def train(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="Such as logreg or bert-gcn; see `msd models`.")
    ],
    corpus: flags.Corpus,
    name: _Name = None,
    backbone: flags.Backbone = None,
    recipe: Annotated[str, flags.RECIPE] = "tuned",
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    as_json: Json = False,
) -> None:
    """Train a model on a corpus, and measure it on the test split."""
    workspace = msd_core.open_workspace()
    with progress_bar() as listener:
        run = msd_core.train(
            workspace, msd_core.TrainingRequest(model, corpus, name, backbone, recipe, seed), listener
        )
    _report(workspace, run, as_json)


def distil(
    run: flags.Run,
    name: _Name = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="ID", help="The small model, in place of MiniLM.")
    ] = None,
    agreement: Annotated[
        float, typer.Option(metavar="X", help="The share of validation posts to flag as RUN does.")
    ] = DEFAULT_AGREEMENT,
    recipe: Annotated[str, flags.RECIPE] = "tuned",
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    as_json: Json = False,
) -> None:
    """Make a faster run for bulk scoring: a small model that asks RUN only when unsure."""
    workspace = msd_core.open_workspace()
    with progress_bar() as listener:
        made = msd_core.distil(
            workspace, msd_core.DistillingRequest(run, name, agreement, backbone, recipe, seed), listener
        )
    _report(workspace, made, as_json)


def _report(workspace: "Workspace", run: "Run", as_json: bool) -> None:
    test, facts = msd_core.evaluate(workspace, run), run.facts
    notify_about(run)
    result = {"run": run.name, "seconds": facts.seconds, "collapsed": facts.collapsed, "test": test.as_dict()}
    words = f"Trained '{run.name}' in {facts.seconds:.0f} s."
    if run.passed_on is not None:
        result["passed_on"] = run.passed_on
        words += f" The large model answers for {run.passed_on:.0%} of the validation posts."
    show(as_json, result, f"{words} On the test split:\n{describe(test)}")
