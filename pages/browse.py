"""Read posts with a run's calls, see how far to trust them, and score a new post."""

from dataclasses import replace
from html import escape

import pandas as pd
import streamlit as st

from msd_core.store.records import Corpus, Run
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.background.following import training_jobs
from msd_core.workspace.browsing.listing import (
    Filters,
    Mark,
    band_counts,
    search_pattern,
    select_posts,
)
from msd_core.workspace.browsing.reading import (
    Reading,
    export_table,
    readable_posts,
    refreshed,
    runs_for,
    start_reading,
    with_feedback,
)
from pages.widgets.blurring import blur_switch
from pages.widgets.cards.component import CARD_STYLES, finish_saving, show_cards
from pages.widgets.choosers import choose_corpus, choose_run
from pages.widgets.downloads import offer_download
from pages.widgets.filters import choose_filters, clear_filters, filter_words, follow_up_switch, with_dates
from pages.widgets.heading import page_head
from pages.widgets.links import link_to
from pages.widgets.new_post import score_new_post
from pages.widgets.notices import show_corpus_note, show_jobs, show_run_warnings
from pages.widgets.paging import current_page, next_button, page_numbers, was_turned
from pages.widgets.scoring_offer import offer_scoring
from pages.widgets.summary import show_summary
from pages.widgets.trust import Setting, current_setting, factor_record, show_trust
from pages.widgets.visitor import current_workspace
from pages.widgets.wording import RESEARCH_TOOL

workspace = current_workspace()


def show_what_comes_next(corpus: Corpus, run: Run | None) -> None:
    """For a corpus that has no predictions yet."""
    manages = may(workspace, Action.MANAGE, corpus)
    training = [job for job in training_jobs(workspace, corpus) if job.active]
    if training:
        st.info("Predictions will appear here when a model is trained.", icon=":material/hourglass_top:")
        show_jobs(workspace, training[:1])
    if run:
        offer_scoring(workspace, run, corpus)
    elif not training:
        remedy = "" if manages else " An admin can change that."
        st.info(f"No model has been trained yet.{remedy}", icon=":material/info:")
    if not training and (run is None or corpus.report.splits["train"]):
        link_to("train", "Train a model")


def show_notices(corpus: Corpus, run: Run | None, reading: Reading) -> None:
    st.html(f'<p class="msd-notice"><b>{RESEARCH_TOOL}</b> It reads only wording, and it makes mistakes.</p>')
    show_corpus_note(corpus)
    if run:
        show_run_warnings(run, corpus)
    if reading.corpus.number != corpus.number:
        st.caption(
            f":material/history: This run was judged on version {reading.corpus.number} of the corpus, "
            f"so these are that version's posts and labels. The latest is version {corpus.number}."
        )
    if not reading.run:
        show_what_comes_next(corpus, run)


def show_count(posts: pd.DataFrame, filters: Filters, setting: Setting) -> None:
    bands = ", ".join(f"{count:,} {band.lower()}" for band, count in band_counts(posts).items())
    # The row above shows the others. These are behind a button.
    folded = filter_words(replace(filters, search="", band=None, found=None, community=None))
    more = escape(" ".join([*(f"{words}." for words in folded), setting.words]))
    total = f"{len(posts):,} post{'' if len(posts) == 1 else 's'}"
    st.html(f'<p class="msd-listed" role="status"><b>{total}</b>{bands and ": "}{bands}. {more}</p>')


def marks_for(corpus: Corpus) -> list[Mark]:
    if not may(workspace, Action.GIVE_FEEDBACK, corpus):
        return []
    return [mark for mark in Mark if mark != Mark.DISPUTED or may(workspace, Action.CODE, corpus)]


@st.fragment
def show_list(reading: Reading, setting: Setting, outdated: bool) -> None:
    if refreshed(workspace, reading) != reading:
        st.rerun()
    corpus, run, marks = reading.corpus, reading.run, marks_for(reading.corpus)
    with st.spinner("Reading the posts"):
        posts = with_dates(readable_posts(workspace, reading, setting.cutoff), corpus)
    filters = choose_filters(posts, corpus, marks)
    selection = select_posts(with_feedback(workspace, reading, posts) if filters.mark else posts, filters)
    listed = selection.posts
    with st.container(horizontal=True, vertical_alignment="center", key="browse_tools"):
        show_count(listed, filters, setting)
        if marks:
            follow_up_switch()
        if len(listed):
            text = may(workspace, Action.EXPORT_TEXT, corpus)
            offer_download(
                "Export" if text else "Export without text",
                lambda: export_table(workspace, reading, listed, text),
                "listed-posts",
                corpus,
                holds_text=text,
            )
        if len(listed) and run and st.button("Print a summary", icon=":material/print:"):
            show_summary(workspace, reading, run, listed, filters)
    # The container keeps the cards in their place, and so any note that is being typed.
    with st.container():
        if run and filters.found:
            st.caption(f":material/fact_check: {factor_record(workspace, run, filters.found)}")
    shown, which = current_page(listed, "browse")
    details = st.session_state["show_labels"] or filters.about_labels or outdated or not run
    show_cards(workspace, reading, shown, search_pattern(filters.search), details, was_turned("browse"))
    if listed.empty:
        if selection.hidden:
            st.info("Only posts that this run trained on match. Include them under More.")
        elif filters.mark == Mark.FOLLOW_UP:
            st.info("None of your follow-ups is here. To add a post, press Follow up on its card.")
        else:
            st.info("No post matches.", icon=":material/search_off:")
        st.button("Clear the search and filters", on_click=clear_filters)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        next_button(listed, "browse")
        hidden = f". Left out: {selection.hidden:,} that the model trained on." if selection.hidden else ""
        st.caption(which + hidden)
        page_numbers(listed, "browse", scroll=True)


st.html(CARD_STYLES)
with page_head("Browse"):
    corpus = choose_corpus(workspace)
    # A container keeps the switch in its place when the first run arrives.
    with st.container():
        runs = runs_for(workspace, corpus)
        run = choose_run(runs, corpus=corpus) if runs else None
    blur_switch()
reading = start_reading(workspace, corpus, run)
setting = current_setting(workspace, run) if run else Setting()

# One container, so that what is below keeps its place, and any typing in it, when a run arrives.
with st.container(gap="xsmall"):
    show_notices(corpus, run, reading)

listed, trust, new = st.tabs(
    ["Posts", "How far can I trust this?", "Score a new post"], key="browse_tab", on_change="rerun"
)
with listed:
    if listed.open:
        show_list(reading, setting, reading.corpus.number != corpus.number)
with trust:
    if trust.open and run:
        show_trust(workspace, corpus, run, reading)
    elif trust.open:
        st.info("How often a model is right is shown here once one has been trained.", icon=":material/info:")
with new:
    if run:
        score_new_post(workspace, run, setting.cutoff)
    else:
        st.info("A new post can be scored once a model has been trained.", icon=":material/info:")
if not listed.open:
    finish_saving(workspace)
