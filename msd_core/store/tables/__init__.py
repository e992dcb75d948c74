"""The catalogue's tables. Every change to them needs a migration, and a test holds the two together."""

from sqlalchemy import Table

from msd_core.store.tables import audits, coding, feedback, people, prompting
from msd_core.store.tables.catalogue import metadata

__all__ = ["REVISION", "audits", "coding", "feedback", "metadata", "people", "prompting", "tables_with"]

REVISION = "0006"


def tables_with(*columns: str) -> list[Table]:
    """Backups and erasure find tables by their columns, so that a new one is covered unasked."""
    return [table for table in metadata.sorted_tables if all(name in table.c for name in columns)]
