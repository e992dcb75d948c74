"""A study's results, and the files that report them."""

from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from msd_core.corpus.writing import check_destination, table_bytes, write_file
from msd_core.errors import UserError
from msd_core.figures.report import html_report
from msd_core.store.corpora import load_posts
from msd_core.store.records import Study
from msd_core.store.runs import load_scores
from msd_core.store.studies import all_cells, all_studies
from msd_core.store.workspace import Workspace
from msd_core.study.methods import methods_paragraph
from msd_core.study.results import Outcome, Results
from msd_core.study.tables import Table, study_tables
from msd_core.study.typesetting import as_latex, as_markdown
from msd_core.workspace.contents.exporting import log_export


@dataclass(frozen=True)
class Report:
    results: Results
    tables: list[Table]
    methods: str


def study_report(workspace: Workspace, study: Study) -> Report:
    """The results so far, as a page shows them. They are worked out again only when a cell has finished."""
    return _report(workspace, study.id, frozenset(all_cells(workspace, study.corpus)))


@lru_cache(maxsize=2)
def _report(workspace: Workspace, study_id: int, _finished: frozenset[str]) -> Report:
    results = study_results(
        workspace, next(study for study in all_studies(workspace) if study.id == study_id)
    )
    return Report(results, study_tables(results), methods_paragraph(results) if results.outcomes else "")


def study_results(workspace: Workspace, study: Study) -> Results:
    """The results so far."""
    corpus, stored = study.corpus, all_cells(workspace, study.corpus)
    outcomes = [
        Outcome(cell, load_scores(done.folder), facts.rule, facts.collapsed, facts.seconds, facts.libraries)
        for cell in study.design.cells
        if (done := stored.get(cell.key)) and (facts := done.facts)
    ]
    posts = load_posts(corpus).drop(columns="text")
    return Results(study.design, corpus.name, corpus.fingerprint, corpus.fictional, posts, outcomes)


def report_files(results: Results) -> dict[str, bytes]:
    """The content of each file, by name. There must be a finished cell."""
    tables, methods = study_tables(results), methods_paragraph(results)
    of_models = results.rows["model"].isin([variant.name for variant in results.design.with_role("model")])
    files = {
        "results.csv": table_bytes(results.rows[of_models], "csv"),
        "tables.md": as_markdown(tables, methods).encode(),
        "tables.tex": as_latex(tables).encode(),
        "report.html": html_report(results, tables, methods).encode(),
    }
    if not of_models.all():
        files["ablations.csv"] = table_bytes(results.rows[~of_models], "csv")
    return files


def report_archive(results: Results) -> bytes:
    """The same files as one ZIP file."""
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, file in report_files(results).items():
            archive.writestr(name, file)
    return content.getvalue()


def prepare_folder(folder: Path) -> None:
    """Make sure now that the report can be written, before hours of training."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"The folder {folder} cannot be made: {error.strerror}. Choose another --out."
        ) from None
    check_destination(folder / "results.csv")


def write_report(workspace: Workspace, study: Study, results: Results, folder: Path) -> None:
    prepare_folder(folder)
    # An earlier study's would pass for this one's.
    (folder / "ablations.csv").unlink(missing_ok=True)
    for name, content in report_files(results).items():
        write_file(content, folder / name)
    log_export(workspace, study.corpus, f"The report of study {study.id}", holds_text=False)
