"""How much the reader takes in. Each limit is far above what a study brings."""

from msd_core.errors import UserError

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_POST_CHARACTERS = 100_000
MAX_LINE_CHARACTERS = 10_000_000

_REMEDY = "Divide it or, for a Reddit dump, narrow it with --subreddit, --since or --until."


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(f"It holds more than the limit of {MAX_FILE_BYTES / 1e9:g} GB unpacked. {_REMEDY}")


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"It has more than the limit of {MAX_ROWS:,} rows. {_REMEDY}")


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"It has more than the limit of {MAX_COLUMNS:,} columns. Remove some.")
