"""Find, rename and delete runs."""

from msd_core.errors import UserError
from msd_core.store.erasure.erasing import Erasure, erase
from msd_core.store.names import clean_name, name_key
from msd_core.store.prompts import forget_prompt
from msd_core.store.records import Run
from msd_core.store.runs import all_runs, remove_run, set_name
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, granted, require

COLLAPSED = "This run gives every held-out post the same answer, so it detects nothing."
NO_POSTS = (
    "A run from a bundle has no posts with it, so it cannot tell which ones it trained on. Its figures on a "
    "corpus that overlaps its own will be too good."
)


def list_runs(workspace: Workspace) -> list[Run]:
    """Those on corpora that the person may read, newest first."""
    opens = granted(workspace)
    return [run for run in all_runs(workspace) if opens(run.corpus)]


def find_run(workspace: Workspace, name: str) -> Run:
    for run in list_runs(workspace):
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
    require(workspace, Action.MANAGE, run.corpus)
    set_name(workspace, run, check_run_name(workspace, name, renaming=run))


def delete_run(workspace: Workspace, run: Run) -> None:
    """Remove a run with its weights and predictions."""
    require(workspace, Action.MANAGE, run.corpus)
    if run.corpus.stand_in:
        erase(workspace, Erasure(corpora=frozenset([run.corpus.id])))
    else:
        remove_run(workspace, run)
    if run.prompt and not any(
        other.prompt == run.prompt and other.corpus.id == run.corpus.id for other in all_runs(workspace)
    ):
        forget_prompt(workspace, run.corpus, run.prompt)
    record(workspace, Event.DELETION, run.corpus, f"The run {run.name}")
