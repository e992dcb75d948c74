"""`msd serve` and `msd demo prepare`."""

from typing import Annotated

import typer

import msd_core
from msd_core.cli.output import Json, progress_bar, show

LOOPBACK = "127.0.0.1"

Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default, a free one.")]
Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on.")]
Browser = Annotated[bool, typer.Option("--browser/--no-browser", help="Open the link in a browser.")]
PublicDemo = Annotated[
    bool, typer.Option("--public-demo", help="Serve the fictional corpus alone, read-only, with no link.")
]
Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="The address of a TLS proxy in front of it.")
]


def serve(
    port: Port = None,
    host: Host = LOOPBACK,
    browser: Browser = True,
    public_demo: PublicDemo = False,
    url: Url = None,
) -> None:
    """Start the dashboard and print its access link."""
    from msd_core.server import launch

    # A problem with the workspace is reported here, in words, and not from inside the server.
    workspace = msd_core.open_workspace()
    if public_demo:
        from msd_core.workspace.background.public_demo import public_workspace

        workspace = public_workspace(workspace)
    launch.serve(port, host, browser, url, public_home=workspace.home if public_demo else None)


def prepare(
    backbone: Annotated[str, typer.Option(metavar="ID", help="The backbone of the talk's GCN.")] = "bert",
    as_json: Json = False,
) -> None:
    """Train the demo's runs, and the paper's BERT-GCN, ahead of a talk."""
    from msd_core.workspace.background.demo import prepare_demo

    with progress_bar() as listener:
        names = [run.name for run in prepare_demo(msd_core.open_workspace(), backbone, listener)]
    show(as_json, {"runs": names}, f"Ready, and no network is needed from here on: {', '.join(names)}.")
