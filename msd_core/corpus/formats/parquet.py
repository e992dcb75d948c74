"""Parquet."""

from collections.abc import Iterator
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from msd_core.corpus import limits
from msd_core.corpus.formats.cells import BATCH_ROWS, cell_text, read_whole, text_frame
from msd_core.corpus.messages import Notify
from msd_core.corpus.options import ImportOptions


def read(stream: BinaryIO, options: ImportOptions, notify: Notify) -> Iterator[pd.DataFrame]:
    file = pq.ParquetFile(pa.BufferReader(read_whole(stream)))
    if not options.filtered:
        limits.check_rows(file.metadata.num_rows)
        limits.check_bytes(
            sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
        )
    first = 1
    for batch in file.iter_batches(BATCH_ROWS):
        columns = {name: list(map(cell_text, cells)) for name, cells in batch.to_pydict().items()}
        yield text_frame(columns, range(first, first + len(batch)))
        first += len(batch)


def write(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(index=False)
