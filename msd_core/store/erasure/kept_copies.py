"""Where else erased posts live on: in what runs learnt, and in automatic backups."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from sqlalchemy.exc import DatabaseError

from msd_core.errors import DiskFullError, UserError
from msd_core.schema import SPLITS, TRAIN
from msd_core.store.corpora import POSTS, all_versions, load_posts
from msd_core.store.erasure.erasing import Erasure, erase, find_marked
from msd_core.store.erasure.withdrawn import Marks, marked
from msd_core.store.files.database import connect, snapshot
from msd_core.store.files.folders import is_intact, remove_traces
from msd_core.store.files.keeping import drop_backup, kept_backups
from msd_core.store.files.layout import CATALOGUE, stored_folders
from msd_core.store.records import Corpus, PromptedFacts, Run
from msd_core.store.runs import all_runs, load_scores
from msd_core.store.tables import REVISION
from msd_core.store.upgrading import read_revision
from msd_core.store.workspace import Workspace


@dataclass(frozen=True)
class Leaving:
    """What is to go, in terms that hold in any copy of the workspace, where ids may differ."""

    marks: Marks
    versions: tuple[Corpus, ...] = ()  # Of a corpus that goes whole.
    with_runs: bool = False  # Whether the runs that learnt from the posts go too.


def learners(workspace: Workspace, erasure: Erasure) -> list[Run]:
    """The runs that were trained on any of the withdrawn posts, or shown one as an example."""
    affected = [run for run in all_runs(workspace) if run.corpus.id in erasure.rows]
    return [run for run in affected if _learnt_from(run, erasure.rows[run.corpus.id])]


def backups_holding(home: Path, leaving: Leaving) -> dict[Path, Erasure | None]:
    """What must go from each automatic backup. None if it cannot be cleaned, and so must go whole."""
    found: dict[Path, Erasure | None] = {}
    for backup in kept_backups(home):
        try:
            if erasure := _erasure_in(backup, leaving):
                found[backup] = erasure
        except DiskFullError:
            raise
        except (UserError, DatabaseError, OSError, ValueError):
            if any(_may_hold(folder, leaving) for folder in stored_folders(backup)):
                found[backup] = None
    return found


def clean_backups(home: Path, leaving: Leaving) -> None:
    for backup, erasure in backups_holding(home, leaving).items():
        if erasure is None:
            drop_backup(backup)
        else:
            erase(_as_workspace(backup), erasure)
    # A backup may also hold folders that no row names: from a crash before it was made, or in its cleaning.
    for backup in kept_backups(home):
        with suppress(UserError, DatabaseError):
            remove_traces(_as_workspace(backup))


def _learnt_from(run: Run, rows: frozenset[int]) -> bool:
    if run.blueprint:
        in_graph = run.has_graph and run.blueprint.recipe.graph.transductive
        return bool(
            load_posts(run.corpus).loc[sorted(rows), "split"].isin(SPLITS if in_graph else [TRAIN]).any()
        )
    if not isinstance(run.facts, PromptedFacts):
        return False
    nearest = load_scores(run.folder).get("shot_rows", pd.Series()).explode()
    return not rows.isdisjoint(run.facts.shot_rows) or bool(nearest.isin(rows).any())


def _as_workspace(backup: Path) -> Workspace:
    """It raises for a backup that this version cannot rewrite."""
    kept = Workspace(backup, connect(backup))
    if not (backup / CATALOGUE).is_file() or read_revision(kept.engine) != REVISION:
        raise UserError("It is of another version.")
    with snapshot(backup):
        return kept


def _erasure_in(backup: Path, leaving: Leaving) -> Erasure:
    kept = _as_workspace(backup)
    births = {version.created for version in leaving.versions}
    same = {corpus.id for corpus in all_versions(kept).values() if corpus.created in births}
    erasure = find_marked(kept, leaving.marks, same)
    if not all(is_intact(run.folder) for run in all_runs(kept) if run.corpus.id in erasure.rows):
        raise UserError("It is damaged.")
    if leaving.with_runs:
        erasure = replace(erasure, runs=frozenset(run.id for run in learners(kept, erasure)))
    return erasure


def _may_hold(folder: Path, leaving: Leaving) -> bool:
    if any(folder.name == version.folder.name for version in leaving.versions):
        return True
    if not (folder / POSTS).exists():
        return False
    try:
        posts = pd.read_parquet(folder / POSTS, columns=["text", "text_key", "post_id", "author"])
    except (OSError, ValueError):
        return True
    return not marked(posts, leaving.marks).empty
