"""The one reader: any supported file in, a table of text cells out."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import pandas as pd

from msd_core.corpus import limits
from msd_core.corpus.filters import apply_filters, check_filters
from msd_core.corpus.formats.cells import Reading
from msd_core.corpus.messages import Notify, counted
from msd_core.corpus.opening import choose_reader, unpacked
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.errors import UserError

PIECE_ROWS, _PIECE_BYTES = 20_000, 25_000_000

# Hears what share of the file has been read.
Watcher = Callable[[float], None]

_UNNAMED = re.compile(r"Unnamed: \d+|\.\.\.\d+|__index_level_\d+__|")


@dataclass(frozen=True)
class Table:
    file: str
    cells: pd.DataFrame
    """Text throughout, "" where empty. The index is the row, line or record number that the user sees."""
    notices: tuple[str, ...] = ()


def read_table(source: Source, options: ImportOptions, enough_rows: int | None = None) -> Table:
    """Read the whole file, or stop soon after `enough_rows`."""
    notices: list[str] = []
    reading = Reading(
        options, lambda notice: notices.append(f"{source.name}: {notice}"), not options.filtered
    )
    [cells] = _explained(source, reading, _whole(_passing(source, reading, None), enough_rows))
    return Table(source.name, cells, tuple(notices))


def read_pieces(
    source: Source, options: ImportOptions, notify: Notify, watch: Watcher | None = None
) -> Iterator[Table]:
    """The rows of `read_table`, some thousands at a time. A format that streams may then be any size."""
    reading = Reading(options, lambda notice: notify(f"{source.name}: {notice}"), bounded=False)
    for cells in _explained(source, reading, _pieces(_passing(source, reading, watch))):
        yield Table(source.name, cells)


def _explained(source: Source, reading: Reading, pieces: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The pieces trimmed, and whatever goes wrong in reading them put into words."""
    check_filters(reading.options)
    beyond = ""
    try:
        for cells in _trimmed(pieces):
            beyond = f" past row {cells.index[-1]:,}"
            yield cells
        if beyond:
            return
        problem = "It holds no posts. It needs a header row, and a post on each row below."
    except UserError as error:
        problem = str(error)
    except UnicodeError:
        problem = (
            f"Its text{beyond} is not in the encoding expected. Name it with --encoding, such as cp1252."
        )
    except EOFError:
        problem = "It is cut short, as when a download is interrupted. Download or compress it again."
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        problem = f"{error.strerror}. Check the path and its permissions."
    except MemoryError:
        problem = "There is not enough memory to read it. Close other programs, or divide it."
    except Exception:
        # Each format's library has errors of its own, and any of them may quote a post.
        problem = (
            f"It is damaged{beyond}, has a password, or is not the format that its name says. Save it again."
        )
    # Raised out here so that the library's error, and the text that it holds, is not chained to ours.
    raise UserError(f"{source.name}: {problem}")


def _whole(batches: Generator[pd.DataFrame, None, None], enough_rows: int | None) -> Iterator[pd.DataFrame]:
    kept = []
    rows = size = 0
    names: set[str] = set()
    with closing(batches):
        for batch in batches:
            kept.append(batch)
            rows, size = rows + len(batch), size + _text_bytes(batch)
            limits.check_rows(rows)
            limits.check_bytes(size)
            names.update(batch.columns)
            limits.check_columns(len(names))
            limits.check_cells(rows * len(names))
            if enough_rows is not None and rows >= enough_rows:
                break
    if kept:
        yield pd.concat(kept).fillna("")


def _pieces(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Each has every column met so far, since a JSON record may leave any out."""
    kept = []
    rows = size = 0
    for batch in batches:
        kept.append(batch)
        rows, size = rows + len(batch), size + _text_bytes(batch)
        if rows >= PIECE_ROWS or size >= _PIECE_BYTES:
            piece = pd.concat(kept).fillna("")
            limits.check_columns(piece.shape[1])
            kept, rows, size = [piece.iloc[:0].copy()], 0, 0
            yield piece
    if rows:
        yield pd.concat(kept).fillna("")


def _text_bytes(batch: pd.DataFrame) -> int:
    return int(batch.memory_usage().sum()) - 8 * batch.size


def _passing(source: Source, reading: Reading, watch: Watcher | None) -> Generator[pd.DataFrame, None, None]:
    """Batches of the rows that pass the filters."""
    seen = rows = 0
    reader, compression = choose_reader(source, reading)
    with source.open() as file:
        for batch in reader(unpacked(file, compression), reading):
            if watch:
                watch(
                    min(
                        1,
                        batch.index[-1] / reading.last_row if reading.last_row else file.tell() / source.size,
                    )
                )
            passed = apply_filters(batch, reading.options)
            seen, rows = seen + len(batch), rows + len(passed)
            if len(passed):
                yield passed
    if reading.options.filtered and seen and not rows:
        raise UserError(
            f"None of its {counted(seen, 'row')} passes --subreddit, --since and --until. "
            "Check them, and that the file has subreddit and date columns."
        )
    if rows < seen:
        reading.notify(f"The subreddit and date filters left out {counted(seen - rows, 'row')}.")


def _trimmed(pieces: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Without the index column that pandas and R add, and without empty rows."""
    indexes: dict[str, bool] = {}
    waiting = pd.DataFrame()
    for cells in pieces:
        for name in cells.columns.difference(list(indexes)):
            indexes[name] = bool(_UNNAMED.fullmatch(name) and cells[name].str.fullmatch(r"\s*\d*").all())
        cells = cells.drop(columns=[name for name in cells.columns if indexes[name]])
        if cells.shape[1] == 1 and len(waiting):
            cells = pd.concat([waiting, cells])
        blank = cells.index
        for name in cells.columns:
            if len(blank):
                column = cells[name] if len(blank) == len(cells) else cells[name].loc[blank]
                blank = blank[(column == "") | column.str.isspace()]
        if cells.shape[1] == 1:
            # With one column, an empty cell is an empty post and keeps its place, if another post follows.
            posts = cells.index <= cells.index.difference(blank).max()
            cells, waiting = cells[posts], cells[~posts]
            limits.check_rows(len(waiting))
        elif len(blank):
            cells = cells.drop(index=blank)
        if not cells.empty:
            yield cells
