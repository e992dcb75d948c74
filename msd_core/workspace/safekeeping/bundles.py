"""Send a trained run to a colleague, and take in theirs."""

from io import BytesIO
from pathlib import Path
from typing import IO

from msd_core.store.files.disk import explaining, whole_file
from msd_core.store.records import Run
from msd_core.store.transfer.archives import check_destination
from msd_core.store.transfer.bundles import BUNDLE, read_bundle, why_no_bundle, write_bundle
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.exporting import log_export
from msd_core.workspace.contents.judging import familiar_to
from msd_core.workspace.contents.runs import check_run_name, list_runs

__all__ = [
    "EXTENSION",
    "REVEALS",
    "bundle_bytes",
    "bundled_runs",
    "export_run",
    "import_run",
    "why_no_bundle",
]

EXTENSION = "msdrun"
REVEALS = (
    "A bundle holds no post. But its vocabulary lists words from the training posts, and someone who "
    "already has a post's text may be able to tell that it was in the corpus. Send it only to someone "
    "whom your ethics approval covers."
)


def export_run(workspace: Workspace, run: Run, file: Path | str) -> Path:
    """Write a trained run's model, calibration and test figures to one file, with no post in it."""
    require(workspace, Action.MANAGE, run.corpus)
    path = Path(file).expanduser().resolve()
    check_destination(path, BUNDLE, workspace.home)
    with explaining(path), whole_file(path) as target:
        write_bundle(workspace, run, familiar_to(run.corpus), target)
    log_export(workspace, run.corpus, f"The run {run.name}, as a bundle", holds_text=False)
    return path


def bundle_bytes(workspace: Workspace, run: Run) -> bytes:
    """What `export_run` would write, for a download, which is logged when it is saved."""
    require(workspace, Action.MANAGE, run.corpus)
    write_bundle(workspace, run, familiar_to(run.corpus), target := BytesIO())
    return target.getvalue()


def import_run(workspace: Workspace, file: Path | str | IO[bytes], name: str | None = None) -> Run:
    """Add the run in a bundle. With no `name` it keeps its own, numbered if that is taken."""
    require(workspace, Action.MANAGE)
    source = Path(file).expanduser() if isinstance(file, Path | str) else file
    run = read_bundle(workspace, source, None if name is None else check_run_name(workspace, name))
    record(workspace, Event.IMPORT, None, f"The run {run.name}, from a bundle")
    return run


def bundled_runs(workspace: Workspace) -> list[Run]:
    """Those that came in bundles, newest first."""
    return [run for run in list_runs(workspace) if run.corpus.stand_in]
