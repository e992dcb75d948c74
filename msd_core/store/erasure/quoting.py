"""Search the catalogue for a post's text, which may have been typed into a note, a codebook or a prompt."""

import json
from collections.abc import Sequence

from sqlalchemy import JSON, String, select, type_coerce

from msd_core.store.erasure.erasing import PER_POST, Erasure
from msd_core.store.tables import metadata
from msd_core.store.tables.prompting import replies
from msd_core.store.workspace import Workspace


def tables_quoting(workspace: Workspace, texts: Sequence[str], erasure: Erasure) -> list[str]:
    """The tables in which a row that `erasure` leaves holds any of `texts` in full."""
    spellings = {*texts, *(json.dumps(text)[1:-1] for text in texts)}
    found = []
    with workspace.engine.connect() as connection:
        for table in metadata.sorted_tables:
            written = [type_coerce(c, String) for c in table.c if isinstance(c.type, String | JSON)]
            # An LLM's replies that repeat a post are erased with it.
            if table is replies or not (written and spellings):
                continue
            place = [table.c.corpus_id, table.c.row] if table in PER_POST else []
            cells = {
                cell
                for row in connection.execute(select(*place, *written))
                if not (place and (row[0] in erasure.corpora or row[1] in erasure.rows.get(row[0], ())))
                for cell in row
                if isinstance(cell, str)
            }
            everything = "\0".join(cells)
            if any(spelling in everything for spelling in spellings):
                found.append(table.name)
    return found
