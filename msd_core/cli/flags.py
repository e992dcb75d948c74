"""The arguments and options that several commands share."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from msd_core.corpus.options import ImportOptions


def import_options(context: typer.Context) -> ImportOptions:
    """From those of a command's parameters that are named as its fields."""
    given = {field.name: context.params.get(field.name) for field in fields(ImportOptions)}
    return ImportOptions(**{name: value for name, value in given.items() if value is not None})


def _column(flag: str, holding: str) -> Any:
    return typer.Option(flag, metavar="COL", help=f"The column that holds {holding}.")


Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's name.")]
Corpus = Annotated[str, typer.Option("--corpus", metavar="CORPUS", help="A corpus's name, such as demo.")]
Out = Annotated[Path, typer.Option("--out", metavar="FILE", help="CSV, TSV, XLSX, JSON, JSONL or Parquet.")]
Lambda = Annotated[
    float | None, typer.Option("--lambda", metavar="X", help="Re-mix a graph run at this λ, from 0 to 1.")
]
RECIPE = typer.Option(metavar="R", help="tuned, brisk, quick, paper, or a TOML file that overrides one.")
Backbone = Annotated[
    str | None, typer.Option("--backbone", metavar="ID", help="Another backbone: a hub name or a folder.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers.")
]

Text = Annotated[str | None, _column("--text", "the posts")]
Label = Annotated[str | None, _column("--label", 'the labels; "" for none')]
Id = Annotated[str | None, _column("--id", "each post's id")]
Thread = Annotated[str | None, _column("--thread", 'the thread; "" for none')]
Author = Annotated[str | None, _column("--author", 'the author; "" for none')]
Split = Annotated[str | None, _column("--split", 'your own split; "" for none')]
Encoding = Annotated[str | None, typer.Option("--encoding", metavar="ENC", help="The file's text encoding.")]
Sheet = Annotated[str | None, typer.Option("--sheet", metavar="NAME", help="The workbook's sheet to read.")]

Subreddits = Annotated[list[str] | None, typer.Option("--subreddit", metavar="NAME", help="Keep only these.")]
Since = Annotated[str | None, typer.Option("--since", metavar="YYYY-MM-DD", help="The first day to keep.")]
Until = Annotated[str | None, typer.Option("--until", metavar="YYYY-MM-DD", help="The last day to keep.")]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2024.")
]
