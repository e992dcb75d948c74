"""Download what has been coded."""

from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.exports import LATEX, Part, Scope, export_bytes
from pages.widgets.downloads import offer_formats

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSONL", LATEX: "LaTeX"}


def offer_codes(label: str, workspace: Workspace, scope: Scope, part: Part, stem: str) -> None:
    """Someone who may not export the corpus's text gets the codes without it."""
    with_text = part.may_quote and may(workspace, Action.EXPORT_TEXT, scope.corpus)
    offer_formats(
        label,
        lambda extension: export_bytes(workspace, scope, part, extension, with_text),
        f"{part}-{stem}",
        _FORMATS,
        scope.corpus,
        with_text,
    )
