"""`msd serve` and `msd demo prepare`."""

from typing import Annotated

import typer

import msd_core
from msd_core.cli.output import Json, progress_bar, show

LOOPBACK = "127.0.0.1"

Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default, a free one.")]
Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on.")]
Browser = Annotated[bool, typer.Option("--browser/--no-browser", help="Open the link in a browser.")]


def serve(port: Port = None, host: Host = LOOPBACK, browser: Browser = True) -> None:
    """Start the dashboard and print its access link."""
    from msd_core.server import launch

    # A problem with the workspace is reported here, in words, and not from inside the server.
    msd_core.open_workspace()
    launch.serve(port, host, browser)


def prepare(
    backbone: Annotated[str, typer.Option(metavar="ID", help="The backbone of the talk's GCN.")] = "bert",
    as_json: Json = False,
) -> None:
    """Train the demo's runs, and the paper's BERT-GCN, ahead of a talk."""
    from msd_core.workspace.demo import prepare_demo

    with progress_bar() as listener:
        names = [run.name for run in prepare_demo(msd_core.open_workspace(), backbone, listener)]
    show(as_json, {"runs": names}, f"Ready, and no network is needed from here on: {', '.join(names)}.")
