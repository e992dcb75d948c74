"""Finds which reader a file needs, and refuses at once a file that is past a limit."""

import codecs
from pathlib import PurePath
from typing import BinaryIO

from msd_core.corpus import limits
from msd_core.corpus.formats import delimited, parquet, records, sizing
from msd_core.corpus.formats.catalogue import COMPRESSIONS, READERS, Reader
from msd_core.corpus.formats.cells import Reading
from msd_core.corpus.source import EXTENSIONS, Source
from msd_core.errors import UserError


def choose_reader(source: Source, reading: Reading) -> tuple[Reader, str | None]:
    """Its reader and its compression. A format that cannot stream keeps its limits, whatever was asked."""
    *_, inner, outer = "", *PurePath(source.name.lower()).name.split(".")
    compression = outer if outer in COMPRESSIONS else None
    # Pushshift names its dumps RS_2024-01.zst, with no inner extension.
    extension = (inner if inner in READERS else "jsonl") if compression else outer
    with source.open() as file:
        if extension not in READERS:
            raise UserError(f"This kind of file cannot be read. Save it as one of: {', '.join(EXTENSIONS)}.")
        _check_encoding(reading.options.encoding)
        reader = READERS[extension]
        if reader in (records.read_lines, records.read_document):
            start = unpacked(file, compression).read(2**20)
            by_line = records.is_lines(start, named_so=reader is records.read_lines)
            reader = records.read_lines if by_line else records.read_document
    if not (reader in (records.read_lines, delimited.read) or (reader is parquet.read and not compression)):
        reading.bounded = True
    _check_size(source, reader, compression, reading.bounded)
    return reader, compression


def unpacked(file: BinaryIO, compression: str | None) -> BinaryIO:
    return COMPRESSIONS[compression](file) if compression else file


def _check_size(source: Source, reader: Reader, compression: str | None, bounded: bool) -> None:
    if bounded:
        limits.check_bytes(source.size)
    elif source.size > sizing.MEASURED_BYTES or not compression:
        return
    with source.open() as file:
        if reader is records.read_lines or not bounded:
            sizing.check_lines(unpacked(file, compression), source.size, bounded)
        elif compression:
            sizing.check_archive(unpacked(file, compression), source.size)


def _check_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise UserError(f"'{encoding}' is not an encoding. Try --encoding utf-8, utf-16 or cp1252.") from None
