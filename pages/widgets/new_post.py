"""Score a pasted post."""

import streamlit as st

from msd_core.schema import CANNOT_JUDGE, OK
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.reading import read_typed
from msd_core.workspace.browsing.supporting import support_in, to_support
from msd_core.workspace.browsing.trusting import is_calibrated
from msd_core.workspace.explaining.resembling import similar_posts
from pages.widgets.attempts import showing_problems
from pages.widgets.cards import markup
from pages.widgets.notices import show_problem
from pages.widgets.post_markup import Post, marked, verdict
from pages.widgets.wording import SKIP_REASONS

_ANSWER = "new_post_answer"


@st.fragment
def score_new_post(workspace: Workspace, run: Run, cutoff: float | None) -> None:
    if not run.can_score:
        st.info("This run has stored answers but no model here. Choose another.", icon=":material/info:")
        return
    with st.form("new_post", border=False):
        text = st.text_area("Post", height=130, placeholder="Paste or type a post", key="new_post_text")
        st.caption("It is scored on the machine that runs this dashboard, and is not saved.")
        asked = st.form_submit_button("Score this post", type="primary")
    question = run.id, cutoff, hash(text)
    if asked:
        st.session_state.pop(_ANSWER, None)
        with showing_problems(), st.spinner("Scoring. The first post takes longer, while the model loads."):
            posts = read_typed(workspace, run, text, cutoff)
            post = posts.to_dict("records")[0]
            stress = to_support(run, posts).get(0)
            sentence = None if stress is None else support_in(run, posts, stress)
            st.session_state[_ANSWER] = question, post, sentence
    answered, post, sentence = st.session_state.get(_ANSWER, (None, {}, None))
    if answered != question:
        return
    if post["status"] in SKIP_REASONS and not post["status"].startswith(CANNOT_JUDGE):
        show_problem(f"This post cannot be scored. {SKIP_REASONS[post['status']]}.")
        return
    legend = markup.sentence_legend(post) if sentence else ""
    foot = _foot(workspace, run, post) if post["status"] == OK else ""
    st.html(
        markup.card(
            post, marked(post["text"], "", sentence), foot, is_calibrated(workspace, run), legend=legend
        )
    )


def _foot(workspace: Workspace, run: Run, post: Post) -> str:
    similar = markup.similar_list(similar_posts(workspace, run, post["text"]))
    flag = verdict(post["flagged"])
    return f'<footer class="msd-controls">{flag}</footer><div class="msd-similar">{similar}</div>'
