"""Save and load corpora."""

import hashlib
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as parquet
from sqlalchemy import String, insert, select, type_coerce, update
from sqlalchemy.exc import IntegrityError

from msd_core.corpus.report import ImportReport
from msd_core.errors import UserError
from msd_core.schema import FACTORS, LABEL, METADATA_PREFIX, SPLITS
from msd_core.store.files.folders import commit, folder_path, new_folder
from msd_core.store.records import Corpus
from msd_core.store.tables.catalogue import corpora, versions
from msd_core.store.workspace import Workspace

POSTS = "posts.parquet"
_HASHED_POSTS = 5000


class NameTakenError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"There is already a corpus named '{name}', and it was left as it is. Choose another name."
        )


def save_corpus(
    workspace: Workspace, name: str, posts: pd.DataFrame, report: ImportReport, fictional: bool = False
) -> Corpus:
    with new_folder(workspace) as folder:
        version = write_version(folder, 1, posts, report)
        try:
            with commit(workspace, folder) as connection:
                corpus_id = connection.execute(
                    insert(corpora).values(name=name, fictional=fictional, restricted=not fictional)
                ).lastrowid
                version_id = connection.execute(
                    insert(versions).values(corpus_id=corpus_id, **version)
                ).lastrowid
        except IntegrityError:
            raise NameTakenError(name) from None
    return all_versions(workspace)[version_id]


def save_version(workspace: Workspace, corpus: Corpus, posts: pd.DataFrame) -> Corpus:
    """The version after `corpus`, which must be the latest. `posts` differ only in labels and splits."""
    changed = UserError("The corpus changed while its new version was being made. Try again.")
    with new_folder(workspace) as folder:
        version = write_version(folder, corpus.number + 1, posts, recounted(corpus.report, posts))
        try:
            with commit(workspace, folder) as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                # A post withdrawn meanwhile must not come back.
                source = select(versions.c.folder).where(versions.c.id == corpus.version_id)
                if connection.scalar(source) != corpus.folder.name:
                    raise changed
                version_id = connection.execute(
                    insert(versions).values(corpus_id=corpus.id, **version)
                ).lastrowid
        except IntegrityError:
            raise changed from None
    return all_versions(workspace)[version_id]


def recounted(report: ImportReport, posts: pd.DataFrame) -> ImportReport:
    return report.model_copy(update=post_counts(posts))


def post_counts(posts: pd.DataFrame) -> dict[str, Any]:
    """The fields of an `ImportReport` that follow from the posts."""
    labels = posts[LABEL]
    return {
        "posts": len(posts),
        "positive": int((labels == 1).sum()),
        "negative": int((labels == 0).sum()),
        "unlabelled": int(labels.isna().sum()),
        "splits": {split: int((posts["split"] == split).sum()) for split in SPLITS},
    }


def write_version(folder: Path, number: int, posts: pd.DataFrame, report: ImportReport) -> dict[str, Any]:
    """Fills `folder`, and gives the row that is to name it."""
    posts.to_parquet(folder / POSTS)
    return {
        "number": number,
        "folder": folder.name,
        "fingerprint": _fingerprint(posts),
        "report": report.model_dump(),
        "created": datetime.now(UTC),
    }


def all_versions(workspace: Workspace) -> dict[int, Corpus]:
    """Every version of every corpus, by the version's id, oldest first."""
    columns = [column for column in versions.c if column.name not in ("id", "corpus_id", "report")]
    labelled = (versions.c.id.label("version_id"), type_coerce(versions.c.report, String).label("report"))
    query = select(corpora, *labelled, *columns).join(versions).order_by(versions.c.id)
    with workspace.engine.connect() as connection:
        return {
            row["version_id"]: Corpus.model_validate(
                {**row, "folder": folder_path(workspace, row["folder"]), "report": _report(row["report"])}
            )
            for row in connection.execute(query).mappings()
        }


@lru_cache(maxsize=256)
def _report(stored: str) -> ImportReport:
    """It lists each skipped row, of which a dump has many thousands, and every redraw asks for it often."""
    return ImportReport.model_validate_json(stored)


def latest_versions(workspace: Workspace) -> list[Corpus]:
    return list({corpus.id: corpus for corpus in all_versions(workspace).values()}.values())


def is_restricted(workspace: Workspace, corpus: Corpus) -> bool:
    """As it is now, which may not be as it was when `corpus` was read."""
    with workspace.engine.connect() as connection:
        return connection.scalar(select(corpora.c.restricted).where(corpora.c.id == corpus.id)) is not False


def save_restricted(workspace: Workspace, corpus: Corpus, restricted: bool) -> None:
    with workspace.engine.begin() as connection:
        connection.execute(update(corpora).where(corpora.c.id == corpus.id).values(restricted=restricted))


def load_posts(corpus: Corpus, metadata: bool = False) -> pd.DataFrame:
    """The frame that `msd_core.schema` describes. Metadata, often hundreds of columns, is optional."""
    try:
        return _read(corpus.folder / POSTS, metadata).copy(deep=False)
    except (OSError, ValueError):
        raise UserError(
            f"The posts of '{corpus.name}' cannot be read. If it was changed or deleted just now, try again. "
            "Otherwise its file is damaged: bring back a backup with `msd restore FILE`."
        ) from None


@lru_cache(maxsize=6)
def _read(path: Path, metadata: bool) -> pd.DataFrame:
    names = [name for name in parquet.read_schema(path).names if name.startswith(METADATA_PREFIX) == metadata]
    if not metadata:
        return pd.read_parquet(path, columns=names)
    # The text is read, and held, only once.
    posts = _read(path, False)
    return pd.concat([posts, pd.read_parquet(path, columns=names)], axis="columns") if names else posts


def _fingerprint(posts: pd.DataFrame) -> str:
    """A hash of the texts, labels and splits, in order. Equal corpora get the same one in any workspace."""
    table = posts.filter(["text", LABEL, "split", "group", *FACTORS])
    digest = hashlib.sha256(f"{','.join(table.columns)}\n".encode())
    # The bytes are those of `to_csv`, as in every stored fingerprint, which would take ten times as long.
    for batch in pa.Table.from_pandas(table, preserve_index=False).to_batches(_HASHED_POSTS):
        lines = pc.binary_join_element_wise(*map(_csv_cells, batch.columns), ",")
        digest.update("".join(f"{line}\n" for line in lines.to_pylist()).encode())
    return digest.hexdigest()[:16]


def _csv_cells(column: Any) -> Any:
    cells = column.cast(pa.string()).fill_null("")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, '[",\n]'), quoted, cells)
