"""Score a file of any size into another file, shard by shard, here or on a cluster."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import pandas as pd

from msd_core.corpus.formats import workbook
from msd_core.corpus.messages import counted
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.reading import read_pieces
from msd_core.corpus.source import Source
from msd_core.corpus.writing import check_destination
from msd_core.errors import UserError
from msd_core.jobs.parcels import Failure
from msd_core.jobs.scoring import model_files, score_there
from msd_core.jobs.shards import Shards, shards_for
from msd_core.models.progress import Listener
from msd_core.models.vocabularies import holds_posts
from msd_core.schema import OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import File, as_source
from msd_core.workspace.contents.exporting import check_export, log_export
from msd_core.workspace.contents.predictions import prediction_table, rule_at
from msd_core.workspace.modelling.scoring import judge, predict_prepared, redacts
from msd_core.workspace.modelling.sending import sending
from msd_core.workspace.modelling.sharding import Pace, model_kind, prepare_shard, read_shards


@dataclass(frozen=True)
class Predicted:
    posts: int
    scored: int
    flagged: int
    reused: int  # Posts that an earlier, unfinished call had done.
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _Due:
    name: str
    posts: pd.DataFrame = field(repr=False)
    share: float


_Finished = Iterator[tuple[_Due, pd.DataFrame]]


def predict_to_file(
    workspace: Workspace,
    run: Run,
    file: File,
    out: Path | str,
    lambda_: float | None = None,
    options: ImportOptions | None = None,
    listener: Listener | None = None,
    scheduler: str | None = None,
) -> Predicted:
    """Write what `predict_file` returns, in constant memory. If it is stopped, the same call resumes."""
    source, options, out = as_source(file), options or ImportOptions(), Path(out).expanduser()
    check_export(workspace, None, holds_text=False)
    _check_files(source, out)
    # All that decides a shard's rows, but for its posts.
    maker = (run.folder.name, rule_at(run, lambda_), version("minority-stress-dashboard"))
    salt = workspace.secret + repr((*maker, os.environ.get("MSD_PRECISION"))).encode()
    with shards_for(out, salt) as shards:
        job = _Job(shards, Pace(listener))
        due = job.unfinished(run, source, options, workspace.secret, out.suffix.lower() == ".xlsx")
        if scheduler:
            finished = _score_there(workspace, run, lambda_, due, job.pace, scheduler)
        else:
            finished = _score_here(run, lambda_, due, job.pace)
        try:
            with closing(finished):  # type: ignore[type-var]
                for shard, rows in finished:
                    job.keep(shard, prediction_table(rows, run))
            if job.problem:
                raise job.problem
            job.pace.report(stage=f"Writing {out.name}")
            shards.join(job.names, out)
        except UserError as error:
            if not (done := job.counts["posts"]):
                raise
            raise UserError(
                f"{error} The work on {counted(done, 'post')} is kept in {shards.folder}, and the same "
                "command resumes from it."
            ) from None
    counts = job.counts
    what = f"predictions by {run.name} for a file ({counted(counts['posts'], 'row')})"
    log_export(workspace, None, what, holds_text=False)
    return Predicted(counts["posts"], counts["scored"], counts["flagged"], counts["reused"], (*job.notices,))


def _check_files(source: Source, out: Path) -> None:
    check_destination(out)
    posts = source.content
    if isinstance(posts, Path) and posts.exists() and out.exists() and out.samefile(posts):
        raise UserError("--out names the file of posts, which would be lost. Choose another name.")


@dataclass
class _Job:
    shards: Shards
    pace: Pace
    names: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    problem: UserError | None = None

    def unfinished(
        self, run: Run, source: Source, options: ImportOptions, secret: bytes, for_excel: bool
    ) -> Iterator[_Due]:
        try:
            for shard in read_shards(run, source, options, self.pace, self.notices.append):
                # Counted only if it looks close, since that reads the file twice.
                if for_excel and len(shard.posts) >= shard.share * workbook.EXCEL_ROWS / 2:
                    _check_excel_holds(source, options, self.pace)
                    for_excel = False
                self.names.append(name := self.shards.name(shard.posts))
                if (table := self.shards.load(name)) is None:
                    yield _Due(name, prepare_shard(shard, redacts(run), secret), shard.share)
                else:
                    self._count(table, shard.share, reused=True)
        except UserError as error:
            # Raised once the shards that are under way have been kept.
            self.problem = error

    def keep(self, shard: _Due, table: pd.DataFrame) -> None:
        self.shards.save(shard.name, table)
        self._count(table, shard.share, reused=False)

    def _count(self, table: pd.DataFrame, share: float, reused: bool) -> None:
        scored, flagged = int((table["status"] == OK).sum()), int(table["flagged"].sum())
        self.counts.update(posts=len(table), scored=scored, flagged=flagged, reused=len(table) * reused)
        self.pace.finish(share, len(table), reused)


def _check_excel_holds(source: Source, options: ImportOptions, pace: Pace) -> None:
    rows = 0
    for piece in read_pieces(source, options, lambda notice: None):
        workbook.check_fits(rows := rows + len(piece.cells))
        pace.report(stage=f"Checking that Excel can hold it: {counted(rows, 'row')} so far")


def _score_here(run: Run, lambda_: float | None, due: Iterator[_Due], pace: Pace) -> _Finished:
    if model_kind(run) != "tfidf":
        # A neural model takes every core itself.
        for shard in due:
            yield shard, predict_prepared(run, shard.posts, lambda_, pace.within(shard.share))
        return
    # Arrow and SciPy let go of the interpreter, so these shards are scored while the next is read.
    # A second thread would only wait for it.
    with ThreadPoolExecutor(1) as pool:
        flying: deque[tuple[_Due, Future[pd.DataFrame]]] = deque()
        for shard in due:
            flying.append((shard, pool.submit(predict_prepared, run, shard.posts, lambda_, None)))
            while flying and (len(flying) > 1 or flying[0][1].done()):
                oldest, future = flying.popleft()
                yield oldest, future.result()
        yield from ((shard, future.result()) for shard, future in flying)


def _score_there(
    workspace: Workspace, run: Run, lambda_: float | None, due: Iterator[_Due], pace: Pace, scheduler: str
) -> _Finished:
    """Workers get prepared text and give back scores. Ids stay here, and so does the run's corpus."""
    if not (blueprint := run.blueprint):
        raise UserError(
            f"The run '{run.name}' was not trained, so it has no model to send. Leave out --scheduler."
        )
    if (first := next(due, None)) is None:
        return

    def call(shard: _Due) -> Callable[..., pd.DataFrame]:
        posts = shard.posts.loc[shard.posts["status"] == OK, ["text", "thread", "author"]]
        return partial(score_there, blueprint, posts)

    def beat(workers: int) -> None:
        pace.report(stage=None if workers else "Waiting for a worker")

    what = f"The model of {run.name}, and the posts of a file"
    with sending(workspace, scheduler, run.corpus, what, holds_posts(blueprint)) as cluster:
        model = cluster.share(model_files(run))
        calls = ((shard, call(shard), [model]) for shard in chain([first], due))
        for shard, scores in cluster.spread(calls, beat):
            if isinstance(scores, Failure):
                raise UserError(f"A shard failed on the cluster. {scores.reason}")
            yield shard, judge(run, shard.posts, scores, lambda_)
