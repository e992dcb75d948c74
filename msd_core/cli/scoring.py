"""`msd evaluate` and `msd predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, figure, notify, notify_about, progress_bar, show
from msd_core.errors import UserError
from msd_core.schema import FACTORS, OK, TEST

if TYPE_CHECKING:
    from msd_core.workspace.modelling.evaluating import Evaluation


def evaluate(
    run: flags.Run,
    corpus: Annotated[str | None, typer.Option(metavar="OTHER", help="Measure on another corpus.")] = None,
    split: Annotated[str, typer.Option(metavar="NAME", help="validation, test or all.")] = TEST,
    lambda_: flags.Lambda = None,
    as_json: Json = False,
) -> None:
    """Measure a run, leaving out any post that it trained on."""
    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    other = None if corpus is None else msd_core.find_corpus(workspace, corpus)
    with progress_bar() as listener:
        evaluation = msd_core.evaluate(workspace, found, other, split, lambda_, listener)
    notify_about(found)
    if evaluation.left_out:
        notify(f"Left out, because the run trained on them: {evaluation.left_out:,} posts.")
    if evaluation.tuned_on:
        notify(f"These figures may flatter the run: it was tuned on {evaluation.tuned_on:,} of the posts.")
    if evaluation.not_scored:
        notify(f"Left out, because the run was not asked about them: {evaluation.not_scored:,} posts.")
    if not evaluation.metrics.n and split != "all":
        notify("No post of this split is left to measure. Try --split all.")
    show(as_json, evaluation.as_dict(), describe(evaluation))


def predict(
    run: flags.Run,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of posts.")],
    out: flags.Out,
    lambda_: flags.Lambda = None,
    text: flags.Text = None,
    id_column: flags.Id = None,
    thread: flags.Thread = None,
    author: flags.Author = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    subreddit: flags.Subreddits = None,
    since: flags.Since = None,
    until: flags.Until = None,
    day_first: flags.DayFirst = None,
    as_json: Json = False,
) -> None:
    """Score a file of posts: one row out for each row in, in order."""
    from msd_core.corpus.writing import check_destination
    from msd_core.workspace.contents.exporting import save_export

    check_destination(out)
    if out.exists() and file.exists() and out.samefile(file):
        raise UserError("--out names the file of posts, which would be lost. Choose another name.")
    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    options = msd_core.ImportOptions(
        text=text,
        id=id_column,
        thread=thread,
        author=author,
        encoding=encoding,
        sheet=sheet,
        subreddits=tuple(subreddit or ()),
        since=since,
        until=until,
        day_first=day_first,
    )
    with progress_bar() as listener:
        table = msd_core.predict_file(workspace, found, file, lambda_, options, listener)
    save_export(workspace, table, out, None, f"predictions by {found.name} for a file", holds_text=False)
    notify_about(found)
    scored, flagged = int((table["status"] == OK).sum()), int(table["flagged"].sum())
    show(
        as_json,
        {"posts": len(table), "scored": scored, "flagged": flagged, "out": str(out)},
        f"Wrote {len(table):,} rows to {out}: {scored:,} scored, {flagged:,} of them flagged by the model.",
    )


def describe(evaluation: "Evaluation") -> str:
    from msd_core.evaluation.metrics import TITLES
    from msd_core.workspace.modelling.evaluating import summarise_abstentions

    metrics, counts = evaluation.metrics, evaluation.metrics.confusion
    rows = [
        (
            title,
            figure(getattr(metrics, name)),
            "(95%: {:.3f} to {:.3f})".format(*interval) if interval else "",
        )
        for name, title in TITLES.items()
        for interval in [evaluation.intervals.get(name)]
    ]
    rows += [
        (f"{FACTORS[factor]} F1", figure(measured.f1), "") for factor, measured in evaluation.factors.items()
    ]
    mixing = "" if metrics.lambda_ is None else f", lambda {metrics.lambda_:g}"
    threshold = "" if metrics.threshold is None else f", threshold {metrics.threshold:.3g}"
    words = (
        f"{columns(rows)}\nn = {metrics.n:,}{threshold}{mixing}: {counts.tp:,} found, "
        f"{counts.fn:,} missed, {counts.fp:,} false alarms, {counts.tn:,} left alone."
    )
    if strict := evaluation.strict:
        words += (
            f"\nThese leave out {summarise_abstentions(evaluation.abstentions)}. Counting them as errors: "
            f"stress F1 {figure(strict.f1)}, weighted F1 {figure(strict.weighted_f1)}, "
            f"accuracy {figure(strict.accuracy)}."
        )
    return words
