"""What an import did, in a form that is safe to store and show: it holds no post text."""

from pydantic import BaseModel, ConfigDict


class SkippedRow(BaseModel):
    model_config = ConfigDict(frozen=True)

    row: int
    reason: str
    file: str


class ImportReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    posts: int
    positive: int
    negative: int
    unlabelled: int
    skipped: list[SkippedRow]
    splits: dict[str, int]
    notices: list[str]
    redacted: bool
    redactions: dict[str, int]
    columns: dict[str, str]
