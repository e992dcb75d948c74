"""The identity terms in use: the shipped list, until an admin saves the workspace's own."""

from functools import cache

import pandas as pd

from msd_core.explain.identity_terms import Terms, read_terms
from msd_core.locations import ASSETS
from msd_core.store.audits import load_own_terms, save_own_terms
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require


@cache
def shipped_terms() -> Terms:
    return read_terms(pd.read_csv(ASSETS / "identity_terms.csv", dtype=str, keep_default_na=False))


def current_terms(workspace: Workspace) -> Terms:
    return load_own_terms(workspace) or shipped_terms()


def edit_terms(workspace: Workspace, table: pd.DataFrame) -> None:
    """Replace the list with `table`, shaped like `terms_table`'s. A faulty one changes nothing."""
    require(workspace, Action.MANAGE)
    terms = read_terms(table)
    save_own_terms(workspace, None if terms == shipped_terms() else terms)


def reset_terms(workspace: Workspace) -> None:
    require(workspace, Action.MANAGE)
    save_own_terms(workspace, None)
