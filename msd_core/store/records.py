"""What the catalogue's rows are read as."""

from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from msd_core.corpus.report import ImportReport
from msd_core.evaluation.metrics import Metrics
from msd_core.evaluation.predictions import Rule
from msd_core.models.catalogue import blueprint_title
from msd_core.models.interface import Blueprint
from msd_core.models.prompted.prompt import Backend, Prompt
from msd_core.schema import LABEL
from msd_core.study.design import Design

# SQLite keeps no time zone. Every time in it is UTC.
Moment = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=UTC))]

# A corpus's own versions are numbered from 1.
STAND_IN_VERSION = 0


class Corpus(BaseModel, frozen=True):
    """One version of a corpus."""

    id: int
    name: str
    fictional: bool
    restricted: bool  # No post of it goes to another host, and only an admin exports its text.
    version_id: int
    number: int
    folder: Path
    fingerprint: str
    report: ImportReport
    created: Moment

    def __hash__(self) -> int:
        return hash(self.folder)

    @property
    def stand_in(self) -> bool:
        """Whether it came with a run from a bundle, and so has held-out labels but no text."""
        return self.number == STAND_IN_VERSION


class RunFacts(BaseModel, frozen=True):
    """What is fixed about any run when it finishes."""

    rule: Rule
    test: Metrics
    collapsed: bool
    seconds: float
    corpus_fingerprint: str
    libraries: dict[str, str]


class Facts(RunFacts, frozen=True):
    """Of a trained model."""

    blueprint: Blueprint
    planned_seconds: float
    # Of a cascade: the share of validation posts that its teacher answers for.
    passed_on: float | None = Field(default=None, exclude_if=lambda share: share is None)


class PromptedFacts(RunFacts, frozen=True):
    prompt: Prompt
    shot_rows: tuple[int, ...]  # Nearest shots differ by post, and are in the scores' `shot_rows`.
    split: str  # The one that was asked about.
    limit: int | None


class RowProblem(BaseModel, frozen=True):
    row: int  # As the user sees it in the file.
    reason: str


class ImportedFacts(RunFacts, frozen=True):
    """Of a run made elsewhere."""

    file: str
    answer_column: str
    matched: int
    unmatched: tuple[RowProblem, ...]
    conflicts: tuple[RowProblem, ...]

    @property
    def problems(self) -> list[RowProblem]:
        return sorted((*self.unmatched, *self.conflicts), key=lambda problem: problem.row)


class Run(BaseModel, frozen=True):
    id: int
    name: str
    corpus: Corpus  # The version that it was trained on.
    folder: Path
    facts: Facts | PromptedFacts | ImportedFacts
    created: Moment

    def __hash__(self) -> int:
        return hash(self.folder)

    @property
    def has_graph(self) -> bool:
        return self.facts.rule.lambda_ is not None

    @property
    def title(self) -> str:
        if self.blueprint:
            return blueprint_title(self.blueprint)
        return self.prompt.title if self.prompt else "Answers made elsewhere"

    @property
    def blueprint(self) -> Blueprint | None:
        """None unless the run was trained."""
        return self.facts.blueprint if isinstance(self.facts, Facts) else None

    @property
    def passed_on(self) -> float | None:
        """None unless the run was distilled."""
        return self.facts.passed_on if isinstance(self.facts, Facts) else None

    @property
    def prompt(self) -> Prompt | None:
        """None unless the run was prompted here."""
        return self.facts.prompt if isinstance(self.facts, PromptedFacts) else None

    @property
    def targets(self) -> tuple[str, ...]:
        """The label's column, then any factors'."""
        return self.blueprint.targets if self.blueprint else (LABEL,)

    @property
    def can_score(self) -> bool:
        """Whether it has a model on this machine, with which to score new posts."""
        return bool(self.blueprint or (self.prompt and self.prompt.backend is not Backend.ENDPOINT))

    @property
    def has_probabilities(self) -> bool:
        """False for a run that gives bare labels."""
        return not self.facts.rule.bare


class Study(BaseModel, frozen=True):
    id: int
    corpus: Corpus
    design: Design
    created: Moment


class StoredCell(BaseModel, frozen=True):
    folder: Path
    facts: Facts


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.WAITING, JobState.RUNNING)


class LossPoint(BaseModel, frozen=True):
    stage: str
    step: int
    loss: float


class JobProgress(BaseModel, frozen=True):
    stage: str = "Starting"
    fraction: float = 0.0
    seconds_left: float | None = None
    losses: tuple[LossPoint, ...] = ()


class Job(BaseModel, frozen=True):
    id: int
    kind: str
    title: str
    request: dict[str, Any]
    heavy: bool  # Heavy jobs take turns; the others start at once.
    state: JobState
    pid: int | None
    process_started: float | None
    progress: JobProgress
    error: str | None
    dismissed: bool
    created: Moment

    @property
    def active(self) -> bool:
        return self.state in ACTIVE
