"""Upload the answers that a model gave elsewhere."""

import streamlit as st

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import EXTENSIONS, Source
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.prompting.outside_runs import import_answers
from pages.widgets.attempts import attempt
from pages.widgets.prompting.fields import in_fields
from pages.widgets.wording import FIELDS

_FIELDS = {"name": "Name for the run", "answer": "Answer column", "reason": "Reason column"} | {
    field: FIELDS[field] for field in ("id", "text", "sheet")
}


def show_upload(workspace: Workspace, corpus: Corpus) -> None:
    st.caption(
        "For a run made in ChatGPT or by a script. Each row needs a post's id or text, and an answer such as "
        "1, “Yes.” or “No minority stress”. A reason is optional."
    )
    # The number changes with each import, which empties the form.
    number = st.session_state.get("answers_imported", 0)
    file = st.file_uploader("File of answers", EXTENSIONS, key=f"answers_file_{number}")
    if file is None:
        return
    typed = {
        field: place.text_input(label, placeholder="Automatic", key=f"answers_{field}_{number}").strip()
        or None
        for place, (field, label) in zip([*st.columns(3), *st.columns(3)], _FIELDS.items(), strict=True)
    }
    if st.button("Import the answers", type="primary", icon=":material/upload:"):
        options = ImportOptions(id=typed["id"], text=typed["text"], sheet=typed["sheet"])
        with attempt(in_fields), st.spinner("Matching the answers to posts"):
            source = Source(file.name, file.getvalue())
            import_answers(
                workspace, corpus, source, typed["name"], options, typed["answer"], typed["reason"]
            )
            st.session_state["answers_imported"] = number + 1
