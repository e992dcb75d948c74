"""Every format's cells become text, so that `007` and `NA` survive and all formats read alike."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any, BinaryIO, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from msd_core.corpus import limits
from msd_core.corpus.messages import Notify
from msd_core.corpus.options import ImportOptions

BATCH_ROWS = 5_000
# doccano's CSV joins a post's labels so, and lists in other formats follow it.
LIST_SEPARATOR = "#"
# A chat puts a file between two such lines, and they get copied along with it.
CODE_FENCE = r"```[a-z]*"

# A table to write, in parts that have the same columns. A writer may go through them more than once.
Parts = Callable[[], Iterable[pd.DataFrame]]

_T = TypeVar("_T")


@dataclass
class Reading:
    """What a format's reader is told, and what it can tell."""

    options: ImportOptions
    notify: Notify
    bounded: bool = True
    """Whether every row will be held in memory, so that the limits on a whole file apply."""
    last_row: int | None = None
    """Set by a reader whose place in the file says nothing of how far it has come."""


def read_whole(stream: BinaryIO) -> bytes:
    content = io.BytesIO()
    while block := stream.read(2**24):
        limits.check_bytes(content.tell() + len(block))
        content.write(block)
    return content.getvalue()


def batched(items: Iterable[_T]) -> Iterator[list[_T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can hold half of an emoji, which no Unicode column can.
        return value if value.isascii() else value.encode(errors="ignore").decode()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return LIST_SEPARATOR.join(map(cell_text, value))
    if isinstance(value, list | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def text_frame(columns: Mapping[str, Sequence[str]], rows: Sequence[int]) -> pd.DataFrame:
    limits.check_columns(len(columns))
    texts = {
        name: pd.array(pa.array(cells, pa.large_string()), dtype="str") for name, cells in columns.items()
    }
    return pd.DataFrame(texts, index=np.array(rows, dtype=np.int64))
