"""Take corpora, posts and runs out of one catalogue and its folders, in one transaction.

Tables are found from the metadata, so a new one is covered once it has a foreign key, or `corpus_id` and
`row`. Folders never change: those that hold a post are written anew without it, and the old ones swept.
"""

from collections import Counter
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field

import pandas as pd
from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, text, update

from msd_core.errors import UserError
from msd_core.store.corpora import latest_versions, load_posts
from msd_core.store.erasure.echoes import echoing
from msd_core.store.erasure.rewriting import plan_rewrites
from msd_core.store.erasure.withdrawn import Marks, marked
from msd_core.store.files.disk import explaining, sync
from msd_core.store.files.folders import commit, named_folders, new_folder, remove_traces
from msd_core.store.files.layout import ERASING, upkeep_lock
from msd_core.store.records import Corpus, Run
from msd_core.store.runs import all_runs
from msd_core.store.tables import metadata, tables_with
from msd_core.store.tables.catalogue import corpora, jobs, runs, versions
from msd_core.store.tables.coding import assignments, rounds
from msd_core.store.tables.prompting import replies
from msd_core.store.workspace import Workspace

PER_POST = tables_with("corpus_id", "row")

_TRIES = 5


@dataclass(frozen=True)
class Erasure:
    """What is to go, by id."""

    corpora: frozenset[int] = frozenset()
    rows: dict[int, frozenset[int]] = field(default_factory=dict)  # By corpus.
    runs: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.corpora or self.rows or self.runs)

    def touches(self, corpus: Corpus) -> bool:
        """Whether the corpus goes, or any post of it."""
        return corpus.id in self.corpora or corpus.id in self.rows

    def takes(self, run: Run) -> bool:
        return run.id in self.runs or run.corpus.id in self.corpora


def find_marked(workspace: Workspace, marks: Marks, whole: Collection[int] = ()) -> Erasure:
    """The marked posts, and the corpora `whole`. A corpus that would be left with no post goes too."""
    gone, rows = set(whole), {}
    for corpus in latest_versions(workspace):
        if corpus.id in gone:
            continue
        posts = load_posts(corpus)
        found = marked(posts, marks)
        if len(found) == len(posts):
            gone.add(corpus.id)
        elif len(found):
            rows[corpus.id] = frozenset(found.tolist())
    return Erasure(frozenset(gone), rows)


def erase(workspace: Workspace, erasure: Erasure) -> None:
    with upkeep_lock(workspace.home), explaining(workspace.home):
        (workspace.home / ERASING).touch(mode=0o600)
        sync(workspace.home)
        if not any(_try(workspace, erasure) for _ in range(_TRIES)):
            raise UserError("Nothing was removed, because runs keep being saved. Let them finish first.")
        try:
            remove_traces(workspace)
        except UserError as error:
            raise UserError(
                f"It was removed, but the catalogue could not be compacted afterwards. {error}"
            ) from None


def count_records(workspace: Workspace, erasure: Erasure) -> Counter[str]:
    """How many rows of each table are about the posts that go."""
    counts: Counter[str] = Counter()
    with workspace.engine.connect() as connection:
        for table in PER_POST:
            own = [table.c.corpus_id.in_(erasure.corpora), *_about(table, erasure)]
            for condition in own:
                counts[table.name] += connection.scalar(select(func.count()).where(condition)) or 0
    return +counts


def _try(workspace: Workspace, erasure: Erasure) -> bool:
    """False if something was saved while the folders were being written, since it may hold the posts."""
    before = named_folders(workspace)
    doomed = {run.id for run in all_runs(workspace) if erasure.takes(run)}
    affected = [corpus for corpus in latest_versions(workspace) if corpus.id in erasure.rows]
    with ExitStack() as stack:
        changes, folders = [], []
        for rewrite in plan_rewrites(workspace, erasure.rows, doomed):
            folders.append(stack.enter_context(new_folder(workspace)))
            own_row = rewrite.table.c.folder == rewrite.folder.name
            values = rewrite.write(folders[-1]) | {"folder": folders[-1].name}
            changes.append(update(rewrite.table).where(own_row).values(values))
        with commit(workspace, *folders) as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            if erasure.rows and named_folders(workspace) - before:
                return False
            for change in changes:
                connection.execute(change)
            for corpus in affected:
                _delete_echoes(connection, corpus, erasure.rows[corpus.id])
            _delete_rows(connection, erasure, doomed)
    return True


def _delete_echoes(connection: Connection, corpus: Corpus, rows: frozenset[int]) -> None:
    own = replies.c.corpus_id == corpus.id
    saved = pd.read_sql(select(*replies.c["row", "prompt_key", "content"]).where(own), connection, "row")
    echoes = echoing(saved["content"], load_posts(corpus)["text"], rows).to_numpy()
    for row, key in saved["prompt_key"][echoes].items():
        connection.execute(delete(replies).where(own, replies.c.row == row, replies.c.prompt_key == key))


def _delete_rows(connection: Connection, erasure: Erasure, doomed_runs: Collection[int]) -> None:
    for table in PER_POST:
        for condition in _about(table, erasure):
            connection.execute(delete(table).where(condition))
    for corpus_id, rows in erasure.rows.items():
        paired = (assignments.c.corpus_id == corpus_id) & _among(assignments.c.partner, rows)
        connection.execute(update(assignments).where(paired).values(partner=None))
        emptied = ~exists().where(assignments.c.round_id == rounds.c.id)
        connection.execute(delete(rounds).where(rounds.c.corpus_id == corpus_id, emptied))
        _renumber_versions(connection, corpus_id)
    theirs = select(versions.c.id).where(versions.c.corpus_id.in_(erasure.corpora))
    connection.execute(delete(jobs).where(jobs.c.request["version_id"].as_integer().in_(theirs)))
    _delete(connection, runs, runs.c.id.in_(doomed_runs))
    _delete(connection, corpora, corpora.c.id.in_(erasure.corpora))


def _delete(connection: Connection, table: Table, condition: ColumnElement[bool]) -> None:
    """Delete rows, and first those that refer to them and would not follow by themselves."""
    for other in metadata.tables.values():
        for key in other.foreign_keys:
            if key.column.table is table and key.ondelete is None:
                _delete(connection, other, key.parent.in_(select(key.column).where(condition)))
    connection.execute(delete(table).where(condition))


def _renumber_versions(connection: Connection, corpus_id: int) -> None:
    """Work that read the corpus before now then fails its foreign key, and cannot bring a post back."""
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
    keys = [key for table in metadata.tables.values() for key in table.foreign_keys]
    columns = [versions.c.id, *(key.parent for key in keys if key.column is versions.c.id)]
    own = select(versions.c.id).where(versions.c.corpus_id == corpus_id).order_by(versions.c.id)
    for old in connection.scalars(own).all():
        new = connection.scalar(
            text("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'versions' RETURNING seq")
        )
        for column in columns:
            connection.execute(update(column.table).where(column == old).values({column.name: new}))
        request = func.json_set(jobs.c.request, "$.version_id", new)
        asked = jobs.c.request["version_id"].as_integer() == old
        connection.execute(update(jobs).where(asked).values(request=request))


def _about(table: Table, erasure: Erasure) -> list[ColumnElement[bool]]:
    return [(table.c.corpus_id == key) & _among(table.c.row, rows) for key, rows in erasure.rows.items()]


def _among(column: ColumnElement[int], rows: Collection[int]) -> ColumnElement[bool]:
    # As one parameter: an author can have more posts than a statement can have parameters.
    return column.in_(select(func.json_each(str(sorted(rows))).table_valued("value")))
