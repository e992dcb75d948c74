"""The first catalogue."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Float, ForeignKey, Integer, String, UniqueConstraint

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "corpora",
        Column("id", Integer, primary_key=True),
        Column("name", String(collation="NOCASE"), nullable=False, unique=True),
        Column("fictional", Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "versions",
        Column("id", Integer, primary_key=True),
        Column("corpus_id", Integer, ForeignKey("corpora.id"), nullable=False),
        Column("number", Integer, nullable=False),
        Column("folder", String, nullable=False),
        Column("fingerprint", String, nullable=False),
        Column("report", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
        UniqueConstraint("corpus_id", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("name", String(collation="NOCASE"), nullable=False, unique=True),
        Column("version_id", Integer, ForeignKey("versions.id"), nullable=False),
        Column("folder", String, nullable=False),
        Column("facts", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "scorings",
        Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        Column("version_id", Integer, ForeignKey("versions.id"), primary_key=True),
        Column("folder", String, nullable=False),
    )
    op.create_table(
        "cells",
        Column("key", String, primary_key=True),
        Column("version_id", Integer, ForeignKey("versions.id"), primary_key=True),
        Column("folder", String, nullable=False),
        Column("facts", JSON, nullable=False),
    )
    op.create_table(
        "studies",
        Column("id", Integer, primary_key=True),
        Column("version_id", Integer, ForeignKey("versions.id"), nullable=False),
        Column("design", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "jobs",
        Column("id", Integer, primary_key=True),
        Column("kind", String, nullable=False),
        Column("title", String, nullable=False),
        Column("request", JSON, nullable=False),
        Column("heavy", Boolean, nullable=False),
        Column("state", String, nullable=False),
        Column("pid", Integer),
        Column("process_started", Float),
        Column("progress", JSON, nullable=False),
        Column("error", String),
        Column("dismissed", Boolean, nullable=False),
        Column("created", DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
