"""Turn the settled labels of closed rounds into a corpus's next version."""

from dataclasses import dataclass
from functools import lru_cache

from msd_core.coding.codebook import Task
from msd_core.coding.codes import Outcome, backed_by_a_coder
from msd_core.coding.relabelling import Change, Label, Relabelled, relabel
from msd_core.errors import UserError
from msd_core.store.corpora import all_versions, save_version
from msd_core.store.records import Corpus
from msd_core.store.rounds import Round
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.coding.ledger import current_items
from msd_core.workspace.coding.queues import Queue
from msd_core.workspace.coding.review import Review, review
from msd_core.workspace.coding.rounds import list_rounds
from msd_core.workspace.contents.corpora import find_corpus, load_posts

# What a model's uncertain posts leave behind is the easy ones. Once more than this share of the unlabelled
# posts has gone that way, a random sample of the rest would flatter any score measured on it.
MOST_SKIMMED = 0.05


@dataclass(frozen=True)
class Plan:
    corpus: Corpus  # The latest version.
    result: Relabelled
    disputed: int  # Posts that wait for an adjudicator.
    open_rounds: int
    skimmed_rounds: int  # Random ones whose posts join train only: see `MOST_SKIMMED`.
    withheld: int

    @property
    def counts(self) -> dict[Change, int]:
        found = self.result.changes.value_counts()
        return {change: int(found[change]) for change in Change if change in found}


def list_versions(workspace: Workspace, corpus: Corpus) -> list[Corpus]:
    """Newest first."""
    require(workspace, Action.READ, corpus)
    return [version for version in reversed(all_versions(workspace).values()) if version.id == corpus.id]


def plan_version(workspace: Workspace, corpus: Corpus) -> Plan:
    """What a new version would change. Where rounds differ on a post, the later one counts."""
    require(workspace, Action.MANAGE, corpus)
    corpus = find_corpus(workspace, corpus.name)
    rounds = list_rounds(workspace, corpus, Task.LABELS)
    reviews = [review(workspace, round_) for round_ in rounds if round_.closed]
    skimmed = {seen.round.id for seen in reviews if _is_skimmed(workspace, seen, rounds)}
    outcomes = {row: item.settlement.outcome for seen in reviews for row, item in seen.items.items()}
    labels = []
    for seen in reviews:
        fair = seen.round.blind and seen.round.queue == Queue.RANDOM and seen.round.id not in skimmed
        settled = {row: item for row, item in seen.items.items() if item.settlement.settled}
        blind = {
            row
            for row, item in settled.items()
            if not item.ruling or backed_by_a_coder(item.settlement, [s.code for s in item.codes.values()])
        }
        labels += [
            Label(row, item.settlement, fair and row in blind, row in blind and item.partner in blind)
            for row, item in settled.items()
        ]
    return Plan(
        corpus,
        _relabelled(corpus, tuple(labels)),
        disputed=sum(outcome == Outcome.DISPUTED for outcome in outcomes.values()),
        open_rounds=len(rounds) - len(reviews),
        skimmed_rounds=len(skimmed),
        withheld=sum(seen.withheld for seen in reviews),
    )


def make_version(workspace: Workspace, corpus: Corpus) -> Corpus:
    """New runs train on it. Runs already made keep the version that they were judged on."""
    plan = plan_version(workspace, corpus)
    if not plan.result.differs:
        raise UserError("No settled label differs from the corpus. Label posts, and close their round.")
    return save_version(workspace, plan.corpus, plan.result.posts)


@lru_cache(maxsize=2)
def _relabelled(corpus: Corpus, labels: tuple[Label, ...]) -> Relabelled:
    return relabel(load_posts(corpus, metadata=True), labels)


def _is_skimmed(workspace: Workspace, seen: Review, rounds: list[Round]) -> bool:
    if seen.round.queue != Queue.RANDOM:
        return False
    taken = {
        row
        for earlier in rounds
        if earlier.id < seen.round.id and earlier.queue == Queue.UNCERTAIN
        for row, item in current_items(workspace, earlier, seen.editions).items()
        if item.codes or not earlier.closed or earlier.closed > seen.round.created
    }
    return len(taken) > MOST_SKIMMED * list_versions(workspace, seen.round.corpus)[-1].report.unlabelled
