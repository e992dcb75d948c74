"""Work that Arrow, NumPy and SciPy do without Python's lock, shared among the processor's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_BATCH_TEXTS = 4096

_T = TypeVar("_T")
_R = TypeVar("_R")


def on_every_core(work: Callable[[_T], _R], parts: Sequence[_T]) -> list[_R]:
    """The results in order. As for Arrow's own work, `OMP_NUM_THREADS` limits the threads."""
    if len(parts) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return list(threads.map(work, parts))


def by_batch(work: Callable[[Any], _R], texts: pd.Series | Sequence[str]) -> list[_R]:
    """`work` on one or more Arrow arrays that together hold `texts`."""
    column = pa.table({"text": pa.array(texts, pa.large_string())})["text"]
    starts = range(0, max(len(column), 1), _BATCH_TEXTS)
    return on_every_core(lambda start: work(column[start : start + _BATCH_TEXTS].combine_chunks()), starts)


def matching(texts: pd.Series, pattern: str) -> NDArray[np.bool_]:
    """Which of `texts` hold the RE2 `pattern`, in any case."""
    found = by_batch(lambda batch: pc.match_substring_regex(batch, pattern, ignore_case=True), texts)
    return pa.chunked_array(found).fill_null(False).to_numpy()
