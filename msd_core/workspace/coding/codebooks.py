"""Read and edit the two codebooks, which every corpus of a workspace shares.

An edit takes the version that the editor was looking at, and is refused if another has come since.
"""

import pandas as pd

from msd_core.coding import codebook as edits
from msd_core.coding.codebook import Codebook, Task
from msd_core.coding.codes import Editions
from msd_core.corpus.text import prepare_text
from msd_core.errors import UserError
from msd_core.store.codebooks import all_editions, save_edition
from msd_core.store.names import clean_name
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.people import list_people
from msd_core.workspace.access.permissions import Action, require

LONGEST_WORDING = 1000


def load_codebook(workspace: Workspace, task: Task, number: int | None = None) -> Codebook:
    """By default its latest version."""
    return all_editions(workspace, task)[-1 if number is None else number - 1].book


def load_editions(workspace: Workspace, task: Task) -> Editions:
    return Editions.of([edition.book for edition in all_editions(workspace, task)])


def codebook_history(workspace: Workspace, task: Task) -> pd.DataFrame:
    """`version`, `change`, `person` and `time` (UTC), newest first."""
    names = person_names(workspace)
    rows = [
        (edition.book.number, edition.change, names.get(edition.person_id or 0, ""), edition.created)
        for edition in reversed(all_editions(workspace, task))
    ]
    return pd.DataFrame(rows, columns=["version", "change", "person", "time"])


def codebook_table(book: Codebook) -> pd.DataFrame:
    names = ["key", "name", "definition", "example", "shortcut", "retired", "merged_into"]
    return pd.DataFrame([category.model_dump() for category in book.categories])[names].assign(
        version=book.number
    )


def person_names(workspace: Workspace) -> dict[int, str]:
    return {person.id: person.name for person in list_people(workspace, revoked=True)}


def add_category(
    workspace: Workspace,
    book: Codebook,
    name: str,
    definition: str,
    example: str = "",
    shortcut: str | None = None,
) -> Codebook:
    name = clean_name(name)
    return _save(
        workspace, edits.add(book, name, _wording(definition), _wording(example), shortcut), f"Added {name}"
    )


def reword_category(
    workspace: Workspace, book: Codebook, key: str, name: str, definition: str, example: str, shortcut: str
) -> Codebook:
    old, name = book.by_key[key], clean_name(name)
    edited = edits.reword(book, key, name, _wording(definition), _wording(example), shortcut)
    if edited.categories == book.categories:
        return book
    return _save(workspace, edited, f"Edited {name}" if name == old.name else f"Renamed {old.name} to {name}")


def merge_categories(workspace: Workspace, book: Codebook, key: str, into: str) -> Codebook:
    merged = edits.merge(book, key, into)
    return _save(workspace, merged, f"Merged {book.by_key[key].name} into {book.by_key[into].name}")


def retire_category(workspace: Workspace, book: Codebook, key: str) -> Codebook:
    return _save(workspace, edits.retire(book, key), f"Retired {book.by_key[key].name}")


def restore_category(workspace: Workspace, book: Codebook, key: str) -> Codebook:
    return _save(workspace, edits.restore(book, key), f"Restored {book.by_key[key].name}")


def _wording(text: str) -> str:
    if len(text) > LONGEST_WORDING:
        raise UserError(f"Keep a definition or an example to {LONGEST_WORDING:,} characters.")
    return prepare_text(text)


def _save(workspace: Workspace, book: Codebook, change: str) -> Codebook:
    require(workspace, Action.MANAGE)
    save_edition(workspace, book, change)
    return book
