"""The list of commands, and how they end."""

import atexit
import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from msd_core.cli import (
    coding,
    corpora,
    dashboard,
    explaining,
    people,
    prompting,
    runs,
    safekeeping,
    scoring,
    studies,
    training,
    trends,
)
from msd_core.errors import UserError, is_disk_full, reason_for, without_message


def _group(summary: str) -> typer.Typer:
    return typer.Typer(help=summary, rich_markup_mode=None, no_args_is_help=True)


app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("serve")(dashboard.serve)
app.command("import")(corpora.import_files)
app.command("corpora")(corpora.list_all)
app.command("graph")(corpora.graph)
app.command("models")(training.models)
app.command("train")(training.train)
app.command("distil")(training.distil)
app.command("study")(studies.study)
app.command("evaluate")(scoring.evaluate)
app.command("predict")(scoring.predict)
app.command("prompt")(prompting.prompt)
app.command("explain")(explaining.explain)
app.command("trend")(trends.trend)
app.command("backup")(safekeeping.backup)
app.command("restore")(safekeeping.restore)
app.command("delete")(safekeeping.delete)
app.command("withdraw")(safekeeping.withdraw)
app.command("restrict")(people.restrict)
app.command("log")(people.log)

app.add_typer(runs_group := _group("List, rename, delete, export and import runs."), name="runs")
runs_group.command("list")(runs.list_all)
runs_group.command("rename")(runs.rename)
runs_group.command("delete")(runs.delete)
runs_group.command("export")(safekeeping.export_run)
runs_group.command("import")(safekeeping.import_run)
runs_group.command("import-answers")(prompting.import_run)

app.add_typer(export_group := _group("Write posts, predictions or codes to a file."), name="export")
export_group.command("posts")(corpora.export)
export_group.command("predictions")(runs.export)
export_group.command("codes")(coding.export)

app.add_typer(user_group := _group("Give people access links, and revoke them."), name="user")
user_group.command("add")(people.add)
user_group.command("list")(people.list_all)
user_group.command("change")(people.change)
user_group.command("revoke")(people.revoke)

app.add_typer(demo_group := _group("The fictional demo corpus."), name="demo")
demo_group.command("prepare")(dashboard.prepare)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("minority-stress-dashboard"))
        raise typer.Exit


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    port: dashboard.Port = None,
    host: dashboard.Host = dashboard.LOOPBACK,
    browser: dashboard.Browser = True,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Detect minority stress in social-media posts. With no command, start the dashboard.

    Everything is kept in the folder $MSD_HOME, by default your user data folder.
    """
    if context.invoked_subcommand is None:
        dashboard.serve(port, host, browser)
    elif (port, host, browser) != (None, dashboard.LOOPBACK, True):
        raise UserError("Put --port, --host and --no-browser after `msd serve`.")


def main() -> None:
    # Searching every library's objects for garbage on the way out would take a fifth of a short command.
    atexit.register(gc.freeze)
    try:
        app(prog_name="msd")
    except Exception as error:
        if not (isinstance(error, UserError) or is_disk_full(error)):
            sys.exit(without_message(error))
        print(f"Error: {reason_for(error)}", file=sys.stderr)
        sys.exit(2)
