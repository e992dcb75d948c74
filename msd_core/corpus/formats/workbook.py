"""Excel workbooks."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import xlsxwriter
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum
from xlsxwriter.exceptions import FileCreateError

from msd_core.corpus import headers
from msd_core.corpus.formats import sizing
from msd_core.corpus.formats.cells import Parts, Reading, cell_text, read_whole
from msd_core.corpus.formats.grid import HEADER_SEARCH_ROWS, read_grid
from msd_core.corpus.messages import listed
from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError

EXCEL_ROWS = 1_048_576
_EXCEL_CELL_CHARACTERS = 32_767


def read(stream: BinaryIO, reading: Reading) -> Iterator[pd.DataFrame]:
    content = read_whole(stream)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sizing.check_workbook(archive, len(content))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = _choose_sheet(book, reading.options)
    reading.last_row = sheet.total_height + 1
    if len(book.sheet_names) > 1:
        reading.notify(f"Only the sheet '{sheet.name}' was read. Choose another with --sheet.")
    yield from read_grid(_rows(sheet), reading)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.height:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row]


def _choose_sheet(book: CalamineWorkbook, options: ImportOptions) -> CalamineSheet:
    if options.sheet:
        if options.sheet not in book.sheet_names:
            raise UserError(f"It has no such sheet. Give --sheet one of: {listed(book.sheet_names)}.")
        return book.get_sheet_by_name(options.sheet, load_merged_cells=False)
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
    filled = [sheet for sheet in sheets if sheet.height] or sheets[:1]
    candidates = [sheet for sheet in filled if _has_posts(sheet, options)] or filled
    if len(candidates) > 1:
        names = listed(sheet.name for sheet in candidates)
        raise UserError(f"More than one sheet could hold the posts: {names}. Choose one with --sheet.")
    return candidates[0]


def _has_posts(sheet: CalamineSheet, options: ImportOptions) -> bool:
    return any(headers.names_text(row, options.text) for row in islice(_rows(sheet), HEADER_SEARCH_ROWS))


def check_fits(rows: int) -> None:
    if rows >= EXCEL_ROWS:
        raise UserError(f"An Excel sheet holds {EXCEL_ROWS:,} rows at most. Write CSV or Parquet instead.")


def write(parts: Parts, file: BinaryIO) -> None:
    check_fits(sum(map(len, parts())))
    settings = {
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    # Left to itself, XlsxWriter would put the posts in the shared temporary folder.
    if isinstance(file, io.BytesIO):
        settings["in_memory"] = True
    else:
        settings |= {"constant_memory": True, "tmpdir": str(Path(file.name).parent)}
    try:
        with xlsxwriter.Workbook(file, settings) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for row, cells in enumerate(_cell_rows(parts)):
                for column, value in enumerate(cells):
                    if isinstance(value, str):
                        _write_text(sheet, row, column, value)
                    elif value is not None:
                        sheet.write(row, column, value)
    except FileCreateError as error:
        raise error.args[0] from None


def _cell_rows(parts: Parts) -> Iterator[list[Any]]:
    for number, frame in enumerate(parts()):
        if number == 0:
            yield list(map(str, frame.columns))
        yield from frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _EXCEL_CELL_CHARACTERS:
        raise UserError(
            f"Row {row + 1} has a cell longer than Excel's limit of {_EXCEL_CELL_CHARACTERS:,} "
            "characters. Export as CSV or Parquet."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for markup of its own, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
