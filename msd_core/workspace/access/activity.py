"""The log of what came in, went out or was deleted, and who did it."""

from enum import StrEnum

import pandas as pd

from msd_core.store.activity import add_entry, all_entries
from msd_core.store.records import Corpus
from msd_core.store.workspace import VISITOR, Workspace
from msd_core.workspace.access.permissions import Action, require


class Event(StrEnum):
    IMPORT = "import"
    EXPORT = "export"
    DELETION = "deletion"
    LLM = "sent to an LLM"
    CLUSTER = "sent to a cluster"
    ACCESS = "access"


def record(workspace: Workspace, event: Event, corpus: Corpus | None, detail: str) -> None:
    """`detail` gives counts and names, and never quotes a post. Nothing is kept of a visitor."""
    if workspace.person != VISITOR:
        add_entry(workspace, event, corpus.name if corpus else None, detail)


def read_log(workspace: Workspace) -> pd.DataFrame:
    """`time` (UTC), `person`, `event`, `corpus` and `detail`, newest first."""
    require(workspace, Action.MANAGE)
    return all_entries(workspace)
