"""Copy a run from one workspace to another that holds the same corpus."""

import shutil
from datetime import UTC, datetime

from sqlalchemy import insert, select

from msd_core.store.files.folders import commit, new_folder
from msd_core.store.names import free_name
from msd_core.store.records import Corpus, Run
from msd_core.store.tables.catalogue import runs
from msd_core.store.workspace import Workspace


def copy_run(workspace: Workspace, run: Run, corpus: Corpus, name: str) -> None:
    with new_folder(workspace) as folder:
        shutil.copytree(run.folder, folder, dirs_exist_ok=True)
        row = {"version_id": corpus.version_id, "folder": folder.name, "created": datetime.now(UTC)}
        with commit(workspace, folder) as connection:
            name = free_name(name, connection.scalars(select(runs.c.name)))
            connection.execute(insert(runs).values(name=name, facts=run.facts.model_dump(mode="json"), **row))
