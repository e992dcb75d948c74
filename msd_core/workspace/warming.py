"""Do the work of the pages' first visits before anyone is waiting for it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from importlib import import_module

from msd_core.errors import UserError
from msd_core.store.people import has_team
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.reading import readable_posts, runs_for, start_reading
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.dating import default_date_column
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.loading import using_model

_SLOW_MODULES = ("sklearn.linear_model", "skops.io", "wordcloud")
# A larger graph takes seconds that cannot be interrupted, and memory that most readers never need.
_MOST_GRAPH_POSTS = 30_000

_worker = ThreadPoolExecutor(1, "warming")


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
            if public and run.has_graph:
                # Or the room would watch it load at the first post that is opened.
                with using_model(run):
                    pass


def start_warming(workspace: Workspace, corpus: Corpus, run: Run | None) -> list[Future[object]]:
    """Fill the pages' caches in the background, a step at a time. A step that fails is left to its page."""
    return [_worker.submit(step) for step in _steps(workspace, corpus, run)]


def stop_warming(steps: list[Future[object]]) -> None:
    """Wait for the step that is under way: beside it, a page would be slower and might do the same work."""
    wait([step for step in steps if not step.cancel()])


def _steps(workspace: Workspace, corpus: Corpus, run: Run | None) -> Iterator[Callable[[], object]]:
    """In the order of the sidebar. Their imports are part of the work."""
    reading = start_reading(workspace, corpus, run)
    yield partial(readable_posts, workspace, reading)
    if reading.run:
        yield partial(_trend, workspace, reading.run, corpus)
    yield partial(_words, workspace, corpus)
    if run:
        yield partial(_model_card, workspace, run)
    if corpus.report.posts <= _MOST_GRAPH_POSTS:
        yield partial(_graph, workspace, corpus)


def _trend(workspace: Workspace, run: Run, corpus: Corpus) -> None:
    from msd_core.figures.trends import periods_figure
    from msd_core.workspace.trends.rates import TrendOptions, trend

    found = trend(workspace, run, corpus, TrendOptions(date_column=default_date_column(corpus)))
    if found.date_column:
        periods_figure(found.groups, "", found.by).to_json()


def _words(workspace: Workspace, corpus: Corpus) -> None:
    from msd_core.workspace.browsing.vocabulary import post_sets, word_cloud

    for chosen in post_sets(corpus, None)[:1]:
        word_cloud(workspace, chosen, distinctive=True, common_words=False)


def _model_card(workspace: Workspace, run: Run) -> None:
    from msd_core.workspace.audits.model_cards import model_card

    model_card(workspace, run).body()


def _graph(workspace: Workspace, corpus: Corpus) -> None:
    from msd_core.workspace.graphs.building import graph_runs, graph_source
    from msd_core.workspace.graphs.neighbourhoods import View, load_neighbourhood, opening_nodes

    import_module("pyvis.network")
    source = graph_source(corpus, *graph_runs(workspace, corpus)[:1])
    load_neighbourhood(workspace, source, View(opening_nodes(workspace, source)))
