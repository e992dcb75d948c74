"""`msd evaluate` and `msd predict`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, figure, notify, notify_about, progress_bar, show
from msd_core.schema import FACTORS, TEST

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
    context: typer.Context,
    run: flags.Run,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of posts.")],
    out: flags.Out,
    lambda_: flags.Lambda = None,
    scheduler: flags.Scheduler = None,
    text: flags.Text = None,
    id: flags.Id = None,
    thread: flags.Thread = None,
    author: flags.Author = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    subreddits: flags.Subreddits = None,
    since: flags.Since = None,
    until: flags.Until = None,
    day_first: flags.DayFirst = None,
    as_json: Json = False,
) -> None:
    """Score a file of any size: one row out for each row in, in order. Run it again to resume."""
    workspace = msd_core.open_workspace()
    found, options = msd_core.find_run(workspace, run), flags.import_options(context)
    with progress_bar() as listener:
        done = msd_core.predict_to_file(workspace, found, file, out, lambda_, options, listener, scheduler)
    for notice in done.notices:
        notify(notice)
    if done.reused:
        notify(f"Resumed: {done.reused:,} of the rows were finished earlier.")
    notify_about(found)
    show(
        as_json,
        asdict(done) | {"out": str(out)},
        f"Wrote {done.posts:,} rows to {out}: {done.scored:,} scored, "
        f"{done.flagged:,} of them flagged by the model.",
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
