"""Read and edit the codebooks for errors and for labels."""

from html import escape

import streamlit as st

from msd_core.coding.codebook import SHORTCUTS, Category, Codebook, Task
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding import codebooks
from pages.widgets.attempts import attempt
from pages.widgets.coding import STYLES
from pages.widgets.downloads import offer_download
from pages.widgets.heading import page_head
from pages.widgets.visitor import current_workspace

TITLES = {Task.ERRORS: "Errors", Task.LABELS: "Stress and its factors"}
EDITS = ["Edit", "Add", "Merge", "Retire", "Restore"]


def card(book: Codebook, category: Category) -> str:
    if category.merged_into:
        state = f"Merged into {book.by_key[category.merged_into].name}"
    else:
        state = "Retired" if category.retired else "Implies stress" if category.label else ""
    key = f"<kbd>{category.shortcut}</kbd>" if category.active else "<span></span>"
    tag = f' <bdi class="msd-tag">{escape(state)}</bdi>' if state else ""
    example = f"<p><i>{escape(category.example)}</i></p>" if category.example else ""
    name = f"<b><bdi>{escape(category.name)}</bdi></b>{tag}"
    return (
        f'<div class="msd-category">{key}<div>{name}<p>{escape(category.definition)}</p>{example}</div></div>'
    )


def choose_category(label: str, categories: list[Category], key: str) -> Category:
    by_key = {category.key: category for category in categories}
    return by_key[st.selectbox(label, by_key, format_func=lambda key: by_key[key].name, key=key)]


def show_form(workspace: Workspace, book: Codebook, category: Category | None) -> None:
    taken = {other.shortcut for other in book.active if other != category}
    free = [shortcut for shortcut in SHORTCUTS if shortcut not in taken]
    old = category or Category(key="", name="", definition="", shortcut="")
    # Keyed by what it edits, so that another admin's change to another category wipes nothing typed here.
    with st.form(f"category_{book.task}_{hash(old)}_{len(book.categories)}", border=False):
        name = st.text_input("Name", old.name, max_chars=100)
        definition = st.text_area("Definition", old.definition, max_chars=codebooks.LONGEST_WORDING)
        example = st.text_area("Example, in your own words", old.example, max_chars=codebooks.LONGEST_WORDING)
        shortcut = st.selectbox("Key", free, free.index(old.shortcut) if category else 0, str.upper)
        if st.form_submit_button("Save the category", type="primary"):
            with attempt():
                if category:
                    codebooks.reword_category(workspace, book, old.key, name, definition, example, shortcut)
                else:
                    codebooks.add_category(workspace, book, name, definition, example, shortcut)


def show_editor(workspace: Workspace, book: Codebook) -> None:
    edit = st.segmented_control(
        "Change", EDITS, default=EDITS[0], required=True, label_visibility="collapsed"
    )
    choices = [category for category in book.categories if category.active != (edit == "Restore")]
    if edit == "Add":
        show_form(workspace, book, None)
        return
    if not choices:
        st.caption("No category has been retired or merged.")
        return
    category = choose_category("Category", choices, f"category_{book.task}")
    if edit == "Edit":
        show_form(workspace, book, category)
    elif edit == "Merge":
        heir = choose_category("Into", [other for other in choices if other != category] or choices, "heir")
        st.caption("Its codes count under the other category. Restoring it separates them again.")
        if st.button("Merge the categories", type="primary"):
            with attempt():
                codebooks.merge_categories(workspace, book, category.key, heir.key)
    else:
        st.caption("A retired category cannot be chosen, but its codes stay, and are still counted.")
        if st.button(f"{edit} the category", type="primary"):
            with attempt():
                change = codebooks.retire_category if edit == "Retire" else codebooks.restore_category
                change(workspace, book, category.key)


workspace = current_workspace()

st.html(STYLES)
with page_head("Codebooks"):
    task = st.selectbox("Codebook", TITLES, format_func=TITLES.__getitem__, width=260)
    history = codebooks.codebook_history(workspace, task)
    number = st.selectbox(
        "Version", history["version"].tolist(), width=120, key=f"version_{task}_{len(history)}"
    )
    book = codebooks.load_codebook(workspace, task, number)
    stem = f"codebook-{task}-{number}"
    offer_download("Download", lambda: codebooks.codebook_table(book), stem, holds_text=False)

left, right = st.columns([5, 4], gap="medium")
left.html(
    "".join(card(book, category) for category in sorted(book.categories, key=lambda one: not one.active))
)
with right:
    if may(workspace, Action.MANAGE):
        with st.container(border=True):
            if number == len(history):
                show_editor(workspace, book)
            else:
                st.caption("This is an earlier version. Choose the latest to make a change.")
st.subheader("History", anchor=False)
st.caption("Every change makes a new version, and keeps the codes. All corpora share these codebooks.")
st.dataframe(history.rename(columns=str.capitalize), hide_index=True, placeholder="")
