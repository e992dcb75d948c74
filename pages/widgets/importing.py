"""Upload files, check how they are read, and import them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.preview import Preview, preview
from msd_core.corpus.source import EXTENSIONS, Source
from msd_core.errors import UserError
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import import_corpus
from pages.widgets.choosers import select_corpus
from pages.widgets.notices import show_problem
from pages.widgets.wording import FIELDS, role_title, without_flags

JUST_IMPORTED = "just_imported"

_ROLES = {
    "text": "The posts themselves.",
    "label": "Whether a post shows minority stress. Without one, the posts can be scored but not trained on.",
    "id": "Without one, the posts are numbered.",
    "thread": "Posts of one thread stay in one split.",
    "author": "Posts by one author stay in one split.",
    "split": "Without one, the posts are split 70/15/15 for you.",
}
_DATE_ORDER = "Order of dates"
_ENCODINGS = ["utf-8", "utf-16", "cp1252", "latin-1", "mac-roman", "shift-jis", "gb18030"]


def show_importer(workspace: Workspace) -> None:
    files = st.file_uploader(
        "Import posts",
        EXTENSIONS,
        accept_multiple_files=True,
        help="One row a post, with or without labels. Several files become one corpus.",
        key=_key("files"),
    )
    # Once begun, the form stays, so that swapping a bad file for a good one loses nothing.
    if not files and _key("name") not in st.session_state:
        return
    with st.container(border=True):
        st.subheader("Check the columns", anchor=False)
        columns, rows = st.container(), st.container()
        test, options = _choose_options()
        uploads = [*files, test] if files and test else files
        with columns:
            options = _choose_columns(uploads, options)
        seen = _preview(uploads, options)
        with rows:
            _show_preview(seen)
        _offer_import(workspace, files, test, options, ready=seen.problem is None)


def _choose_options() -> tuple[UploadedFile | None, ImportOptions]:
    with st.expander("Test file, encoding and more options"):
        test = st.file_uploader(
            FIELDS["test"],
            EXTENSIONS,
            help="Your own test set, which is kept whole.",
            key=_key("test"),
        )
        with st.container(horizontal=True):
            encoding = st.selectbox(
                FIELDS["encoding"],
                _ENCODINGS,
                index=None,
                placeholder="Automatic",
                accept_new_options=True,
                key=_key("encoding"),
            )
            sheet = st.text_input(FIELDS["sheet"], placeholder="Automatic", key=_key("sheet"))
            seed = st.number_input("Seed for the split", 0, 2**32 - 1, key=_key("seed"))
        with st.container(horizontal=True):
            subreddits = st.text_input(FIELDS["subreddit"], placeholder="All", key=_key("subreddit"))
            since, until = (
                st.text_input(FIELDS[end], placeholder="YYYY-MM-DD", key=_key(end))
                for end in ("since", "until")
            )
            day_first = st.selectbox(
                _DATE_ORDER,
                [True, False],
                index=None,
                format_func=lambda first: "Day first" if first else "Month first",
                placeholder="Automatic",
                help="How the first and last day are compared with a date such as 03/04/2024.",
                key=_key("day_first"),
            )
        machine_labels = st.checkbox(
            FIELDS["machine-labels"],
            help="In a file that also has human labels, these posts otherwise count as unlabelled. "
            "They never join validation or test.",
            key=_key("machine_labels"),
        )
        redact = st.checkbox(
            "Redact usernames, emails, phone numbers and links",
            value=True,
            help="This does not make posts anonymous: names, places and stories stay.",
            key=_key("redact"),
        )
    return test, ImportOptions(
        encoding=encoding,
        sheet=sheet or None,
        machine_labels=machine_labels,
        redact=redact,
        subreddits=tuple(subreddits.replace(",", " ").split()),
        since=since.strip() or None,
        until=until.strip() or None,
        day_first=day_first,
        seed=seed,
    )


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
    if seen.problem:
        _show_problem(seen.problem)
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
    workspace: Workspace,
    files: Sequence[UploadedFile],
    test: UploadedFile | None,
    options: ImportOptions,
    ready: bool,
) -> None:
    suggested = re.sub(r"(\.[a-z]+)+$", "", files[0].name, flags=re.IGNORECASE) if files else ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Corpus name", placeholder=suggested, key=_key("name"), width=420)
        asked = st.button("Import", type="primary", disabled=not ready)
        st.button("Cancel", on_click=_start_afresh)
    if not asked:
        return
    try:
        with st.spinner("Importing"):
            sources = [_source(file) for file in files]
            corpus = import_corpus(
                workspace, sources, name or suggested, _source(test) if test else None, options
            )
            select_corpus(corpus)
            st.session_state[JUST_IMPORTED] = corpus.id
            _start_afresh()
    except UserError as error:
        _show_problem(str(error))
    else:
        st.rerun()


def _show_problem(message: str) -> None:
    show_problem(without_flags(message.replace("--day-first or --month-first", f"“{_DATE_ORDER}”")))


def _preview(uploads: Sequence[UploadedFile], options: ImportOptions) -> Preview:
    """Remembered in the session, and not in a shared cache, since it holds posts that are not redacted."""
    previews = st.session_state.setdefault("import_previews", {})
    key = (tuple(file.file_id for file in uploads), options)
    if key not in previews:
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
