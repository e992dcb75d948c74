"""Results go to standard output, as words or as one JSON object. All else goes to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from msd_core.models.progress import Listener, Update
    from msd_core.store.records import Run

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def show(as_json: bool, result: dict[str, Any], words: str) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else words)


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def notify_about(run: "Run") -> None:
    from msd_core.workspace.contents.runs import COLLAPSED, NO_POSTS

    if run.facts.collapsed:
        notify(f"Warning: {COLLAPSED}")
    if run.corpus.stand_in:
        notify(NO_POSTS)
    if run.corpus.fictional:
        notify(
            "The demo posts are fictional and model-labelled: results on them say nothing about real posts."
        )


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def columns(rows: Iterable[Sequence[object]]) -> str:
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


@contextmanager
def progress_bar() -> Iterator["Listener"]:
    """A bar on a terminal, and a line twice a minute in a log. Quick work shows neither."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 30
    layout = "{percentage:3.0f}% |{bar:20}| {desc}"
    with tqdm(total=1.0, bar_format=layout, mininterval=interval, miniters=0, delay=1, leave=False) as bar:

        def listen(update: "Update") -> None:
            left = (
                "" if update.seconds_left is None else f", {tqdm.format_interval(update.seconds_left)} left"
            )
            loss = "" if update.loss is None else f", loss {update.loss:.3f}"
            bar.set_description_str(f"{update.stage}{loss}{left}", refresh=False)
            bar.update(min(update.fraction, 1) - bar.n)

        yield listen
