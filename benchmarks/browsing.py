"""How long Browse's server work takes, and how often held-out posts are called "cannot judge"."""

import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import Annotated

import typer

from benchmarks.corpora import synthetic_posts
from msd_core.corpus.source import Source
from msd_core.schema import VALIDATION
from msd_core.store.workspace import open_workspace
from msd_core.workspace.browsing.feedback import set_note
from msd_core.workspace.browsing.listing import Filters, Order, band_counts, select_posts
from msd_core.workspace.browsing.reading import Reading, readable_posts, with_feedback
from msd_core.workspace.browsing.trusting import is_calibrated, outcomes_at, promise_misses
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.contents.dating import post_dates
from msd_core.workspace.contents.judging import cannot_judge
from msd_core.workspace.contents.runs import find_run
from msd_core.workspace.explaining.resembling import similar_posts
from msd_core.workspace.modelling.training import TrainingRequest, train

app = typer.Typer()


def report(name: str, request: Callable[[], object]) -> None:
    times = []
    for _ in range(6):
        started = time.perf_counter()
        request()
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:20} first {times[0]:6.0f} ms, then a median of {median(times[1:]):5.0f} ms")


@app.command()
def speed(posts: Annotated[int, typer.Option(help="The size of the corpus.")] = 12_645) -> None:
    with tempfile.TemporaryDirectory() as home:
        workspace = open_workspace(home)
        file = Source("posts.csv", synthetic_posts(posts).to_csv(index=False).encode())
        corpus = import_corpus(workspace, file, "timed")
        run = train(workspace, TrainingRequest("naive-bayes", corpus.name))
        reading, text = Reading(corpus, run), load_posts(corpus)["text"].iloc[0]

        def list_posts(search: str) -> None:
            readable = readable_posts(workspace, reading).assign(date=post_dates(corpus))
            listed = select_posts(readable, Filters(search, trained_on=True, order=Order.MOST_LIKELY)).posts
            band_counts(listed)
            is_calibrated(workspace, run)
            with_feedback(workspace, reading, listed.head(10)).to_dict("records")

        report("A page of cards", lambda: list_posts(""))
        report("A search", lambda: list_posts("my family"))
        report("Trust", lambda: outcomes_at(workspace, run, promise_misses(workspace, run, 0.1).cutoff))
        report("Saving a note", lambda: set_note(workspace, corpus, 0, "A note"))
        report("Similar posts", lambda: similar_posts(workspace, run, text))


@app.command()
def alarms(runs: list[str]) -> None:
    """For runs in $MSD_HOME, the validation posts that each cannot judge."""
    for run in (find_run(open_workspace(), name) for name in runs):
        posts = load_posts(run.corpus)
        reasons = cannot_judge(run, posts[posts["split"] == VALIDATION])
        print(f"{run.name}: {reasons.count()} of {len(reasons):,}", reasons.value_counts().to_dict())


if __name__ == "__main__":
    app()
