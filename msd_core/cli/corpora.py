"""The commands about corpora."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, notify, show

_SKIPPED_SHOWN = 20


def import_files(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="CSV, TSV, XLSX, JSON, JSONL or Parquet.")
    ],
    name: Annotated[str, typer.Option(metavar="CORPUS", help="The new corpus's name.")],
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own test set, kept whole.")] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    positive: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The label that means stress.")
    ] = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    id: flags.Id = None,
    thread: flags.Thread = None,
    author: flags.Author = None,
    split: flags.Split = None,
    machine_labels: Annotated[
        bool,
        typer.Option("--machine-labels", help="Let model-labelled posts join train, beside human labels."),
    ] = False,
    redact: Annotated[
        bool, typer.Option(help="Replace handles, emails, phone numbers, links and authors.")
    ] = True,
    readmit: Annotated[bool, typer.Option("--readmit", help="Take in posts that were withdrawn.")] = False,
    subreddits: flags.Subreddits = None,
    since: flags.Since = None,
    until: flags.Until = None,
    day_first: flags.DayFirst = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the split.")] = 0,
    as_json: Json = False,
) -> None:
    """Import files of posts as a corpus, and split it."""
    options = flags.import_options(context)
    corpus = msd_core.import_corpus(msd_core.open_workspace(), files, name, test, options)
    report = corpus.report
    for notice in report.notices:
        notify(notice)
    lines = [
        f"Imported {report.posts:,} posts as '{corpus.name}': {report.positive:,} with stress, "
        f"{report.negative:,} without, {report.unlabelled:,} unlabelled.",
        f"Columns: {', '.join(f'{role} from {header!r}' for role, header in report.columns.items())}.",
        f"Splits: {_counts(report.splits)}.",
        f"Replaced: {_counts(report.redactions)}." if report.redacted else "Nothing was redacted.",
        *(f"Skipped row {row.row} of {row.file}: {row.reason}" for row in report.skipped[:_SKIPPED_SHOWN]),
    ]
    if len(report.skipped) > _SKIPPED_SHOWN:
        lines.append(
            f"{len(report.skipped):,} rows were skipped. `msd corpora --json` and the Data page list them."
        )
    show(as_json, {"corpus": corpus.name, **report.model_dump()}, "\n".join(lines))


def list_all(as_json: Json = False) -> None:
    """List the corpora."""
    from msd_core.workspace.contents.corpora import list_corpora

    corpora = list_corpora(msd_core.open_workspace())
    listed = [
        {"corpus": each.name, "fingerprint": each.fingerprint, **each.report.model_dump()} for each in corpora
    ]
    shown = ("corpus", "posts", "positive", "negative", "unlabelled", "fingerprint")
    show(as_json, {"corpora": listed}, columns([shown, *([each[key] for key in shown] for each in listed)]))


def graph(corpus: flags.Corpus, as_json: Json = False) -> None:
    """Build the graph of a corpus's training posts, and report its size."""
    from msd_core.workspace.graphs.building import measure_graph

    size = measure_graph(msd_core.find_corpus(msd_core.open_workspace(), corpus))
    words = (
        f"{size.posts:,} posts and {size.words:,} words, with {size.post_word_edges:,} post-word and "
        f"{size.word_word_edges:,} word-word edges, built in {size.seconds:.2f} s."
    )
    show(as_json, asdict(size), words)


def export(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="A corpus's name.")],
    out: flags.Out,
    as_json: Json = False,
) -> None:
    """Write a corpus's posts, with their labels, splits and metadata."""
    from msd_core.workspace.contents.exporting import export_posts, save_export

    workspace = msd_core.open_workspace()
    found = msd_core.find_corpus(workspace, corpus)
    table = export_posts(workspace, found)
    save_export(workspace, table, out, found, "posts", holds_text=True)
    show(as_json, {"rows": len(table), "out": str(out)}, f"Wrote {len(table):,} posts to {out}.")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
