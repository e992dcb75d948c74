"""Which run a distilled one came from."""

from msd_core.models.catalogue import text_branch
from msd_core.models.interface import Blueprint
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.runs import list_runs


def teacher_run(workspace: Workspace, corpus: Corpus, blueprint: Blueprint) -> Run | None:
    """None if `blueprint` has no teacher, or that run was deleted or is in another workspace."""
    if (teacher := blueprint.teacher) is None:
        return None
    for run in list_runs(workspace):
        # A deleted run's id can pass to a later one.
        same = run.id == teacher.run_id and run.corpus.version_id == corpus.version_id
        if same and run.blueprint and text_branch(run.blueprint) == teacher.blueprint:
            return run
    return None
