"""Rows as a spreadsheet shows them: finds the header under any title, and makes a table of the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from msd_core.corpus import headers, limits
from msd_core.corpus.formats.cells import CODE_FENCE, Reading, batched, text_frame
from msd_core.corpus.messages import counted
from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError

HEADER_SEARCH_ROWS = 50


def header_score(row: Sequence[str], options: ImportOptions) -> tuple[bool, bool, bool]:
    """The header is the first row that scores best: it names the text, or any column, or is no mere title.

    Names are not counted, since a later row can hold more of them as values ("comment", "stress").
    """
    names_text = headers.names_text(row, options.text)
    return names_text, names_text or headers.names_any(row), _filled(row) > 1


def read_grid(rows: Iterable[list[str]], reading: Reading) -> Iterator[pd.DataFrame]:
    numbered = enumerate(rows, start=1)
    top = list(islice(numbered, HEADER_SEARCH_ROWS))
    if not top:
        return
    number, header = _find_header(top, reading.options)
    limits.check_columns(len(header))
    if above := sum(any(row) for _, row in top[: number - 1]):
        reading.notify(f"The header is on row {number}. Left out above it: {counted(above, 'row')}.")
    names = _distinct(header)
    for batch in batched(_body(chain(top[number:], numbered), header, reading)):
        numbers, cells = zip(*batch, strict=True)
        yield text_frame(dict(zip(names, zip(*cells, strict=True), strict=True)), list(numbers))


def _find_header(top: list[tuple[int, list[str]]], options: ImportOptions) -> tuple[int, list[str]]:
    best = max(top, key=lambda row: header_score(row[1], options))
    if options.text:
        return best
    # Titles and notes are narrow. Under a full row, "text" or "tweet" is a value rather than a header.
    full = max(3, _filled(best[1]))
    return next((row for row in top[: best[0]] if _filled(row[1]) >= full), best)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header):
        name = cell.strip() or f"Unnamed: {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _body(
    rows: Iterable[tuple[int, list[str]]], header: list[str], reading: Reading
) -> Iterator[tuple[int, list[str]]]:
    width = len(header)
    short = first_short = repeated = first_repeated = 0
    for number, row in rows:
        if reading.bounded:
            limits.check_rows(number - 1)
        if (not row and width > 1) or (len(row) == 1 and re.fullmatch(CODE_FENCE, row[0])):
            continue
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise UserError(
                f"Row {number} has {len(row)} cells and the header has {width}. Put quotes around any post "
                "that holds the separator, or save the file again from a spreadsheet."
            )
        if row == header and width > 1:
            repeated, first_repeated = repeated + 1, first_repeated or number
            continue
        if len(row) < width and any(cell.strip() for cell in row):
            short, first_short = short + 1, first_short or number
        yield number, row if len(row) == width else (row + [""] * width)[:width]
    if repeated:
        reading.notify(
            f"The header is repeated on {counted(repeated, 'row')}, first on row {first_repeated}."
        )
    if short:
        reading.notify(
            f"Cells are missing from {counted(short, 'row')}, first from row {first_short}, and were read "
            "as empty. Check that no post is broken across rows."
        )
