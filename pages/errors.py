"""Why a run goes wrong, from the team's codes, and which other runs get those posts right."""

from html import escape

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.figures.coding import fixes_figure
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.feedback import LONGEST_NOTE
from msd_core.workspace.coding.analysis import (
    Analysis,
    analyse_errors,
    error_rounds,
    fixes_by_run,
    posts_in,
    save_example,
)
from msd_core.workspace.coding.exports import Part, Scope
from msd_core.workspace.coding.queues import coding_runs
from pages.widgets.attempts import attempt
from pages.widgets.choosers import choose_corpus
from pages.widgets.coding import STYLES
from pages.widgets.coding.agreement import show_withheld
from pages.widgets.coding.downloads import offer_codes
from pages.widgets.heading import page_head
from pages.widgets.links import link_to
from pages.widgets.notices import show_corpus_note
from pages.widgets.posts import show_posts
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import percent

_NO_EXAMPLE = "<small>No paraphrase yet. Write one in the Posts tab.</small>"


def choose_source(workspace: Workspace, corpus: Corpus) -> Run | None:
    """A run whose errors have been coded, or None for all of them together."""
    coded = [round_.run_id for round_ in reversed(error_rounds(workspace, corpus))]
    by_id = {run.id: run for run in coding_runs(workspace, corpus)}
    runs = {run_id: by_id[run_id] for run_id in coded if run_id in by_id}
    choices = [*runs, 0] if len(runs) != 1 or None in coded else list(runs)
    wanted = st.session_state.get("chosen_run")
    linked = next((place for place, id_ in enumerate(choices) if str(id_) == wanted), 0)
    chosen = st.selectbox("Errors of", choices, linked, lambda id_: runs[id_].name if id_ else "All runs")
    return runs.get(chosen)


def show_table(analysis: Analysis) -> None:
    numbers = "".join(f'<th class="msd-number">{name}</th>' for name in ("Posts", "Missed", "False alarms"))
    rows = [
        f'<tr><th scope="row">{escape(row["name"])}<small>{escape(row["definition"])}</small></th>'
        f'<td class="msd-number">{row["posts"]:,} ({escape(percent(row["share"]))})</td>'
        f'<td class="msd-number">{row["missed"]:,}</td><td class="msd-number">{row["false_alarms"]:,}</td>'
        f'<td dir="auto">{escape(row["example"]) or (_NO_EXAMPLE if row["posts"] else "")}</td></tr>'
        for row in analysis.table.to_dict("records")
    ]
    head = f"<thead><tr><th>Category</th>{numbers}<th>Example, paraphrased</th></tr></thead>"
    st.html(f'<table class="msd-errors">{head}<tbody>{"".join(rows)}</tbody></table>')
    st.caption(
        f"n = {counted(analysis.posts, 'error')} with settled codes. A post may have several categories. "
        "Examples are paraphrases, since a quotation can be searched for and traced to its writer."
    )


def show_fixes(workspace: Workspace, analysis: Analysis) -> None:
    cells = fixes_by_run(workspace, analysis)
    if cells["run"].nunique() < 2:
        st.info("Train or prompt a second run on this corpus, to see which of these errors it gets right.")
        link_to("train", "Train another", {"corpus": str(analysis.corpus.id)})
        return
    st.plotly_chart(fixes_figure(cells, analysis.posts), config={"displayModeBar": False})
    st.caption(
        "Each cell counts the coded posts that the run answered without having trained on them. They were "
        "chosen for being errors, so this shows what a run fixes, not what it breaks. Compare shows both."
    )


def show_category(workspace: Workspace, analysis: Analysis) -> None:
    names = analysis.table.loc[analysis.table["posts"] > 0, "name"].to_dict()
    category = str(st.selectbox("Category", names, format_func=names.__getitem__))
    posts = posts_in(workspace, analysis, category)
    with st.expander("Write this category's example", not analysis.table["example"][category]):
        ids = posts["post_id"].to_dict()
        row = st.selectbox("Post", posts.index.tolist(), format_func=ids.__getitem__)
        st.text(posts["text"][row])
        with st.form(f"example_{category}_{row}", border=False):
            paraphrase = st.text_area("Its gist, in your own words", max_chars=LONGEST_NOTE)
            if st.form_submit_button("Save the example", type="primary"):
                with attempt():
                    save_example(workspace, analysis, category, row, paraphrase)
                    st.session_state["example_saved"] = True
    if st.session_state.pop("example_saved", False):
        st.toast("The example is in the table.", icon=":material/check_circle:")
    show_posts(posts, "coded", corpus=analysis.corpus, run=analysis.run)


workspace = current_workspace()

st.html(STYLES)
with page_head("Error analysis"):
    corpus = choose_corpus(workspace)
    run = choose_source(workspace, corpus) if error_rounds(workspace, corpus) else None
show_corpus_note(corpus)

analysis = analyse_errors(workspace, corpus, run)
query = {"corpus": str(corpus.id)}
if analysis.waiting or analysis.disputed:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Not counted yet: {analysis.waiting:,} still to code, and {analysis.disputed:,} to adjudicate.",
            width="content",
        )
        link_to("rounds", "Go to the rounds", query)
show_withheld(analysis.withheld)
if not analysis.posts:
    st.info("No error has a settled code yet. Once some do, this page counts why the model goes wrong.")
    link_to("code", "Code a run's errors", query)
    st.stop()

table, fixes, posts = st.tabs(
    ["Categories", "Which run fixes what", "Posts"], key="errors_tab", on_change="rerun"
)
if table.open:
    with table:
        scope, stem = Scope(corpus, error_rounds(workspace, corpus, run), run), f"corpus-{corpus.id}"
        with st.container(horizontal=True):
            offer_codes("Download the table", workspace, scope, Part.ERRORS, stem)
            offer_codes("Download the agreement", workspace, scope, Part.AGREEMENT, stem)
            offer_codes("Download the codes", workspace, scope, Part.CODES, stem)
        show_table(analysis)
if fixes.open:
    with fixes:
        show_fixes(workspace, analysis)
if posts.open:
    with posts:
        show_category(workspace, analysis)
