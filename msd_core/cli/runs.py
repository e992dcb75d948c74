"""The commands about finished runs."""

from typing import Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, figure, notify_about, show


def list_all(as_json: Json = False) -> None:
    """List the runs, newest first."""
    from msd_core.workspace.contents.runs import list_runs

    runs = list_runs(msd_core.open_workspace())
    listed = [
        {"run": run.name, "corpus": run.corpus.name, **run.facts.model_dump(mode="json", by_alias=True)}
        for run in runs
    ]
    rows = [
        (
            run.name,
            run.corpus.name,
            run.title,
            run.blueprint.recipe.name if run.blueprint else "prompted" if run.prompt else "imported",
            figure(facts.test.f1) + " (collapsed)" * facts.collapsed,
        )
        for run in runs
        for facts in [run.facts]
    ]
    show(as_json, {"runs": listed}, columns([("run", "corpus", "model", "recipe", "test F1"), *rows]))


def rename(
    run: flags.Run, name: Annotated[str, typer.Argument(help="Its new name.")], as_json: Json = False
) -> None:
    """Rename a run."""
    from msd_core.workspace.contents.runs import rename_run

    workspace = msd_core.open_workspace()
    rename_run(workspace, msd_core.find_run(workspace, run), name)
    renamed = msd_core.find_run(workspace, name)
    show(as_json, {"run": renamed.name}, f"The run is now '{renamed.name}'.")


def delete(
    run: flags.Run,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a run, with its weights and predictions."""
    from msd_core.workspace.contents.runs import delete_run

    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    if not yes:
        typer.confirm(f"Delete '{found.name}', with its weights and predictions?", abort=True, err=True)
    delete_run(workspace, found)
    show(as_json, {"deleted": found.name}, f"Deleted '{found.name}'.")


def export(
    run: flags.Run,
    out: flags.Out,
    reasons: Annotated[bool, typer.Option("--reasons", help="Add an LLM's answers and reasons.")] = False,
    as_json: Json = False,
) -> None:
    """Write a run's predictions for its own corpus."""
    from msd_core.workspace.contents.exporting import export_predictions, save_export

    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    table = export_predictions(workspace, found, reasons)
    save_export(workspace, table, out, found.corpus, "predictions", holds_text=reasons)
    notify_about(found)
    show(as_json, {"rows": len(table), "out": str(out)}, f"Wrote {len(table):,} predictions to {out}.")
