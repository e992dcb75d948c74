"""Score a pasted post."""

import streamlit as st

from msd_core.errors import UserError
from msd_core.schema import OK
from msd_core.store.records import Run
from msd_core.workspace.scoring import predict_texts
from pages.widgets.notices import show_problem
from pages.widgets.posts import show_prediction
from pages.widgets.wording import SKIP_REASONS


@st.fragment
def score_new_post(run: Run) -> None:
    with st.form("new_post", border=False):
        text = st.text_area("Post", height=160, placeholder="Paste or type a post", key="new_post_text")
        st.caption("It is scored on the machine that runs this dashboard, and is not saved.")
        asked = st.form_submit_button("Score this post", type="primary")
    question = run.id, hash(text)
    if asked:
        st.session_state.pop("new_post_answer", None)
        try:
            with st.spinner("Scoring. The first post takes longer, while the model loads."):
                st.session_state["new_post_answer"] = (
                    question,
                    predict_texts(run, [text]).to_dict("records")[0],
                )
        except UserError as error:
            show_problem(str(error))
    answered, answer = st.session_state.get("new_post_answer", (None, {}))
    if answered != question:
        return
    if answer["status"] == OK:
        show_prediction(answer)
        st.caption("A flag is about the wording of one post. It is no diagnosis of the person who wrote it.")
    else:
        show_problem(f"This post cannot be scored. {SKIP_REASONS[answer['status']]}.")
