"""Time every command and every page at several sizes of corpus, and print the tables as Markdown."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.browser import chromium
from benchmarks.sizes.commands import COMMANDS, ON_REQUEST, time_commands
from benchmarks.sizes.pages import START, TITLES, time_pages
from benchmarks.sizes.timing import Cost
from benchmarks.sizes.workspaces import GRAPH_RUN, copy_of, inputs_of, make_ready

Rows = dict[str, dict[int, str]]


def main(
    sizes: Annotated[str, typer.Option(help="Numbers of posts, with commas between.")] = "1200,12645,126450",
    seed: Annotated[int, typer.Option(help="Each seed gives other posts.")] = 0,
    commands: Annotated[
        list[str] | None, typer.Option(help="Only this command, by its row's title, or all. Repeat it.")
    ] = None,
    pages: Annotated[
        list[str] | None,
        typer.Option(help=f"Only this page, by its script's name, {START} or all. Repeat it."),
    ] = None,
    run: Annotated[
        str, typer.Option(help="The run that the pages open on: logreg, bayes or gcn.")
    ] = GRAPH_RUN,
    repeats: Annotated[int, typer.Option(min=1, help="Later visits to each page.")] = 3,
    keep: Annotated[
        Path | None,
        typer.Option(help="A folder for the workspaces. What it holds is not made or timed again."),
    ] = None,
) -> None:
    if not (commands or pages):
        commands = pages = ["all"]
    commands, pages = _chosen(commands, [*COMMANDS], [*ON_REQUEST]), _chosen(pages, [START, *TITLES])
    counts = [int(size) for size in sizes.split(",")]
    command_rows: Rows = defaultdict(dict)
    page_rows: Rows = defaultdict(dict)
    with tempfile.TemporaryDirectory(dir=keep) as scratch:
        for count in counts:
            home = (keep or Path(scratch)).resolve() / (f"size{count}" + f"-seed{seed}" * bool(seed))
            _record(command_rows, count, make_ready(home, count, seed))
            if commands:
                copy = copy_of(home, Path(scratch, f"commands{count}"))
                _record(command_rows, count, time_commands(copy, inputs_of(home), commands))
            if pages:
                with chromium() as browser:
                    copy = copy_of(home, Path(scratch, f"pages{count}"))
                    _record(page_rows, count, time_pages(browser, copy, run, pages, repeats))
    _print_table("Command: seconds, peak MB († imports torch)", command_rows, counts)
    _print_table(f"Page: ms, first / median of {repeats} more", page_rows, counts)


def _chosen(names: list[str] | None, usual: Sequence[str], others: Sequence[str] = ()) -> list[str]:
    known = [*usual, *others]
    if unknown := set(names or ()) - {*known, "all"}:
        raise typer.BadParameter(f"'{unknown.pop()}' is none of: {'; '.join(known)}.")
    return [each for name in names or () for each in (usual if name == "all" else [name])]


def _record(rows: Rows, count: int, results: Iterable[tuple[str, Cost | str]]) -> None:
    for title, result in results:
        rows[title][count] = str(result)
        print(f"{count:,} posts, {title}: {result}", file=sys.stderr)


def _print_table(heading: str, rows: Rows, counts: list[int]) -> None:
    if rows:
        print(f"\n| {heading} | {' | '.join(f'{count:,} posts' for count in counts)} |")
        print(f"|---|{'--:|' * len(counts)}")
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(cells.get(count, '') for count in counts)} |")


typer.run(main)
