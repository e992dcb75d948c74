"""Find, rename and delete runs."""

from msd_core.errors import UserError
from msd_core.store.names import clean_name, name_key
from msd_core.store.records import Run
from msd_core.store.runs import all_runs, remove_run, set_name
from msd_core.store.workspace import Workspace

COLLAPSED = "This run gives every held-out post the same answer, so it detects nothing."


def list_runs(workspace: Workspace) -> list[Run]:
    """Newest first."""
    return all_runs(workspace)


def find_run(workspace: Workspace, name: str) -> Run:
    for run in all_runs(workspace):
        if name_key(run.name) == name_key(name):
            return run
    raise UserError(f"There is no run named '{name}'. `msd runs list` shows them, and `msd train` makes one.")


def check_run_name(workspace: Workspace, name: str, renaming: Run | None = None) -> str:
    """The name as it would be stored, if no other run has it."""
    name = clean_name(name)
    others = [run for run in all_runs(workspace) if renaming is None or run.id != renaming.id]
    if any(name_key(run.name) == name_key(name) for run in others):
        raise UserError(
            f"There is already a run named '{name}', and it was left as it is. Choose another name."
        )
    return name


def rename_run(workspace: Workspace, run: Run, name: str) -> None:
    set_name(workspace, run, check_run_name(workspace, name, renaming=run))


def delete_run(workspace: Workspace, run: Run) -> None:
    """Remove a run with its weights and predictions."""
    remove_run(workspace, run)
