"""Parquet."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from msd_core.corpus.formats import sizing
from msd_core.corpus.formats.cells import BATCH_ROWS, Parts, Reading, cell_text, read_whole, text_frame

_BUFFER = 2**20
_AS_THEY_ARE = (pa.types.is_string, pa.types.is_large_string, pa.types.is_integer)


def read(stream: BinaryIO, reading: Reading) -> Iterator[pd.DataFrame]:
    # The format is read by leaps, which a compressed stream cannot make.
    if not isinstance(stream, io.BufferedReader | io.BytesIO):
        stream = io.BytesIO(read_whole(stream))
    sizing.check_parquet(stream, reading.bounded)
    # A page at a time, since one row group may be the whole file.
    file = pq.ParquetFile(stream, buffer_size=_BUFFER, pre_buffer=False)
    reading.last_row, first = file.metadata.num_rows, 1
    for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
        columns = dict(zip(batch.column_names, map(_texts, batch.columns), strict=True))
        yield text_frame(columns, range(first, first + len(batch)))
        first += len(batch)


def _texts(cells: pa.Array) -> Sequence[str]:
    if not any(is_kind(cells.type) for is_kind in _AS_THEY_ARE):
        return list(map(cell_text, cells.to_pylist()))
    cells.validate(full=True)
    return cells.cast(pa.large_string()).fill_null("")


def write(parts: Parts, file: BinaryIO) -> None:
    tables = (pa.Table.from_pandas(frame, preserve_index=False) for frame in parts())
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
