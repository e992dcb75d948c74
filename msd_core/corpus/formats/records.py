"""JSON, whole or a record a line. Lines are streamed, since a Reddit dump can outgrow memory."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import pandas as pd

from msd_core.corpus import limits
from msd_core.corpus.filters import line_screen
from msd_core.corpus.formats.cells import (
    CODE_FENCE,
    Parts,
    Reading,
    batched,
    cell_text,
    read_whole,
    text_frame,
)
from msd_core.corpus.formats.platforms import Record, flatten
from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError

_FENCE = re.compile(CODE_FENCE)


def is_lines(start: bytes, named_so: bool) -> bool:
    """Whether a file that begins so has a record a line. Tools give either kind either extension."""
    text = _unfenced(start.decode(json.detect_encoding(start), errors="ignore")).lstrip()
    if text.startswith("["):
        return False
    try:
        end = json.JSONDecoder().raw_decode(text)[1]
    except json.JSONDecodeError:
        return named_so
    return named_so or bool(text[end:].strip())


def _unfenced(text: str) -> str:
    opening = re.match(rf"\s*{CODE_FENCE}", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def read_document(stream: BinaryIO, reading: Reading) -> Iterator[pd.DataFrame]:
    options, content = reading.options, read_whole(stream)
    if not content.strip():
        return
    text = content.decode(options.encoding or json.detect_encoding(content)).removeprefix("\ufeff")
    try:
        records = _records(json.loads(_unfenced(text)))
    except json.JSONDecodeError as error:
        raise _invalid(error.lineno) from None
    limits.check_rows(len(records))
    reading.last_row = len(records)
    yield from _frames(enumerate(records, start=1), options)


def read_lines(stream: BinaryIO, reading: Reading) -> Iterator[pd.DataFrame]:
    options = reading.options
    buffered = io.BufferedReader(stream, 2**16)  # type: ignore[type-var]
    encoding = options.encoding or json.detect_encoding(buffered.peek(4)[:4])
    with io.TextIOWrapper(buffered, encoding) as text:
        yield from _frames(_lines(text, options), options)


def _lines(text: io.TextIOWrapper, options: ImportOptions) -> Iterator[tuple[int, Any]]:
    may_pass = line_screen(options)
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_LINE_CHARACTERS), ""), start=1):
        if len(line) == limits.MAX_LINE_CHARACTERS:
            raise UserError(
                f"Line {number} is longer than the limit of {len(line):,} characters. "
                "Put one post on each line or, if this is one JSON document, name it .json."
            )
        # Some Pushshift files are padded with NUL.
        line = line.strip("\0\ufeff \t\n")
        if line.endswith("}") and not may_pass(line):
            yield number, {}
        elif line and not _FENCE.fullmatch(line):
            try:
                yield number, json.loads(line)
            except json.JSONDecodeError:
                raise _invalid(number) from None


def _invalid(line: int) -> UserError:
    return UserError(f"Line {line} is not valid JSON. Correct it, or export or download the file again.")


def _records(document: Any) -> list[Any]:
    """The records of a list, of an object that wraps one, or of the layouts that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if "columns" in document and "data" in document:
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    values = list(document.values())
    wrapped = [value for value in values if value and isinstance(value, list) and isinstance(value[0], dict)]
    if len(wrapped) > 1:
        raise UserError("It holds more than one list of records. Save each list as a file of its own.")
    if wrapped and "annotations" not in document:
        return wrapped[0]
    if values and all(isinstance(value, list) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if not all(key.isdigit() for key in values[0]):
            return [{"id": key} | record for key, record in document.items()]
        return [{name: cells.get(key) for name, cells in document.items()} for key in values[0]]
    return [document]


def _frames(records: Iterable[tuple[int, Any]], options: ImportOptions) -> Iterator[pd.DataFrame]:
    named = (options.text, options.label, options.id, options.thread, options.author, options.split)
    chosen = frozenset(name for name in named if name)
    for batch in batched((number, _row(number, record, chosen)) for number, record in records):
        names = dict.fromkeys(chain.from_iterable(row for _, row in batch))
        limits.check_columns(len(names))
        columns = {cell_text(name): [cell_text(row.get(name)) for _, row in batch] for name in names}
        yield text_frame(columns, [number for number, _ in batch])


def _row(number: int, record: Any, chosen: frozenset[str]) -> Record:
    if isinstance(record, dict):
        return flatten(record, chosen)
    if record is None or isinstance(record, str):
        return {"text": record}
    raise UserError(f'Record {number} is not a JSON object. Each post should look like {{"text": "..."}}.')


def write_document(parts: Parts, file: BinaryIO) -> None:
    file.write(b"[\n")
    file.writelines(b",\n" + row if number else row for number, row in enumerate(_json_rows(parts)))
    file.write(b"\n]\n")


def write_lines(parts: Parts, file: BinaryIO) -> None:
    file.writelines(row + b"\n" for row in _json_rows(parts))


def _json_rows(parts: Parts) -> Iterator[bytes]:
    # Not DataFrame.to_json, which rounds floats.
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    for frame in parts():
        for record in frame.astype(object).where(frame.notna(), None).to_dict("records"):
            yield encode(record).encode()
