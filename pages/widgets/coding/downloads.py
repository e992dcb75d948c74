"""Download what has been coded."""

from functools import partial

from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.exports import Part, Scope, export_bytes
from pages.widgets.paper_tables import offer_table


def offer_codes(label: str, workspace: Workspace, scope: Scope, part: Part, stem: str) -> None:
    """Someone who may not export the corpus's text gets the codes without it."""
    with_text = part.may_quote and may(workspace, Action.EXPORT_TEXT, scope.corpus)
    content = partial(export_bytes, workspace, scope, part, with_text=with_text)
    offer_table(label, content, f"{part}-{stem}", scope.corpus, with_text)
