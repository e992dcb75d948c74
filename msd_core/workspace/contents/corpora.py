"""Import corpora, and find them again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msd_core.corpus.building import BuiltCorpus, build_corpus
from msd_core.corpus.messages import counted
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.locations import ASSETS
from msd_core.store.corpora import (
    NameTakenError,
    latest_versions,
    load_posts,
    save_corpus,
    save_restricted,
)
from msd_core.store.erasure.withdrawn import load_marks, marked
from msd_core.store.names import clean_name, name_key
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, granted, require

__all__ = [
    "DEMO",
    "File",
    "as_source",
    "find_corpus",
    "import_corpus",
    "list_corpora",
    "load_posts",
    "set_restricted",
]

DEMO = "demo"

File = Source | Path | str


def as_source(file: File) -> Source:
    return file if isinstance(file, Source) else Source.from_path(file)


def import_corpus(
    workspace: Workspace,
    files: File | Sequence[File],
    name: str,
    test: File | None = None,
    options: ImportOptions | None = None,
) -> Corpus:
    """Read, prepare, split and store the posts in `files`. What was done is in the corpus's `report`."""
    require(workspace, Action.MANAGE)
    name = clean_name(name)
    sources = [as_source(file) for file in ([files] if isinstance(files, File) else files)]
    test_source = None if test is None else as_source(test)
    options = options or ImportOptions()
    withdrawn = None if options.readmit else partial(marked, marks=load_marks(workspace.home))
    build = partial(build_corpus, sources, test_source, options, workspace.secret, withdrawn)
    if name_key(name) == DEMO:
        raise NameTakenError(name)
    for taken in _latest(workspace):
        if name_key(taken.name) == name_key(name):
            # A dump can take an hour to filter, which is too long to wait for a better message.
            raise NameTakenError(name) if options.filtered else _imported_already(taken, build)
    built = build()
    corpus = save_corpus(workspace, name, built.posts, built.report)
    record(workspace, Event.IMPORT, corpus, counted(corpus.report.posts, "post"))
    return corpus


def _imported_already(corpus: Corpus, build: Callable[[], BuiltCorpus]) -> UserError:
    with suppress(UserError):
        if set(build().posts["text_key"]) == set(load_posts(corpus)["text_key"]):
            return UserError(
                f"There is already a corpus named '{corpus.name}' with these same posts, so nothing was "
                "imported and it was left as it is. To import them with other labels or settings, choose "
                "another name."
            )
    return NameTakenError(corpus.name)


def set_restricted(workspace: Workspace, corpus: Corpus, restricted: bool) -> None:
    """A restricted corpus's posts go to no other host, and only an admin exports their text."""
    require(workspace, Action.MANAGE, corpus)
    save_restricted(workspace, corpus, restricted)
    record(workspace, Event.ACCESS, corpus, "Restricted" if restricted else "No longer restricted")


def list_corpora(workspace: Workspace) -> list[Corpus]:
    """The latest version of each that the person may read, newest first. The demo always comes last."""
    if not any(corpus.name == DEMO for corpus in _latest(workspace)):
        built = build_demo()
        # Another process may have got there first.
        with suppress(NameTakenError):
            save_corpus(workspace, DEMO, built.posts, built.report, fictional=True)
    return sorted(
        filter(granted(workspace), _latest(workspace)), key=lambda corpus: (corpus.name == DEMO, -corpus.id)
    )


def build_demo() -> BuiltCorpus:
    """Its posts have no authors, so it needs no workspace's secret."""
    return build_corpus([as_source(ASSETS / "demo_posts.csv")], None, ImportOptions(), b"")


def find_corpus(workspace: Workspace, name: str) -> Corpus:
    corpora = list_corpora(workspace)
    for corpus in corpora:
        if name_key(corpus.name) == name_key(name):
            return corpus
    raise UserError(f"There is no corpus named '{name}'. Choose from: {', '.join(c.name for c in corpora)}.")


def _latest(workspace: Workspace) -> list[Corpus]:
    return [corpus for corpus in latest_versions(workspace) if not corpus.stand_in]
