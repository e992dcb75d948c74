"""`msd study`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, notify, progress_bar, show
from msd_core.errors import UserError


def study(
    corpus: flags.Corpus,
    models: Annotated[
        str, typer.Option(metavar="A,B", help="Models, or `paper`. MODEL+links adds thread and author nodes.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables and the report.")],
    seeds: Annotated[int, typer.Option(metavar="N", help="How many seeds.")] = 5,
    recipe: Annotated[str | None, flags.RECIPE] = None,
    backbone: flags.Backbone = None,
    ablations: Annotated[
        bool | None, typer.Option(help="Retrain each GCN at several λ, and take each CNN model apart.")
    ] = None,
    lambdas: Annotated[
        str | None, typer.Option(metavar="X,Y", help="The λ values; implies --ablations.")
    ] = None,
    keep_runs: Annotated[
        bool, typer.Option("--keep-runs", help="Keep each model's first seed as a run.")
    ] = False,
    scheduler: flags.Scheduler = None,
    as_json: Json = False,
) -> None:
    """Train models × seeds on one split, and write the tables. Run it again to resume."""
    from msd_core.workspace.studies.reporting import prepare_folder, study_results, write_report
    from msd_core.workspace.studies.running import StudyRequest, estimate_study, plan_study, run_study

    values = None if lambdas is None else _numbers(lambdas)
    request = StudyRequest(corpus, models.split(","), seeds, recipe, backbone, ablations, values, keep_runs)
    workspace = msd_core.open_workspace()
    cells, seconds = estimate_study(workspace, request)
    prepare_folder(out)
    planned = plan_study(workspace, request)
    if seconds > 60 and not scheduler:
        notify(
            f"{cells} cells to train, in about {seconds / 60:.0f} min. Each is kept as it finishes: "
            "you can stop with Ctrl-C, and give the same command to resume."
        )
    with progress_bar() as listener:
        tally = run_study(workspace, planned, listener, scheduler)
    for failure in tally.failures:
        notify(failure)

    results = study_results(workspace, planned)
    if not results.outcomes:
        raise UserError("No model could be trained, so there is no report.")
    write_report(workspace, planned, results, out)
    for name in results.collapsed:
        notify(f"Warning: {name} collapsed to one class in at least one seed.")
    finished = f"{len(results.outcomes)} of {tally.cells} cells are finished, {tally.reused} of them reused."
    words = f"{finished} See {out / 'report.html'}."
    show(as_json, asdict(tally) | {"collapsed": results.collapsed, "out": str(out)}, words)
    if tally.failed:
        raise typer.Exit(1)


def _numbers(listed: str) -> list[float]:
    try:
        return [float(value) for value in listed.split(",")]
    except ValueError:
        raise UserError("--lambdas takes numbers with commas between them, such as 0,0.2,1.") from None
