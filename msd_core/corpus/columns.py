"""Works out which column plays which role."""

from dataclasses import dataclass

import pandas as pd

from msd_core.corpus import headers
from msd_core.corpus.messages import listed
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.reading import Table
from msd_core.errors import UserError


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
    roles: dict[str, str] = {}
    problems: dict[str, str] = {}

    chosen = {role: getattr(options, role) for role in ("text", "label", "id", "thread", "author", "split")}
    for role, name in chosen.items():
        if not name:
            continue
        found = [name] if name in cells else headers.matching(cells.columns, [headers.normal(name)])
        if len(found) == 1:
            roles[role] = found[0]
        else:
            problems[role] = f"It has no column '{name}'. Give --{role} one of: {listed(cells.columns)}."

    def free(names: tuple[str, ...]) -> list[str]:
        return [header for header in headers.matching(cells.columns, names) if header not in roles.values()]

    def settle(role: str, candidates: list[str], only_one: bool = False) -> None:
        if chosen.get(role) is not None or not candidates:
            return
        own = "post_id" if role == "id" else role
        if headers.is_export(cells.columns) and own in candidates:
            roles[role] = own
        elif only_one and len(rivals := _distinct(cells, candidates)) > 1:
            problems[role] = (
                f"More than one column could be the {role}: {listed(rivals)}. Choose with --{role}."
            )
        else:
            roles[role] = _distinct(cells, candidates)[0]

    if not options.text:
        chosen["text"] = None
        bodies = free(headers.BODY)
        plain = free(headers.TEXT)
        strong = [header for header in plain if headers.normal(header) not in headers.WEAK_TEXT]
        plain = strong or plain
        settle("text", plain + bodies[:1] or free(headers.TITLE), only_one=True)
        if "text" in roles and roles["text"] in bodies:
            settle("title", free(headers.TITLE))
            settle("body", free(headers.BODY))
        if "text" not in roles:
            problems.setdefault("text", _no_text(cells))

    settle("label", free(headers.LABEL), only_one=True)
    if "label" in roles and roles["label"] == roles.get("text"):
        problems["label"] = "The text and the label cannot be the same column. Check --text and --label."
    # The key is the column that repeats least: Dreaddit's `post_id` repeats where its `id` does not.
    ids = free(headers.ID)
    settle("id", sorted(ids, key=lambda header: -cells[header].nunique()))
    parents = [] if headers.is_export(cells.columns) else free(headers.PARENT_POST)
    settle("thread", free(headers.THREAD) + (parents if "id" in roles else []))
    settle("author", free(headers.AUTHOR))
    settle("split", free(headers.SPLIT), only_one=True)
    settle("community", free(headers.COMMUNITY))
    settle("label_source", free(headers.LABEL_SOURCE))
    for factor, names in headers.FACTOR.items():
        settle(factor, free(names))
    return Columns(roles, {role: f"{table.file}: {problem}" for role, problem in problems.items()})


def _distinct(cells: pd.DataFrame, candidates: list[str]) -> list[str]:
    """An empty column, or a copy of another, is no rival."""
    kept: list[str] = []
    for header in candidates:
        if (cells[header] != "").any() and not any(cells[header].equals(cells[other]) for other in kept):
            kept.append(header)
    return kept or candidates[:1]


def _no_text(cells: pd.DataFrame) -> str:
    if "label_minority_stress" in cells and "how_annotated" in cells:
        return (
            "It has MiSSoM's labels but no text column. The public MiSSoM file has no text: ask its authors "
            "for MiSSoM+, which does. If the posts are here under another name, give it with --text."
        )
    if not headers.count_known(cells.columns, ()) and any(" " in header for header in cells.columns):
        # With no header row, the "headers" are the first post.
        return "No column is recognised as the text. Add a header row, or name the column with --text."
    return f"No column is recognised as the text. Give --text one of: {listed(cells.columns)}."
