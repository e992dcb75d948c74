"""What the upload page shows before an import, so that the user can correct the columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from msd_core import schema
from msd_core.corpus.columns import recognise
from msd_core.corpus.labels import read_labels
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.posts import extract_posts, role_cells
from msd_core.corpus.reading import read_table
from msd_core.corpus.source import Source
from msd_core.errors import UserError

_ROWS_READ = 20_000
_ROWS_SHOWN = 10
_VALUES_SHOWN = 50


@dataclass(frozen=True)
class Preview:
    headers: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    """Role to header, for the roles that could be settled."""
    rows: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The first rows of the first file as they are, not yet redacted, indexed by row number."""
    label_values: list[str] = field(default_factory=list, repr=False)
    """The most frequent first."""
    problem: str | None = None


def preview(sources: Sequence[Source], options: ImportOptions) -> Preview:
    """Look at the start of each file. Whatever is wrong with them is returned as `problem`, not raised."""
    try:
        tables = [read_table(source, options, _ROWS_READ) for source in sources]
    except UserError as error:
        return Preview(problem=str(error))
    if not tables:
        return Preview(problem="Choose a file to import.")
    recognised = [(table, recognise(table, options)) for table in tables]
    problems = [problem for _, columns in recognised for problem in columns.problems.values()]
    parts = []
    for table, columns in recognised:
        labels = role_cells(table.cells, columns.roles, schema.LABEL)
        if "text" in columns.roles:
            labels = labels[extract_posts(table.cells, columns.roles)["status"] == schema.OK]
        parts.append(pd.DataFrame({schema.LABEL: labels, "file": table.file, "row": labels.index}))
    labelled = pd.concat(parts, ignore_index=True)
    try:
        read_labels(labelled, options.positive, lambda notice: None)
    except UserError as error:
        problems.append(str(error))
    return Preview(
        headers=list(dict.fromkeys(header for table in tables for header in table.cells.columns)),
        columns=recognised[0][1].roles,
        rows=tables[0].cells.head(_ROWS_SHOWN),
        label_values=labelled[schema.LABEL].value_counts().index[:_VALUES_SHOWN].tolist(),
        problem=problems[0] if problems else None,
    )
