"""Upload files, check how they are read, and import them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from msd_core.corpus.file_names import likely_corpus_name, likely_test_file
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.preview import Preview, preview
from msd_core.corpus.source import EXTENSIONS, Source
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import import_corpus
from pages.widgets.attempts import attempt
from pages.widgets.choosers import select_corpus
from pages.widgets.data.options import DATE_ORDER, choose_options
from pages.widgets.notices import show_problem
from pages.widgets.wording import FIELDS, role_title, without_flags

JUST_IMPORTED = "just_imported"

_ROLES = {
    "text": "The posts themselves.",
    "label": "Whether a post shows minority stress. Without one, the posts can be scored but not trained on.",
    "id": "Without one, the posts are numbered.",
    "thread": "Posts of one thread stay in one split.",
    "author": "Posts by one author stay in one split.",
    "split": "Says train, validation or test. Without one or a test file, the posts are split 70/15/15.",
}


def show_importer(workspace: Workspace) -> bool:
    """Whether an import has been begun."""
    files = st.file_uploader(
        "Import posts: one row a post, with or without labels. Add your own test file too, if you have one.",
        EXTENSIONS,
        accept_multiple_files=True,
        key=_key("files"),
    )
    # Once begun, the form stays, so that swapping a bad file for a good one loses nothing.
    if not files and _key("name") not in st.session_state:
        return False
    with st.container(border=True):
        top, columns, rows = st.container(), st.container(), st.container()
        options = choose_options(_key)
        with columns:
            st.subheader("Check the columns", anchor=False)
            options = _choose_columns(files, options)
        seen = _preview(files, options)
        with rows:
            _show_preview(seen)
        with top:
            _offer_import(workspace, files, options, seen.problem)
    return True


def _choose_test(files: Sequence[UploadedFile]) -> UploadedFile | None:
    by_id = {file.file_id: file for file in files}
    likely = likely_test_file([file.name for file in files])
    chosen = st.selectbox(
        FIELDS["test"],
        ["", *by_id],
        0 if likely is None else likely + 1,
        lambda file_id: by_id[file_id].name if file_id else "None: split the posts for me",
        help="Your own test set, which is kept whole. The other files are pooled for train and validation.",
        key=_key(f"test_{'_'.join(by_id)}"),
    )
    return by_id.get(chosen)


def _choose_columns(uploads: Sequence[UploadedFile], options: ImportOptions) -> ImportOptions:
    recognised = _preview(uploads, options)
    if not recognised.headers:
        return options
    places = [*st.columns(3), *st.columns(4)]
    positive_place = places.pop(2)
    chosen: dict[str, Any] = {}
    for place, (role, meaning) in zip(places, _ROLES.items(), strict=True):
        found = recognised.columns.get(role)
        chosen[role] = place.selectbox(
            FIELDS[role],
            recognised.headers if role == "text" else ["", *recognised.headers],
            index=None,
            format_func=lambda header: header or "(use none)",
            placeholder=f"{found} (recognised)" if found else "None recognised",
            help=meaning,
            key=_key(role),
            persist_state="page",
        )
    options = replace(options, **chosen)
    positive = positive_place.selectbox(
        FIELDS["positive"],
        _preview(uploads, options).label_values,
        index=None,
        placeholder="Automatic: 1, yes, true, stress",
        help="Every other label then counts as no stress.",
        key=_key("positive"),
        persist_state="page",
    )
    return replace(options, positive=positive)


def _show_preview(seen: Preview) -> None:
    if seen.rows.empty:
        return
    used = {header: role for role, header in seen.columns.items()}
    st.dataframe(
        seen.rows,
        height=250,
        column_order=[*used, *(header for header in seen.rows.columns if header not in used)],
        column_config={
            header: st.column_config.TextColumn(
                f"{role_title(role)} ← {header}", width="large" if role == "text" else None
            )
            for header, role in used.items()
        },
    )
    st.caption("The first rows, before redaction. Columns with no arrow are kept as metadata.")


def _offer_import(
    workspace: Workspace, files: Sequence[UploadedFile], options: ImportOptions, problem: str | None
) -> None:
    suggested = likely_corpus_name([file.name for file in files])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Corpus name", placeholder=suggested, key=_key("name"))
        test = _choose_test(files) if len(files) > 1 else None
        asked = st.button("Import", type="primary", disabled=problem is not None)
        st.button("Cancel", on_click=_start_afresh)
    if problem:
        show_problem(_in_fields(problem))
    elif asked:
        with attempt(_in_fields), st.spinner("Reading, redacting and splitting the posts", show_time=True):
            sources = [_source(file) for file in files if file is not test]
            test_source = _source(test) if test else None
            corpus = import_corpus(workspace, sources, name or suggested, test_source, options)
            select_corpus(corpus)
            st.session_state[JUST_IMPORTED] = corpus.id
            _start_afresh()


def _in_fields(message: str) -> str:
    return without_flags(message.replace("--day-first or --month-first", f"“{DATE_ORDER}”"))


def _preview(uploads: Sequence[UploadedFile], options: ImportOptions) -> Preview:
    """Remembered in the session, and not in a shared cache, since it holds posts that are not redacted."""
    previews = st.session_state.setdefault("import_previews", {})
    key = (tuple(file.file_id for file in uploads), options)
    if key not in previews:
        with st.spinner("Reading the first rows"):
            previews[key] = preview([_source(file) for file in uploads], options)
    return previews[key]


def _source(file: UploadedFile) -> Source:
    return Source(file.name, file.getvalue())


def _key(field: str) -> str:
    return f"import_{st.session_state.get('import_number', 0)}_{field}"


def _start_afresh() -> None:
    """An uploader cannot be emptied, so every field gets a new key."""
    st.session_state["import_number"] = st.session_state.get("import_number", 0) + 1
    st.session_state.pop("import_previews", None)
