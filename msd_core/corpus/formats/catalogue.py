"""The formats, by extension."""

import gzip
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

import pandas as pd

from msd_core.corpus.formats import delimited, parquet, records, workbook
from msd_core.corpus.formats.cells import Parts, Reading

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Reader = Callable[[BinaryIO, Reading], Iterator[pd.DataFrame]]

READERS: dict[str, Reader] = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "txt": delimited.read,
    "xlsx": workbook.read,
    "json": records.read_document,
    "jsonl": records.read_lines,
    "ndjson": records.read_lines,
    "parquet": parquet.read,
}

WRITERS: dict[str, Callable[[Parts, BinaryIO], None]] = {
    "csv": partial(delimited.write, separator=","),
    "tsv": partial(delimited.write, separator="\t"),
    "xlsx": workbook.write,
    "json": records.write_document,
    "jsonl": records.write_lines,
    "parquet": parquet.write,
}

COMPRESSIONS: dict[str, Callable[[BinaryIO], Any]] = {
    # Pushshift compresses with a 2 GiB window, which a decompressor refuses unless told.
    "zst": lambda stream: zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: 31}),
    "gz": lambda stream: gzip.GzipFile(fileobj=stream),
}
