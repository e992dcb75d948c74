"""Works out which column plays which role."""

import re
from dataclasses import dataclass

import pandas as pd

from msd_core.corpus import headers
from msd_core.corpus.blanks import NO_VALUE
from msd_core.corpus.messages import listed
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.reading import Table
from msd_core.errors import UserError

_CHOSEN_ROLES = ("text", "label", "id", "thread", "author", "split")
_NUMBER = r"-?[\d.,]+([eE][+-]?\d+)?"


@dataclass(frozen=True)
class Columns:
    roles: dict[str, str]
    """Role to header. A role is a field of `ImportOptions`, a factor, community, label_source, or the
    `title` and `body` that Reddit keeps apart from `text`."""
    problems: dict[str, str]
    """Role to the reason why it could not be settled."""

    def require(self, *roles: str) -> None:
        """Raise the first problem among these roles, or among all roles if none is named."""
        for role, problem in self.problems.items():
            if not roles or role in roles:
                raise UserError(problem)


def recognise(table: Table, options: ImportOptions) -> Columns:
    cells = table.cells
    assignment = _Assignment(cells, options)
    settle, free, roles = assignment.settle, assignment.free, assignment.roles

    if not options.text:
        # LIWC, whose scores many studies add to their posts, has a category named "body".
        plain, bodies, titles = (
            [header for header in free(names) if header == "text" or not _is_numeric(cells[header])]
            for names in (headers.TEXT, headers.BODY, headers.TITLE)
        )
        settle("text", plain + bodies[:1] or titles, only_one=True)
        if "text" not in roles:
            assignment.problems.setdefault("text", _no_text(cells))
        elif roles["text"] in bodies:
            settle("title", titles)
            settle("body", bodies[1:])

    settle("label", free(headers.LABEL), only_one=True)
    if "label" in roles and roles["label"] == roles.get("text"):
        assignment.problems["label"] = "The text and the label are the same column. Check --text and --label."
    # The key is the column that repeats least: Dreaddit's `post_id` repeats where its `id` does not.
    settle("id", sorted(free(headers.ID), key=lambda header: -cells[header].nunique()))
    settle("thread", free(headers.THREAD) + (free(headers.PARENT_POST) if "id" in roles else []))
    settle("author", free(headers.AUTHOR))
    settle("split", free(headers.SPLIT), only_one=True)
    settle("community", free(headers.COMMUNITY))
    settle("label_source", free(headers.LABEL_SOURCE))
    for factor, names in headers.FACTOR.items():
        settle(factor, free(names))
    return Columns(roles, {role: f"{table.file}: {problem}" for role, problem in assignment.problems.items()})


class _Assignment:
    """Gives each role at most one column, starting with the columns that the user chose."""

    def __init__(self, cells: pd.DataFrame, options: ImportOptions) -> None:
        self.roles: dict[str, str] = {}
        self.problems: dict[str, str] = {}
        self._cells = cells
        self._decided = {role for role in _CHOSEN_ROLES if getattr(options, role) is not None} - {"text"}
        for role in _CHOSEN_ROLES:
            if name := getattr(options, role):
                self._choose(role, name)

    def _choose(self, role: str, name: str) -> None:
        names = self._cells.columns
        found = [name] if name in names else headers.matching(names, [headers.normal(name)])
        if len(found) == 1:
            self.roles[role] = found[0]
        else:
            self.problems[role] = f"It has no column '{name}'. Give --{role} one of: {listed(names)}."

    def free(self, names: tuple[str, ...]) -> list[str]:
        """The columns that go by one of these names and have no role yet."""
        found = headers.matching(self._cells.columns, names)
        return [
            header for header in found if header not in self.roles.values() and not self._is_feature(header)
        ]

    def _is_feature(self, header: str) -> bool:
        """MiSSoM+ has hundreds of numeric features, and any word can be the name of one."""
        if not headers.is_missom(self._cells.columns) or re.search(r"(?i)^label|id$", header):
            return False
        return _is_numeric(self._cells[header])

    def settle(self, role: str, candidates: list[str], only_one: bool = False) -> None:
        if role in self._decided or not candidates:
            return
        exported_as = "post_id" if role == "id" else role
        if headers.is_export(self._cells.columns) and exported_as in candidates:
            candidates = [exported_as]
        rivals = _distinct(self._cells, candidates)
        rivals = [header for header in rivals if headers.normal(header) not in headers.WEAK] or rivals
        if only_one and len(rivals) > 1:
            self.problems[role] = f"The {role} could be any of {listed(rivals)}. Choose one with --{role}."
        else:
            self.roles[role] = rivals[0]


def _is_numeric(column: pd.Series) -> bool:
    """Whether it holds numbers, but for the odd "n/a" or "#DIV/0!" that a sheet picks up."""
    # One long text settles it, and a column of posts has one near its top.
    top = column.head(20).str.strip()
    if ((top.str.len() > 10) & ~top.str.fullmatch(_NUMBER)).any():
        return False
    filled = column[~column.isin(NO_VALUE)].str.strip()
    numbers = filled.str.fullmatch(_NUMBER)
    if filled.empty:
        return bool((column != "").any())
    return bool(numbers.mean() > 0.5 and (filled[~numbers].str.len() <= 10).all())


def _distinct(cells: pd.DataFrame, candidates: list[str]) -> list[str]:
    """An empty column, or a copy of another, is no rival."""
    kept: list[str] = []
    for header in candidates:
        if (cells[header] != "").any() and not any(cells[header].equals(cells[other]) for other in kept):
            kept.append(header)
    return kept or candidates[:1]


def _no_text(cells: pd.DataFrame) -> str:
    if headers.is_missom(cells.columns):
        return (
            "It has MiSSoM's labels but no text column. The public MiSSoM file has no text: ask its authors "
            "for MiSSoM+, which does. If the posts are here under another name, give it with --text."
        )
    if not headers.names_any(cells.columns) and any(" " in header for header in cells.columns):
        # With no header row, the "headers" are the first post.
        return "No column is recognised as the text. Add a header row, or name the column with --text."
    return f"No column is recognised as the text. Give --text one of: {listed(cells.columns)}."
