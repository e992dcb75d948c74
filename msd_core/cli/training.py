"""The commands that train."""

from typing import Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, notify_about, progress_bar, show
from msd_core.cli.scoring import describe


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
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The new run's name.")] = None,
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
    test, facts = msd_core.evaluate(workspace, run), run.facts
    notify_about(run)
    result = {"run": run.name, "seconds": facts.seconds, "collapsed": facts.collapsed, "test": test.as_dict()}
    show(
        as_json,
        result,
        f"Trained '{run.name}' in {facts.seconds:.0f} s. On the test split:\n{describe(test)}",
    )
