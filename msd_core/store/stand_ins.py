"""The corpus that a run from a bundle comes with: held-out labels and scores, and no post.

A run's calibration and test figures are worked out from its corpus when they are read, so it needs one.
"""

import secrets
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import insert, select

from msd_core.corpus.familiarity import Familiar
from msd_core.corpus.packed_familiarity import PackedFamiliar
from msd_core.corpus.report import ImportReport
from msd_core.schema import LABEL
from msd_core.store.corpora import post_counts, write_version
from msd_core.store.files.folders import commit, new_folder
from msd_core.store.names import free_name
from msd_core.store.records import STAND_IN_VERSION, Corpus, Facts, Run
from msd_core.store.runs import add_run, all_runs
from msd_core.store.tables.catalogue import corpora, runs, versions
from msd_core.store.workspace import Workspace

NO_TEXT = "(The text of this post did not come with the run.)"

_FAMILIAR = "familiar.json"


def load_familiar(stand_in: Corpus) -> Familiar:
    return PackedFamiliar.model_validate_json((stand_in.folder / _FAMILIAR).read_bytes()).unpacked()


def save_with_stand_in(
    workspace: Workspace,
    name: str,
    facts: Facts,
    run_folder: Path,
    held_out: pd.DataFrame,
    familiar: PackedFamiliar,
    *,
    fictional: bool,
    redacted: bool,
) -> Run:
    """`held_out` has `split`, `group` and the targets."""
    posts = _as_posts(held_out)
    report = ImportReport(
        **post_counts(posts), skipped=[], notices=[], redacted=redacted, redactions={}, columns={}
    )
    with new_folder(workspace) as folder:
        version = write_version(folder, STAND_IN_VERSION, posts, report)
        (folder / _FAMILIAR).write_text(familiar.model_dump_json(), encoding="utf-8")
        with commit(workspace, folder, run_folder) as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            name = free_name(name, connection.scalars(select(runs.c.name)))
            title = free_name(f"the source of {name}", connection.scalars(select(corpora.c.name)))
            corpus = {"name": title, "fictional": fictional, "restricted": True}
            corpus_id = connection.execute(insert(corpora).values(corpus)).lastrowid
            version_id = connection.execute(insert(versions).values(corpus_id=corpus_id, **version)).lastrowid
            run_id = add_run(connection, name, version_id, run_folder, facts)
    return next(run for run in all_runs(workspace) if run.id == run_id)


def _as_posts(held_out: pd.DataFrame) -> pd.DataFrame:
    count = len(held_out)
    unknown = pd.Series(index=held_out.index, dtype="str")
    columns = {
        "post_id": [f"held-out-{number + 1}" for number in range(count)],
        "text": NO_TEXT,
        # Random, so that no post here passes for a copy of another.
        "text_key": np.frombuffer(secrets.token_bytes(8 * count), np.uint64),
        LABEL: held_out[LABEL],
        "label_source": unknown,
        "split": held_out["split"],
        "group": held_out["group"],
    } | dict.fromkeys(("thread", "author", "community"), unknown)
    return pd.DataFrame(columns).join(held_out.drop(columns=[LABEL, "split", "group"]))
