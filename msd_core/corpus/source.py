"""A file to read, on disk or uploaded."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from msd_core.corpus.formats.catalogue import COMPRESSIONS, READERS

EXTENSIONS = (*READERS, *COMPRESSIONS)


@dataclass(frozen=True)
class Source:
    name: str
    content: Path | bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: Path | str) -> Self:
        path = Path(path).expanduser()
        return cls(path.name, path)

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
