"""One coder's reading of one post, and when the readings of a post count as settled."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from msd_core.coding.codebook import STRESS, Codebook
from msd_core.graph.words import phrases, words

# A search engine finds a post from a run of about this many words.
QUOTED_WORDS = 5


class Status(StrEnum):
    OPEN = "open"
    CODED = "coded"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Code:
    status: Status = Status.OPEN
    categories: tuple[str, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()  # The words that show it, as character offsets.
    note: str = ""
    paraphrase: str = ""
    codebook: int = 1  # The version that the coder had before them.


class Outcome(StrEnum):
    WAITING = "waiting"
    AGREED = "agreed"
    SINGLE = "coded once"
    DISPUTED = "disputed"
    SKIPPED = "skipped"
    ADJUDICATED = "adjudicated"


@dataclass(frozen=True)
class Settlement:
    outcome: Outcome
    categories: frozenset[str] = frozenset()
    # The categories that were on offer. Of any other, its absence says nothing.
    asked: frozenset[str] = frozenset()

    @property
    def settled(self) -> bool:
        return self.outcome in (Outcome.AGREED, Outcome.SINGLE, Outcome.ADJUDICATED)


@dataclass(frozen=True)
class Editions:
    """A codebook as it is now, and what each of its versions offered, in today's terms."""

    book: Codebook
    offered: Mapping[int, frozenset[str]]
    # Thousands of codes share a few dozen answers.
    _meanings: dict[tuple[str, ...], frozenset[str]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, versions: list[Codebook]) -> "Editions":
        book = versions[-1]
        return cls(book, {old.number: book.resolve(c.key for c in old.active) for old in versions})

    def chosen(self, code: Code) -> frozenset[str]:
        if code.categories not in self._meanings:
            self._meanings[code.categories] = self.book.resolve(code.categories)
        return self._meanings[code.categories]

    def asked(self, code: Code) -> frozenset[str]:
        offered, chosen = self.offered[code.codebook], self.chosen(code)
        return offered if chosen <= offered else offered | chosen


def settle(codes: Collection[Code], ruling: Code | None, closed: bool, editions: Editions) -> Settlement:
    """`codes` has one for each of the post's coders, begun or not. `ruling` is the adjudicator's."""
    if ruling and ruling.status == Status.CODED:
        return Settlement(Outcome.ADJUDICATED, editions.chosen(ruling), editions.asked(ruling))
    done = [code for code in codes if code.status == Status.CODED]
    answers = {editions.chosen(code) for code in done}
    if len(answers) > 1:
        return Settlement(Outcome.DISPUTED)
    if not closed and any(code.status == Status.OPEN for code in codes):
        return Settlement(Outcome.WAITING)
    if not done:
        skipped = any(code.status == Status.SKIPPED for code in codes)
        return Settlement(Outcome.SKIPPED if skipped else Outcome.WAITING)
    asked = frozenset[str]().union(*map(editions.asked, done))
    return Settlement(Outcome.AGREED if len(done) > 1 else Outcome.SINGLE, answers.pop(), asked)


def backed_by_a_coder(settlement: Settlement, codes: Collection[Code]) -> bool:
    """Whether a coder gave the settled stress label. An adjudicator, who need not be blind, may give any."""
    stress = STRESS in settlement.categories
    return any(code.status == Status.CODED and (STRESS in code.categories) == stress for code in codes)


def quotes(paraphrase: str, text: str) -> bool:
    """Whether it repeats enough of the post, word for word, for a search to find the writer."""
    said, original = words(paraphrase), words(text)
    length = min(QUOTED_WORDS, len(said), len(original))
    return length > 0 and not phrases(said, length).isdisjoint(phrases(original, length))
