"""Start a round for a team."""

import streamlit as st

from msd_core.coding.codebook import Task
from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.store.records import Corpus
from msd_core.store.workspace import Role, Workspace
from msd_core.workspace.coding.queues import Draw, Queue, coding_runs, draw
from msd_core.workspace.coding.rounds import possible_coders, start_round
from pages.widgets.attempts import attempt
from pages.widgets.choosers import choose_run
from pages.widgets.coding.choosing import choose_limit, select_round
from pages.widgets.links import link_to
from pages.widgets.notices import show_problem

TASKS = {Task.ERRORS: "Code a run's errors", Task.LABELS: "Label posts"}

_HELD_OUT = (
    "Each held-out post comes with one that the run got right, shuffled so that nobody can tell which."
)
_ABOUT = {
    Queue.ERRORS: "Its mistakes on validation and test posts, shuffled.",
    Queue.MISSED: "Held-out posts labelled as stress that it did not flag.",
    Queue.FALSE_ALARMS: "Held-out posts labelled as no stress that it flagged.",
    Queue.EVERY_MODEL: "This run's errors that no other run of the corpus gets right.",
    Queue.UNCERTAIN: "The nearest to the run's threshold come first. They join train only.",
    Queue.RANDOM: "Blind labels may join validation and test too, if this comes before uncertain posts.",
    Queue.LABEL_ERRORS: "Labels that a quick cross-validated model rejects, the firmest first.",
    Queue.RECODE: f"The run's errors, labelled afresh. {_HELD_OUT}",
    Queue.AUDIT: "Slower to find wrong labels than recoding a run's errors, but it favours no run.",
    Queue.DOUBTED: f"Errors whose settled codes blame the label. {_HELD_OUT}",
    Queue.CLINICIANS: f"Posts on which a reader disagreed with a model, the most disputed first. {_HELD_OUT}",
}


def show_round_form(workspace: Workspace, corpus: Corpus) -> None:
    posts, people = st.columns(2, border=True)
    with posts:
        st.subheader("Which posts", anchor=False)
        drawn = _choose_posts(workspace, corpus)
    with people:
        st.subheader("Who codes them", anchor=False)
        able = {person.id: person for person in possible_coders(workspace, corpus)}
        usual = [id_ for id_, person in able.items() if person.role == Role.CODER] or [workspace.person.id]
        chosen = st.multiselect("Coders", list(able), usual, format_func=lambda id_: able[id_].name)
        query = {"corpus": str(corpus.id)} | ({"run": str(drawn.run.id)} if drawn and drawn.run else {})
        link_to("team", "Add coders, or give them this corpus", query)
        divided = st.radio(
            "Design",
            [False, True],
            format_func=lambda divided: "Divided" if divided else "Calibration",
            captions=[
                "Everyone codes every post. Start with this.",
                "Posts are shared out, and some go to two.",
            ],
        )
        overlap = st.slider("Posts coded by two", 0, 100, 20, 5, format="%d%%") / 100 if divided else None
        blind = st.toggle(
            "Blind",
            value=True,
            help="Until the round closes, coders see no one else's codes. When labelling, they also see "
            "neither the old label nor any prediction, on any page.",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", placeholder="Optional", max_chars=100)
            ready = bool(drawn and drawn.rows and chosen)
            asked = st.button("Start the round", type="primary", disabled=not ready)
    if asked and drawn:
        with attempt():
            coders = [able[id_] for id_ in chosen]
            select_round(start_round(workspace, drawn, coders, overlap, blind, name.strip()))
            st.query_params["view"] = "progress"


def _choose_posts(workspace: Workspace, corpus: Corpus) -> Draw | None:
    task = st.radio("Task", TASKS, format_func=TASKS.__getitem__, horizontal=True)
    queues = [queue for queue in Queue if queue.task == task]
    queue = st.selectbox("Queue", queues, format_func=lambda queue: queue.caption)
    st.caption(_ABOUT[queue])
    runs = coding_runs(workspace, corpus)
    run = choose_run(runs, corpus=corpus) if runs and (queue.needs_run or queue == Queue.CLINICIANS) else None
    limit = choose_limit()
    again = st.checkbox("Include posts coded in closed rounds")
    try:
        with st.spinner("Drawing the posts"):
            drawn = draw(workspace, corpus, queue, run, limit, again)
    except UserError as error:
        show_problem(str(error))
        return None
    words = f"**{counted(len(drawn.rows), 'post')}** in the round, of {drawn.available:,} in the queue."
    if drawn.partners and run:
        words += f" The run got {len(drawn.partners) // 2:,} of them right."
    if drawn.unpaired:
        words += f" Left out, with no post that a run got right to go with: {drawn.unpaired:,}."
    st.markdown(words if drawn.available else "This queue has no posts that are not in a round already.")
    return drawn
