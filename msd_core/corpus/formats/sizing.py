"""Finds what a file would unpack to, without holding it, so that one past a limit is refused at once."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from xlsxwriter.utility import xl_cell_to_rowcol

from msd_core.corpus import limits
from msd_core.errors import UserError

# Rows that are not all held are measured first only in a file this small, as measuring unpacks it twice.
MEASURED_BYTES = 20_000_000

_BLOCK = 2**20
# A cell that is only formatted closes at once, and takes up no room.
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")
_SHARED_USE = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)<""")
_SHARED_END = re.compile(rb"(?:</(?:\w+:)?si|<(?:\w+:)?si\s*/)>")
_SPARSE_CELLS = 5_000_000


def check_lines(unpacked: IO[bytes], packed_size: int, bounded: bool) -> None:
    """For a record a line. Unbounded, the limits lift as far as a real dump of this size could need."""
    size = lines = 0
    while block := unpacked.read(_BLOCK):
        size, lines = size + len(block), lines + block.count(b"\n")
        if bounded:
            limits.check_bytes(size)
            limits.check_rows(lines)
        elif lines > max(limits.MAX_ROWS, packed_size):
            raise UserError(
                f"It has more than {limits.MAX_ROWS:,} lines, and is too small for them to be different "
                "posts. Check that it is the right file, and download it again."
            )
        else:
            limits.check_streamed(size, packed_size)


def check_archive(unpacked: IO[bytes], packed_size: int) -> None:
    size = 0
    while block := unpacked.read(_BLOCK):
        size += len(block)
        limits.check_unpacked(size, packed_size)


def check_parquet(stream: IO[bytes], bounded: bool) -> None:
    """A dictionary holds a value once, however many rows repeat it, so the footer's sizes say too little."""
    packed_size, footer = stream.seek(0, io.SEEK_END), pq.read_metadata(stream)
    limits.check_columns(footer.num_columns)
    if not bounded and packed_size > MEASURED_BYTES:
        return
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    if bounded:
        limits.check_rows(footer.num_rows)
        limits.check_cells(sum(chunk.num_values for chunk in chunks))
    check = limits.check_unpacked if bounded else limits.check_streamed
    check(sum(chunk.total_uncompressed_size for chunk in chunks), packed_size)
    coded = {c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY" and c.has_dictionary_page}
    size = 0
    file = pq.ParquetFile(stream, read_dictionary=list(coded))
    for batch in file.iter_batches(columns=list(coded)):
        size += sum(map(_spelled_out, batch.columns))
        check(size, packed_size)


def _spelled_out(cells: pa.Array) -> int:
    if isinstance(cells, pa.DictionaryArray):
        return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)
    if isinstance(cells, pa.StructArray):
        return sum(map(_spelled_out, cells.flatten()))
    return _spelled_out(cells.values) if pa.types.is_nested(cells.type) else int(cells.nbytes)


def check_workbook(archive: zipfile.ZipFile, packed_size: int) -> None:
    """The reader fills a sheet's whole rectangle, and copies a shared string into each cell that uses it."""
    size = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(size, packed_size)
    lengths = np.array(
        [
            len(string)
            for piece in _pieces(archive, "sharedstrings.xml", b"</si>")
            for string in _SHARED_END.split(piece)[:-1]
        ],
        dtype=np.int64,
    )
    for name in archive.namelist():
        if not re.search(r"(?i)worksheets/[^/]+\.xml$", name):
            continue
        filled = height = width = 0
        for piece in _pieces(archive, name, b"row>"):
            size += int(lengths[list(map(int, _SHARED_USE.findall(piece)))].sum())
            limits.check_unpacked(size, packed_size)
            if cells := _FILLED_CELL.findall(piece):
                columns, rows = map(set, zip(*cells, strict=True))
                filled, height = filled + len(cells), max(height, *map(int, rows))
                width = max(width, *(xl_cell_to_rowcol(f"{each.decode()}1")[1] + 1 for each in columns))
        if height * width > max(_SPARSE_CELLS, 20 * filled):
            raise UserError(
                f"A sheet reaches to row {height:,} and column {width:,}, but is nearly all empty. "
                "Delete its stray cells (Ctrl+End finds the last), or save the posts as CSV."
            )
        limits.check_cells(height * width)


def _pieces(archive: zipfile.ZipFile, ending: str, closing: bytes) -> Iterator[bytes]:
    """The XML of the members whose names have this ending, cut only after a `closing`."""
    for name in archive.namelist():
        if name.lower().endswith(ending.lower()):
            with archive.open(name) as member:
                waiting: list[bytes] = []
                while block := member.read(_BLOCK):
                    head, found, tail = block.rpartition(closing)
                    if found:
                        yield b"".join([*waiting, head, found])
                        waiting.clear()
                    waiting.append(tail)
                yield b"".join(waiting)
