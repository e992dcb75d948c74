"""Save and load studies, and the cells that they share."""

from datetime import UTC, datetime

import pandas as pd
from sqlalchemy import insert, select

from msd_core.store.corpora import all_versions
from msd_core.store.files.folders import commit, folder_path, new_folder
from msd_core.store.records import Corpus, Facts, StoredCell, Study
from msd_core.store.runs import SCORES
from msd_core.store.tables.catalogue import cells, studies
from msd_core.store.workspace import Workspace
from msd_core.study.design import Cell, Design


def save_study(workspace: Workspace, corpus: Corpus, design: Design) -> Study:
    """The study with this design on this corpus, recorded now if it is new."""
    for study in all_studies(workspace):
        if (study.corpus.version_id, study.design) == (corpus.version_id, design):
            return study
    row = {
        "version_id": corpus.version_id,
        "design": design.model_dump(mode="json"),
        "created": datetime.now(UTC),
    }
    with workspace.engine.begin() as connection:
        study_id = connection.execute(insert(studies).values(row)).lastrowid
    return Study.model_validate({**row, "id": study_id, "corpus": corpus})


def all_studies(workspace: Workspace) -> list[Study]:
    """Newest first."""
    with workspace.engine.connect() as connection:
        rows = connection.execute(select(studies).order_by(studies.c.id.desc())).mappings().all()
    corpora = all_versions(workspace)
    return [Study.model_validate({**row, "corpus": corpora[row["version_id"]]}) for row in rows]


def save_cell(workspace: Workspace, corpus: Corpus, cell: Cell, facts: Facts, scores: pd.DataFrame) -> None:
    with new_folder(workspace) as folder:
        scores.to_parquet(folder / SCORES)
        row = {"key": cell.key, "version_id": corpus.version_id, "folder": folder.name}
        with commit(workspace, folder) as connection:
            connection.execute(
                insert(cells).prefix_with("OR IGNORE").values(facts=facts.model_dump(mode="json"), **row)
            )


def all_cells(workspace: Workspace, corpus: Corpus) -> dict[str, StoredCell]:
    """The finished cells on a corpus, by key."""
    with workspace.engine.connect() as connection:
        rows = connection.execute(select(cells).where(cells.c.version_id == corpus.version_id)).mappings()
        return {
            row["key"]: StoredCell(folder=folder_path(workspace, row["folder"]), facts=row["facts"])
            for row in rows
        }
