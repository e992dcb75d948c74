"""Save and load runs: their facts, their scores and their models."""

from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import cast

import pandas as pd
from sqlalchemy import Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from msd_core.errors import UserError
from msd_core.models.classifiers import classifier_type
from msd_core.models.interface import Classifier
from msd_core.models.prompted.shots import Shots
from msd_core.store.corpora import all_versions, load_posts
from msd_core.store.files.folders import commit, folder_path, is_intact, new_folder, sweep
from msd_core.store.names import free_name
from msd_core.store.records import Corpus, PromptedFacts, Run, RunFacts
from msd_core.store.tables.catalogue import runs, scorings, versions
from msd_core.store.workspace import Workspace

SCORES = "scores.parquet"


def save_run(
    workspace: Workspace,
    name: str,
    corpus: Corpus,
    facts: RunFacts,
    scores: pd.DataFrame,
    classifier: Classifier | None = None,
) -> Run:
    """Save under `name`, or a numbered one if that is taken: finished work is never refused."""
    with new_folder(workspace) as folder:
        scores.to_parquet(folder / SCORES)
        if classifier:
            classifier.save(folder)
        with commit(workspace, folder) as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            run_id = add_run(connection, name, corpus.version_id, folder, facts)
    return next(run for run in all_runs(workspace) if run.id == run_id)


def add_run(connection: Connection, name: str, version_id: int, folder: Path, facts: RunFacts) -> int:
    """Under `name`, or a numbered one. The transaction must hold the write lock."""
    row = {"version_id": version_id, "folder": folder.name, "facts": facts.model_dump(mode="json")}
    name = free_name(name, connection.scalars(select(runs.c.name)))
    return connection.execute(insert(runs).values(name=name, created=datetime.now(UTC), **row)).lastrowid


def all_runs(workspace: Workspace) -> list[Run]:
    """Newest first."""
    with workspace.engine.connect() as connection:
        rows = connection.execute(select(runs).order_by(runs.c.id.desc())).mappings().all()
    corpora = all_versions(workspace)
    return [
        Run.model_validate(
            {**row, "corpus": corpora[row["version_id"]], "folder": folder_path(workspace, row["folder"])}
        )
        for row in rows
    ]


def set_name(workspace: Workspace, run: Run, name: str) -> None:
    with workspace.engine.begin() as connection:
        connection.execute(update(runs).where(runs.c.id == run.id).values(name=name))


def remove_run(workspace: Workspace, run: Run) -> None:
    with workspace.engine.begin() as connection:
        connection.execute(delete(runs).where(runs.c.id == run.id))
    sweep(workspace)


def save_scores(workspace: Workspace, run: Run, corpus: Corpus, scores: pd.DataFrame) -> None:
    with new_folder(workspace) as folder:
        scores.to_parquet(folder / SCORES)
        row = {"run_id": run.id, "version_id": corpus.version_id, "folder": folder.name}
        try:
            with commit(workspace, folder) as connection:
                connection.execute(insert(scorings).prefix_with("OR IGNORE").values(row))
        except IntegrityError:
            raise UserError(f"The run '{run.name}' was deleted while it was scoring.") from None


def scores_folder(workspace: Workspace, run: Run, corpus: Corpus) -> Path | None:
    """Where the run's scores for `corpus` are, if it has scored it."""
    # A corpus's versions differ only in labels and splits, so scores for one serve them all.
    if corpus.id == run.corpus.id:
        return run.folder
    wanted = (scorings.c.run_id == run.id) & (versions.c.corpus_id == corpus.id)
    with workspace.engine.connect() as connection:
        name = connection.scalar(select(scorings.c.folder).join(versions).where(wanted))
    return folder_path(workspace, name) if name else None


@lru_cache(maxsize=16)
def load_scores(folder: Path) -> pd.DataFrame:
    """A row for each post that the run covers. The frame is shared: do not change it in place."""
    try:
        return pd.read_parquet(folder / SCORES)
    except (OSError, ValueError):
        raise UserError(f"The scores in {folder} are missing or damaged. Make that run again.") from None


def load_classifier(run: Run) -> Classifier:
    if isinstance(run.facts, PromptedFacts):
        from msd_core.models.prompted.local.classifier import PromptedClassifier

        prompt = run.facts.prompt
        shots = Shots(load_posts(run.corpus), prompt, run.facts.shot_rows)
        # It has only `predict`, which is all that is asked of a model once it is loaded.
        return cast(Classifier, PromptedClassifier(prompt, shots))
    assert run.blueprint, "A run made elsewhere has no model."
    kind = classifier_type(run.blueprint)
    try:
        if not is_intact(run.folder):
            raise ValueError
        return kind.load(run.blueprint, run.folder)
    except UserError:
        raise
    except Exception as error:
        # Each file format fails in a way of its own.
        raise UserError(
            f"The model files of the run '{run.name}' are missing or damaged ({type(error).__name__}). "
            "Its stored predictions still open. To score new posts, train it again or restore a backup."
        ) from None
