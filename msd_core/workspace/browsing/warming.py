"""Load beforehand what would otherwise hold up everyone on a shared server."""

from contextlib import suppress
from importlib import import_module

from msd_core.errors import UserError
from msd_core.store.people import has_team
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.listing import runs_for
from msd_core.workspace.browsing.reading import readable_posts, start_reading
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.runs import list_runs

_SLOW_MODULES = ("sklearn.linear_model", "skops.io", "wordcloud")


def warm_up(workspace: Workspace, public: bool) -> None:
    """An import takes seconds, in which no other tab is served. Someone alone would rather start at once."""
    if not (public or has_team(workspace)):
        return
    for name in _SLOW_MODULES:
        import_module(name)
    if any(run.blueprint and run.blueprint.backbone for run in list_runs(workspace)):
        import_module("msd_core.models.neural.classifier")
    # A damaged file is for its page to report.
    with suppress(UserError):
        corpus = list_corpora(workspace)[0]
        for run in runs_for(workspace, corpus)[:1]:
            readable_posts(workspace, start_reading(workspace, corpus, run))
