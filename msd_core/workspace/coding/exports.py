"""Codes, their history, agreement and the error table, as files."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import pandas as pd

from msd_core.coding.codebook import Codebook
from msd_core.coding.codes import Code
from msd_core.corpus.writing import table_bytes, write_file
from msd_core.errors import UserError
from msd_core.store.codes import history
from msd_core.store.names import name_key
from msd_core.store.records import Corpus, Run
from msd_core.store.rounds import Round
from msd_core.store.workspace import Workspace
from msd_core.workspace.coding.agreement import round_agreement
from msd_core.workspace.coding.analysis import Analysis, analyse_errors
from msd_core.workspace.coding.codebooks import person_names
from msd_core.workspace.coding.latex import agreement_latex, codes_latex, error_latex
from msd_core.workspace.coding.review import review
from msd_core.workspace.coding.rounds import list_rounds
from msd_core.workspace.contents.corpora import find_corpus, list_corpora, load_posts
from msd_core.workspace.contents.exporting import check_export, log_export, save_export
from msd_core.workspace.contents.runs import list_runs

LATEX = "tex"

_QUOTING = ["text", "words", "note", "paraphrase"]
_COLUMNS = ["round", "task", "post_id", "kind", "coder", "status", "categories", "spans", "codebook", "time"]


class Part(StrEnum):
    CODES = "codes"
    HISTORY = "history"
    AGREEMENT = "agreement"
    ERRORS = "errors"

    @property
    def may_quote(self) -> bool:
        return self in (Part.CODES, Part.HISTORY)


@dataclass(frozen=True)
class Scope:
    corpus: Corpus
    rounds: list[Round]
    run: Run | None = None


def find_scope(workspace: Workspace, name: str) -> Scope:
    """A corpus's rounds, or if no corpus has that name, the rounds drawn from a run."""
    for corpus in list_corpora(workspace):
        if name_key(corpus.name) == name_key(name):
            return Scope(corpus, list_rounds(workspace, corpus))
    for run in list_runs(workspace):
        if name_key(run.name) == name_key(name):
            rounds = [round_ for round_ in list_rounds(workspace) if round_.run_id == run.id]
            corpora = {round_.corpus.name for round_ in rounds} or {run.corpus.name}
            if len(corpora) > 1:
                raise UserError(
                    f"That run was coded on several corpora. Name one: {', '.join(sorted(corpora))}."
                )
            return Scope(find_corpus(workspace, corpora.pop()), rounds, run)
    raise UserError(f"There is no corpus or run named '{name}'. `msd corpora` and `msd runs list` show them.")


def export_table(workspace: Workspace, scope: Scope, part: Part, with_text: bool = True) -> pd.DataFrame:
    """Without text, it also leaves out notes, paraphrases and the marked words."""
    check_export(workspace, scope.corpus, with_text and part.may_quote)
    if not scope.rounds:
        raise UserError("Nothing has been coded here yet. Start on the dashboard's Code page.")
    if part == Part.ERRORS:
        return error_table(analyse_errors(workspace, scope.corpus, scope.run))
    if part == Part.AGREEMENT:
        tables = [round_agreement(workspace, one).table.assign(round=one.name) for one in scope.rounds]
        return pd.concat(tables).set_index("round").reset_index()
    table = pd.concat(
        [_codes(workspace, one, part == Part.HISTORY) for one in scope.rounds], ignore_index=True
    )
    return table if with_text else table.drop(columns=_QUOTING)


def export_bytes(
    workspace: Workspace, scope: Scope, part: Part, extension: str, with_text: bool = True
) -> bytes:
    """LaTeX is for publication, so it never holds a post's text."""
    if extension != LATEX:
        return table_bytes(export_table(workspace, scope, part, with_text), extension)
    if part == Part.ERRORS:
        return error_latex(analyse_errors(workspace, scope.corpus, scope.run)).encode()
    table = export_table(workspace, scope, part, with_text=False)
    return (agreement_latex if part == Part.AGREEMENT else codes_latex)(table).encode()


def save_codes(
    workspace: Workspace, scope: Scope, out: Path, part: Part | None, with_text: bool = True
) -> int:
    """Returns the number of rows. By default LaTeX gets the error table, and other formats the codes."""
    latex = out.suffix.lower() == f".{LATEX}"
    part = part or (Part.ERRORS if latex else Part.CODES)
    with_text = with_text and part.may_quote and not latex
    table = export_table(workspace, scope, part, with_text)
    if latex:
        write_file(export_bytes(workspace, scope, part, LATEX), out)
        log_export(workspace, scope.corpus, f"{part} (LaTeX)", holds_text=False)
    else:
        save_export(workspace, table, out, scope.corpus, part, with_text)
    return len(table)


def count_withheld(workspace: Workspace, scope: Scope) -> int:
    """The posts that the person's exports leave out, to keep coding blind."""
    return sum(review(workspace, round_).withheld for round_ in scope.rounds)


def error_table(analysis: Analysis) -> pd.DataFrame:
    names = ["name", "definition", "posts", "share", "missed", "false_alarms", "example"]
    return analysis.table[names].rename(columns={"name": "category"}).reset_index(drop=True)


def _codes(workspace: Workspace, round_: Round, whole_history: bool) -> pd.DataFrame:
    seen, names = review(workspace, round_, itemised=True), person_names(workspace)
    book, posts = seen.editions.book, load_posts(round_.corpus).loc[list(seen.items), ["post_id", "text"]]
    facts = dict(zip(posts.index, posts.to_dict("records"), strict=True))
    if whole_history:
        entries = [saved for saved in history(workspace, round_) if saved.row in seen.items]
    else:
        entries = [one for item in seen.items.values() for one in [*item.codes.values(), item.ruling] if one]
    rows = [
        facts[saved.row]
        | _fields(saved.code, facts[saved.row]["text"], book)
        | {"row": saved.row, "kind": str(saved.kind), "coder": names[saved.person_id], "action": saved.action}
        | {"time": f"{saved.created:%Y-%m-%dT%H:%M:%S}Z"}
        for saved in entries
    ]
    if not whole_history:
        rows += [
            facts[row]
            | {"row": row, "kind": "outcome", "status": str(item.settlement.outcome)}
            | {"categories": _titles(item.settlement.categories, book)}
            for row, item in seen.items.items()
            if item.codes or item.ruling
        ]
        place = {row: number for number, row in enumerate(seen.items)}
        rows.sort(key=lambda fields: place[fields["row"]])
    columns = [*_COLUMNS, *(["action"] if whole_history else []), *_QUOTING]
    table = pd.DataFrame(rows, columns=columns).assign(round=round_.name, task=str(round_.task))
    return table.astype(dict.fromkeys(columns, "str") | {"codebook": "Int64"})


def _fields(code: Code, text: str, book: Codebook) -> dict[str, Any]:
    return {
        "status": str(code.status),
        "categories": _titles(code.categories, book),
        "spans": json.dumps(code.spans),
        "codebook": code.codebook,
        "words": " … ".join(text[start:end] for start, end in code.spans),
        "note": code.note,
        "paraphrase": code.paraphrase,
    }


def _titles(keys: Iterable[str], book: Codebook) -> str:
    return "; ".join(map(book.title, book.ordered(keys)))
