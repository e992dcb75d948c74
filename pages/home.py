"""Home: what the product is and is not, and the three ways into it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from msd_core.locations import ASSETS
from msd_core.store.records import Job
from msd_core.store.workspace import VISITOR
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.following import training_jobs
from msd_core.workspace.contents.corpora import list_corpora
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.graphs.mixing import graph_jobs
from pages.widgets.links import link_to
from pages.widgets.visitor import current_workspace
from pages.widgets.warming import warm_pages
from pages.widgets.wording import RESEARCH_TOOL

FOLDER = ASSETS / "home"

workspace = current_workspace()
runs = list_runs(workspace)


@contextmanager
def path(name: str, whose: str, title: str, words: str, way_in: tuple[str, str]) -> Iterator[None]:
    """A card that leads to a page. What is drawn inside it goes below that link."""
    with st.container(border=True, key=f"path_{name}", gap="xsmall", height="stretch"):
        st.image((FOLDER / f"{name}.svg").read_text(encoding="utf-8"), width="stretch", alt="")
        st.html(f'<div class="msd-path"><small>{whose}</small><h2>{title}</h2><p>{words}</p></div>')
        with st.container(key=f"way_in_{name}"):
            link_to(*way_in)
        yield


def is_coming(jobs: Sequence[Job], words: str) -> bool:
    """Say so, if one of `jobs` is under way. The sidebar has its progress."""
    if coming := any(job.active for job in jobs):
        st.caption(f":material/hourglass_top: {words}")
    return coming


def show_reading() -> None:
    ending = ", and agree or disagree" if may(workspace, Action.GIVE_FEEDBACK) else ""
    words = f"Find posts by kind of stress, see why one was flagged and how far to trust that{ending}."
    with path("reading", "For clinicians", "Read the posts", words, ("browse", "Browse posts")):
        if runs:
            link_to("trends", "See rates over time")
            link_to("model_card", "Check a model's limits")
        elif not is_coming(training_jobs(workspace), "You can read now. The first model is training."):
            st.caption("You can read now. Flags need a trained model.")


def show_research() -> None:
    if may(workspace, Action.MANAGE):
        words = (
            "Bring your own posts, train and compare models, code their errors as a team, and export tables."
        )
        with path("research", "For researchers", "Run a study", words, ("data", "Import your posts")):
            link_to("train", "Train a model")
            link_to("compare", "Compare models")
    elif may(workspace, Action.CODE):
        words = "Label posts or say why a model went wrong, by keyboard, and see how well the coders agree."
        with path("research", "For researchers", "Code with your team", words, ("code", "Code your posts")):
            link_to("rounds", "Follow a round")
            link_to("compare", "Compare models")
    else:
        words = "Set models side by side, and check whether they detect stress or only identity."
        with path("research", "For researchers", "Weigh the models", words, ("compare", "Compare models")):
            link_to("audit", "Audit a model")
            link_to("words", "See the typical words")


def show_presenting() -> None:
    words = "Slide between a post's own words and its links to other posts, and watch decisions flip."
    with path("presenting", "For presenters", "Show a graph model", words, ("lambda_mix", "Move λ live")):
        if any(run.has_graph for run in runs):
            link_to("graph", "Walk the graph")
            link_to("explain", "Explain one post")
        elif not is_coming(graph_jobs(workspace), "The slider appears once its model has trained."):
            st.caption("The slider needs a graph model.")
            link_to("train", "Train one")


def show_limits() -> None:
    only_demo = all(corpus.fictional for corpus in list_corpora(workspace))
    privacy = "No post leaves the machine that runs this, unless an admin sends it to an LLM or a cluster."
    limits = {
        "No clinical device": f"{RESEARCH_TOOL} A flag is about a post's wording, and can be wrong.",
        "The posts here are fictional" if only_demo else "The demo corpus is fictional": (
            "They are model-written and model-labelled. Results on them say nothing about real posts."
        ),
        "Private by default": (
            "This public demo is read-only, and nothing that you type is kept."
            if workspace.person == VISITOR
            else privacy
        ),
    }
    items = "".join(f"<div><dt>{title}</dt><dd>{words}</dd></div>" for title, words in limits.items())
    st.html(f'<dl class="msd-facts">{items}</dl>')


st.html(FOLDER / "home.css")
st.html(FOLDER / "welcome.html")
with st.container(horizontal=True, key="paths"):
    show_reading()
    show_research()
    show_presenting()
show_limits()
with st.expander("Words used here", icon=":material/dictionary:"):
    st.html(FOLDER / "glossary.html")
warm_pages(workspace)
