"""Bring a workspace's catalogue to this version's schema."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from msd_core.errors import UserError
from msd_core.store.tables import REVISION


def upgrade(engine: Engine) -> None:
    with engine.connect() as connection:
        if _revision(connection) == REVISION:
            return
    # Alembic is slow to import, and seldom needed.
    from alembic import command, config, util

    settings = config.Config()
    settings.set_main_option(
        "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
    )
    with engine.connect() as connection:
        # One transaction, so that a second process waits and a killed one leaves nothing half-changed.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        settings.attributes["connection"] = connection
        try:
            command.upgrade(settings, "head")
        except util.CommandError:
            raise UserError("This workspace was made by a newer version. Upgrade msd to open it.") from None
        connection.commit()


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))
