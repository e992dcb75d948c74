"""CSV and TSV, as Excel, R, SPSS and pandas save them."""

import codecs
import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

import charset_normalizer
import pandas as pd
import pyarrow as pa

from msd_core.corpus import formulas, headers, limits
from msd_core.corpus.formats.cells import Parts, Reading
from msd_core.corpus.formats.grid import HEADER_SEARCH_ROWS, header_score, read_grid
from msd_core.corpus.messages import Notify
from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError

_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 200_000
_BLOCK = 2**20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

csv.field_size_limit(limits.MAX_LINE_CHARACTERS)
_WRITTEN_ROWS = 20_000


def read(stream: BinaryIO, reading: Reading) -> Iterator[pd.DataFrame]:
    options = reading.options
    encoding = options.encoding or _encoding(_telling_block(stream), reading.notify)
    stream.seek(0)
    # Line breaks are quick to count, but some lie inside posts.
    breaks = _line_breaks(stream) if reading.bounded else 0
    text = io.TextIOWrapper(stream, encoding, newline="")
    _rewind(text)
    sample = text.read(_SAMPLE_CHARACTERS)
    separator = max(_SEPARATORS, key=lambda separator: _best_header(sample, separator, options)[0])
    header = _best_header(sample, separator, options)[1]
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(1, len(header)))
    if breaks > most:
        rows = sum(1 for _ in islice(_rows(text, separator, spaced), 1, most + 2))
        limits.check_rows(rows)
        limits.check_cells(rows * len(header))
    for batch in read_grid(_rows(text, separator, spaced), reading):
        # Every table that we export has this column. In other files an apostrophe is the writer's own.
        if "post_id" in batch and not headers.is_missom(batch.columns):
            names = formulas.unescape(batch.columns.to_series()).tolist()
            batch = batch.apply(formulas.unescape).set_axis(names, axis="columns")
        yield batch


def _telling_block(stream: BinaryIO) -> bytes:
    """The first that is not all ASCII, which every encoding here shares. It may lie far into the file."""
    first = stream.read(_BLOCK)
    blocks = chain([first], iter(partial(stream.read, _BLOCK), b""))
    block = bytearray(next((block for block in blocks if not block.isascii()), first))
    # Read on to the end of a character.
    while len(block) < 2 * _BLOCK and not block[-2:].isascii() and (more := stream.read(4)):
        block += more
    return bytes(block)


def _line_breaks(stream: BinaryIO) -> int:
    blocks = iter(partial(stream.read, _BLOCK), b"")
    return sum(max(block.count(b"\n"), block.count(b"\r")) for block in blocks)


def _rewind(text: io.TextIOWrapper) -> None:
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    _rewind(text)
    while line := text.readline(limits.MAX_LINE_CHARACTERS):
        if len(line) == limits.MAX_LINE_CHARACTERS:
            raise csv.Error("field limit")
        yield line


def _encoding(content: bytes, notify: Notify) -> str:
    match = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise UnicodeError
    if match.encoding == "cp1252":
        notify("It was read as Windows-1252. If accents look wrong, name its encoding with --encoding.")
    return match.encoding


def _best_header(sample: str, separator: str, options: ImportOptions) -> tuple[tuple[int, ...], list[str]]:
    """How well the likeliest header reads with this separator, and its cells."""
    rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), HEADER_SEARCH_ROWS)
    scored = [((*header_score(row, options), len(row)), row) for row in rows if row]
    # With no known name to go by, the first row decides: posts are full of commas.
    known = [(score, row) for score, row in scored if score[1]] or scored[:1]
    return max(known, key=lambda pair: pair[0]) if known else ((), [])


def _rows(text: io.TextIOWrapper, separator: str, spaced: bool) -> Iterator[list[str]]:
    number = 1
    try:
        # Strict, because one stray quote would otherwise swallow the posts after it.
        for row in csv.reader(_lines(text), delimiter=separator, skipinitialspace=spaced, strict=True):
            yield row
            number += 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise UserError(
                f"Row {number} has a cell over the limit of {limits.MAX_LINE_CHARACTERS:,} characters. "
                "Check it for a quotation mark that is not closed."
            ) from None
        raise UserError(
            f"Row {number} has a quotation mark that is not closed or not doubled. "
            "Correct it, or save the file again from a spreadsheet."
        ) from None


def write(parts: Parts, file: BinaryIO, separator: str) -> None:
    # Without a byte-order mark, Excel reads UTF-8 as Windows-1252. Plain ASCII needs none.
    if not all(map(_is_ascii, parts())):
        file.write(codecs.BOM_UTF8)
    slices = (
        part.iloc[start : start + _WRITTEN_ROWS]
        for part in parts()
        for start in range(0, len(part) or 1, _WRITTEN_ROWS)
    )
    for number, frame in enumerate(slices):
        safe = frame.copy(deep=False)
        for name in frame.select_dtypes(exclude=["number", "bool"]):
            safe[name] = formulas.escape(frame[name].astype("str"))
        # Arrow spells a float out in a third of the time, and as exactly.
        for name in frame.select_dtypes("float"):
            safe[name] = pd.array(pa.array(frame[name]).cast(pa.large_string()), dtype="str")
        header = number == 0 and formulas.escape(pd.Series(frame.columns, dtype="str")).tolist()
        file.write(safe.to_csv(sep=separator, index=False, header=header, lineterminator="\r\n").encode())


def _is_ascii(frame: pd.DataFrame) -> bool:
    texts = [pd.Series(frame.columns), *(cells for _, cells in frame.select_dtypes(exclude="number").items())]
    return all(cells.dropna().astype("str").str.isascii().all() for cells in texts)
