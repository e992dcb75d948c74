"""Cut a file of posts into shards as it streams, and tell how far their scoring has come."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from msd_core.corpus.messages import Notify, counted
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.posts import prepare_posts, stream_posts
from msd_core.corpus.reading import read_pieces
from msd_core.corpus.redaction import hide_ids
from msd_core.corpus.source import Source
from msd_core.graph.links import LINK_COLUMNS
from msd_core.models.catalogue import BASELINES
from msd_core.models.progress import Listener, Update
from msd_core.store.records import Run

# Enough posts to share a shard's fixed costs, and few enough that a kill loses a minute or two at most.
SHARD_POSTS = {"tfidf": 10_000, "neural": 2_000, "prompted": 200}

_SILENT_SECONDS = 2


@dataclass(frozen=True)
class Shard:
    posts: pd.DataFrame  # Not yet prepared. The index counts the file's posts from 0.
    share: float  # Of the whole file.


class Pace:
    """The number of posts is unknown until the end, so progress is by the share of the file."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener
        self._opened = self._started = self._reading_since = time.monotonic()
        self._done = self._reused = 0.0
        self._posts = 0
        self.read = 0.0

    def start_reading(self) -> None:
        self._reading_since = time.monotonic()

    def reading(self, share: float) -> None:
        self.read, now = share, time.monotonic()
        # A filter may pass over an hour of a dump between one shard and the next.
        if self._listener and share and now - self._reading_since > _SILENT_SECONDS:
            self._listener(Update("Reading the file", share, (now - self._opened) * (1 - share) / share))

    def finish(self, share: float, posts: int, reused: bool) -> None:
        self._done, self._posts = self._done + share, self._posts + posts
        if reused:
            self._reused, self._started = self._done, time.monotonic()
        self.report()

    def within(self, share: float) -> Listener:
        return lambda update: self.report(share * update.fraction, None if self._posts else update.stage)

    def report(self, under_way: float = 0, stage: str | None = None) -> None:
        done = min(self._done + under_way, 1)
        worked = done - self._reused
        left = (time.monotonic() - self._started) * (1 - done) / worked if worked > 0 else None
        if self._listener:
            self._listener(Update(stage or f"Scoring: {counted(self._posts, 'post')} done", done, left))


def model_kind(run: Run) -> str:
    if not run.blueprint:
        return "prompted"
    return "tfidf" if run.blueprint.model in BASELINES else "neural"


def read_shards(
    run: Run, source: Source, options: ImportOptions, pace: Pace, notify: Notify
) -> Iterator[Shard]:
    size, reached = SHARD_POSTS[model_kind(run)], 0.0
    for posts in stream_posts(read_pieces(source, options, notify, pace.reading), options):
        share, reached = pace.read - reached, pace.read
        if not (run.blueprint and run.blueprint.recipe.graph.links):
            posts = posts.assign(**dict.fromkeys(LINK_COLUMNS, pd.Series(index=posts.index, dtype="str")))
        for start in range(0, len(posts), size):
            part = posts.iloc[start : start + size]
            yield Shard(part, share * len(part) / len(posts))
        pace.start_reading()


def prepare_shard(shard: Shard, redact: bool, secret: bytes) -> pd.DataFrame:
    posts = prepare_posts(shard.posts, redact, secret, Counter(), first=shard.posts.index[0] + 1)
    # As on import, or a thread that is named by its link would not find its node.
    return posts.assign(thread=hide_ids(posts["thread"], secret)) if redact else posts
