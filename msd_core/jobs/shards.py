"""The finished parts of a file's predictions, kept beside the file that they will become."""

import hashlib
import hmac
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout

from msd_core.corpus.writing import DRAFT_PREFIX, write_parts, write_table
from msd_core.errors import UserError
from msd_core.store.files.disk import explaining

_LOCK, _SHARD = "lock", "shard-{}.parquet"


@dataclass(frozen=True)
class Shards:
    """A shard is named by a hash of its posts and of how they were scored, so it can stand in for no other.

    The file's own name and size play no part: when a bad row is corrected, the shards before it still serve.
    """

    folder: Path
    salt: bytes = field(repr=False)

    def name(self, posts: pd.DataFrame) -> str:
        digest = hmac.new(self.salt, str(posts.index[0]).encode(), hashlib.sha256)
        for batch in pa.Table.from_pandas(posts, preserve_index=False).combine_chunks().to_batches():
            digest.update(batch.serialize())
        return digest.hexdigest()[:32]

    def load(self, name: str) -> pd.DataFrame | None:
        """None if it is missing or damaged."""
        with suppress(OSError, ValueError):
            return self._read(name)
        return None

    def save(self, name: str, table: pd.DataFrame) -> None:
        write_table(table, self.folder / _SHARD.format(name))

    def join(self, names: Sequence[str], out: Path) -> None:
        write_parts(lambda: map(self._read, names), out, drafts=self.folder)

    def _read(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.folder / _SHARD.format(name), use_threads=False)


@contextmanager
def shards_for(out: Path, salt: bytes) -> Iterator[Shards]:
    """For one process at a time. They are removed unless the block fails with some of them finished."""
    folder = out.with_name(f"{out.name}.partial")
    lock = FileLock(folder / _LOCK, mode=0o600, blocking=False)
    with explaining(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise UserError(
                f"Another process is writing {out}. Wait for it, or choose another name."
            ) from None
    try:
        # What a killed process was in the middle of.
        for draft in folder.glob(f"{DRAFT_PREFIX}*"):
            shutil.rmtree(draft, ignore_errors=True)
        yield Shards(folder, salt)
        for shard in folder.glob(_SHARD.format("*")):
            shard.unlink()
    finally:
        lock.release()
        with suppress(Timeout, OSError):
            with lock:
                (folder / _LOCK).unlink()
            # This fails if a shard is left, or a file of the user's own.
            folder.rmdir()
