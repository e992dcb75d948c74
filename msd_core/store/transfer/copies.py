"""Copy a run from one workspace to another that holds the same corpus."""

import shutil

from msd_core.store.files.folders import commit, new_folder
from msd_core.store.records import Corpus, Run
from msd_core.store.runs import add_run
from msd_core.store.workspace import Workspace


def copy_run(workspace: Workspace, run: Run, corpus: Corpus, name: str) -> None:
    with new_folder(workspace) as folder:
        shutil.copytree(run.folder, folder, dirs_exist_ok=True)
        with commit(workspace, folder) as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            add_run(connection, name, corpus.version_id, folder, run.facts)
