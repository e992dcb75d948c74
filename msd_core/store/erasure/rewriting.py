"""Write a corpus version, a run, a scoring or a cell anew, without some posts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sqlalchemy import Table, select

from msd_core.errors import UserError
from msd_core.evaluation.predictions import Rule, measure_scores
from msd_core.models.vocabularies import listed_terms, terms_among, write_without
from msd_core.schema import TEST
from msd_core.store.corpora import all_versions, latest_versions, load_posts, recounted, write_version
from msd_core.store.erasure.echoes import echoing
from msd_core.store.files.disk import files_in, share
from msd_core.store.files.folders import CHECKSUMS, folder_path, is_intact
from msd_core.store.records import Corpus, Run
from msd_core.store.runs import SCORES, all_runs, load_scores, scores_folder
from msd_core.store.tables import tables_with
from msd_core.store.tables.catalogue import runs, versions
from msd_core.store.workspace import Workspace

Rows = Mapping[int, frozenset[int]]  # By corpus.

_ECHO = "(Removed, because it repeated a post that was withdrawn.)"


@dataclass(frozen=True)
class Rewrite:
    table: Table
    folder: Path
    write: Callable[[Path], dict[str, Any]]  # Fills a new folder, and gives what else changes in the row.


def plan_rewrites(workspace: Workspace, rows: Rows, doomed_runs: Collection[int]) -> Iterator[Rewrite]:
    affected = {key: corpus for key, corpus in all_versions(workspace).items() if corpus.id in rows}
    for corpus in affected.values():
        yield Rewrite(versions, corpus.folder, partial(_write_posts, corpus, rows[corpus.id]))
    by_id = {run.id: run for run in all_runs(workspace)}
    for table in tables_with("folder", "version_id"):
        with workspace.engine.connect() as connection:
            found = connection.execute(select(table).where(table.c.version_id.in_(affected))).mappings().all()
        for row in found:
            if row.get("id" if table is runs else "run_id") in doomed_runs:
                continue
            corpus, folder = affected[row["version_id"]], folder_path(workspace, row["folder"])
            write = partial(_write_scores, folder, corpus, rows[corpus.id], row.get("facts"))
            if table is runs:
                write = partial(_write_run, workspace, by_id[row["id"]], rows, write)
            yield Rewrite(table, folder, write)


def _write_posts(corpus: Corpus, rows: frozenset[int], target: Path) -> dict[str, Any]:
    posts = load_posts(corpus, metadata=True).drop(index=list(rows))
    row = write_version(target, corpus.number, posts, recounted(corpus.report, posts))
    return {name: row[name] for name in ("fingerprint", "report")}


def _write_scores(
    source: Path, corpus: Corpus, rows: frozenset[int], facts: dict[str, Any] | None, target: Path
) -> dict[str, Any]:
    scores = load_scores(source).drop(index=list(rows), errors="ignore")
    if "shot_rows" in scores:
        others = scores["shot_rows"].map(lambda shots: [s for s in shots if s not in rows], "ignore")
        scores = scores.assign(shot_rows=others)
    posts = load_posts(corpus)
    for name in scores.columns.intersection(["answer", "reason"]):
        scores[name] = scores[name].mask(echoing(scores[name], posts["text"], rows), _ECHO)
    scores.to_parquet(target / SCORES)
    test = posts[posts["split"] == TEST]
    if facts is None or rows.isdisjoint(test.index):
        return {}
    test = test.drop(index=list(rows), errors="ignore").join(scores)
    measured = measure_scores(test, Rule.model_validate(facts["rule"]))
    return {"facts": facts | {"test": measured.model_dump(mode="json")}}


def _write_run(
    workspace: Workspace, run: Run, rows: Rows, write_scores: Callable[[Path], dict[str, Any]], target: Path
) -> dict[str, Any]:
    if not is_intact(run.folder):
        # The new folder's checksums would vouch for the damage.
        raise UserError(f"Nothing was removed, because the run '{run.name}' is damaged. Delete it first.")
    if run.blueprint:
        write_without(_own_terms(workspace, run, rows), run.blueprint, run.folder, target)
    changes = write_scores(target)
    for name, path in files_in(run.folder).items():
        if name != CHECKSUMS and not (target / name).exists():
            share(path, target / name)
    return changes


def _own_terms(workspace: Workspace, run: Run, rows: Rows) -> set[str]:
    """The model's terms that the withdrawn posts have, and no other post that it has scored."""
    assert run.blueprint
    withdrawn = load_posts(run.corpus).loc[sorted(rows[run.corpus.id])]
    terms = terms_among(listed_terms(run.blueprint, run.folder), withdrawn, run.blueprint)
    for corpus in latest_versions(workspace):
        if terms and scores_folder(workspace, run, corpus):
            others: pd.DataFrame = load_posts(corpus).drop(index=list(rows.get(corpus.id, ())))
            terms -= terms_among(terms, others, run.blueprint)
    return terms
