"""What a model's training posts are like, in a form that can be sent to a colleague."""

import hashlib
from typing import Annotated, Self

from pydantic import BaseModel, Field

from msd_core.corpus.familiarity import Familiar


class _HashedWords(frozenset[str]):
    def __contains__(self, word: object) -> bool:
        return super().__contains__(_hashed(str(word)))


class PackedFamiliar(BaseModel, frozen=True):
    """The words, some of which only one post had, are not spelt out."""

    hashed_words: list[str]
    foreign_words: list[str]
    letters: list[str]
    novelty: Annotated[float, Field(ge=0, le=1)]
    fewest_words: int

    @classmethod
    def of(cls, familiar: Familiar) -> Self:
        is_hashed = isinstance(familiar.words, _HashedWords)
        return cls(
            hashed_words=sorted(familiar.words if is_hashed else map(_hashed, familiar.words)),
            foreign_words=sorted(familiar.foreign_words),
            letters=sorted(familiar.letters),
            novelty=familiar.novelty,
            fewest_words=familiar.fewest_words,
        )

    def unpacked(self) -> Familiar:
        return Familiar(
            _HashedWords(self.hashed_words),
            frozenset(self.foreign_words),
            frozenset(self.letters),
            self.novelty,
            self.fewest_words,
        )


def _hashed(word: str) -> str:
    return hashlib.blake2b(word.encode(errors="replace"), digest_size=4).hexdigest()
