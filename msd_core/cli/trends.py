"""`msd trend`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, notify, notify_about, progress_bar, show

if TYPE_CHECKING:
    from msd_core.workspace.trends.rates import Trend


def trend(
    run: flags.Run,
    corpus: flags.Corpus,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="month|COL", help="month (the default), week, community, factor, all or a column."
        ),
    ] = None,
    event: Annotated[str | None, typer.Option(metavar="DATE", help="Estimate the change after it.")] = None,
    factor: Annotated[str | None, typer.Option(metavar="NAME", help="The rate of one factor.")] = None,
    date_column: Annotated[str | None, typer.Option(metavar="COL", help="The column of dates.")] = None,
    day_first: flags.DayFirst = None,
    ignore_labels: Annotated[bool, typer.Option("--ignore-labels", help="Count by the model alone.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the table.")] = None,
    as_json: Json = False,
) -> None:
    """The rate of stress by period or group, corrected for the run's errors."""
    from msd_core.corpus.writing import check_destination
    from msd_core.workspace.contents.exporting import save_export
    from msd_core.workspace.trends import rates as trends
    from msd_core.workspace.trends.event_effects import ASSOCIATION, event_day, event_effect

    if out:
        check_destination(out)
    day = None if event is None else event_day(event, day_first)
    workspace = msd_core.open_workspace()
    model, posts = msd_core.find_run(workspace, run), msd_core.find_corpus(workspace, corpus)
    options = trends.TrendOptions(by, factor, date_column, day_first, use_labels=not ignore_labels)
    with progress_bar() as listener:
        found = trends.trend(workspace, model, posts, options, listener)
    effect = None if day is None else event_effect(workspace, model, posts, day, options)
    if out:
        save_export(workspace, found.table(), out, posts, "trend", holds_text=False)

    notify_about(model)
    for note in (*found.notes, *(f"Warning: {warning}" for warning in found.warnings)):
        notify(note)
    result, words = found.as_dict() | {"event": None}, _describe(found)
    if effect:
        summary = f"{effect.describe()} {ASSOCIATION}"
        result["event"], words = effect.as_dict() | {"summary": summary}, f"{words}\n\n{summary}"
    show(as_json, result, words)


def _describe(found: "Trend") -> str:
    rows = [
        (
            group["group"],
            f"{group['counted']:,} of " * (group["counted"] < group["n"]) + f"{group['n']:,}",
            "-" if group["raw"] is None else f"{group['raw']:.1%}",
            f"{group['estimate']:.1%}",
            f"{group['low']:.1%} to {group['high']:.1%}",
        )
        for group in found.as_dict()["groups"]
    ]
    if not rows:
        return "No group is large enough to show."
    return columns([(found.by, "posts", "flagged", "estimate", "95% interval"), *rows])
