"""How much the reader takes in. Each limit is far above what a study brings."""

from msd_core.errors import UserError

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_POST_CHARACTERS = 100_000
MAX_LINE_CHARACTERS = 10_000_000
# Posts shrink to about a tenth when compressed. A small file is let off, as it can do no harm.
MAX_EXPANSION = 200
HARMLESS_BYTES = 100_000_000

_REMEDY = "Divide it or, for a Reddit dump, narrow it with --subreddit, --since or --until."


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(f"It holds more than the limit of {MAX_FILE_BYTES / 1e9:g} GB unpacked. {_REMEDY}")


def check_unpacked(size: int, packed_size: int) -> None:
    check_bytes(size)
    if size > max(HARMLESS_BYTES, MAX_EXPANSION * packed_size):
        raise _swollen()


def check_streamed(size: int, packed_size: int) -> None:
    if size > max(MAX_FILE_BYTES, MAX_EXPANSION * packed_size):
        raise _swollen()


def _swollen() -> UserError:
    return UserError(
        f"It unpacks to more than the limit of {MAX_EXPANSION} times its size, so it is mostly blanks or one "
        "value repeated. Check that it is the right file, and export it again."
    )


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UserError(f"It has more than the limit of {MAX_CELLS:,} cells. Remove columns, or divide it.")


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"It has more than the limit of {MAX_ROWS:,} rows. {_REMEDY}")


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"It has more than the limit of {MAX_COLUMNS:,} columns. Remove some.")
