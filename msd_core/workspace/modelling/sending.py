"""The one way by which posts and models reach a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from msd_core.errors import UserError
from msd_core.jobs.cluster import Cluster, connect
from msd_core.store.corpora import all_versions, is_restricted
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, require


@contextmanager
def sending(
    workspace: Workspace, scheduler: str, corpus: Corpus, what: str, holds_posts: bool
) -> Iterator[Cluster]:
    """`corpus` is the one studied, or the run's. `holds_posts` is whether any of its own posts would go."""

    def check(host: str | None) -> None:
        require(workspace, Action.MANAGE, corpus)
        if holds_posts and corpus.version_id not in all_versions(workspace):
            raise UserError(
                f"Posts of '{corpus.name}' have been withdrawn or deleted meanwhile. Start again."
            )
        if host and not corpus.report.redacted:
            raise UserError(
                f"Only redacted posts go to another machine, such as {host}, and '{corpus.name}' "
                "was imported with --no-redact. Import it again without that, or leave out --scheduler."
            )
        if host and holds_posts and is_restricted(workspace, corpus):
            raise UserError(
                f"The corpus '{corpus.name}' is restricted, and this would take posts of it to {host}. "
                "If your data agreement allows that, use `msd restrict CORPUS --lift` first."
            )

    with connect(scheduler, check) as cluster:
        # Beforehand, so that a send that is cut short is on record too.
        record(workspace, Event.CLUSTER, corpus, f"{what}, to {cluster.url}")
        yield cluster
