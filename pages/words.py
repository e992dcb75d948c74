"""Words: what each class and factor talks about, as clouds, as a ranking and in context."""

import math
from base64 import b64encode
from html import escape

import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.figures.words import ranking_figure
from msd_core.locations import ASSETS
from msd_core.store.records import Run
from msd_core.workspace.browsing.reading import runs_for
from msd_core.workspace.browsing.vocabulary import (
    CLOUD_WORDS,
    PostSet,
    as_word,
    in_context,
    post_sets,
    posts_using,
    rank_words,
    word_cloud,
)
from pages.widgets.blurring import blur_switch, veiled
from pages.widgets.choosers import choose_corpus, choose_run
from pages.widgets.downloads import offer_download
from pages.widgets.heading import page_head
from pages.widgets.links import explain_link
from pages.widgets.no_runs import stop_without_runs
from pages.widgets.notices import show_corpus_note, show_run_warnings
from pages.widgets.scoring_offer import stop_until_scored
from pages.widgets.visitor import current_workspace

BARS, LINES = 20, 8
LABELS, FLAGS = "Labels", "A run's flags"
DISTINCTIVE, FREQUENT = "Distinctive", "Frequent"

workspace = current_workspace()


def show_cloud(chosen: PostSet, distinctive: bool, common_words: bool) -> None:
    with st.spinner("Counting words"):
        ranking = rank_words(workspace, chosen, distinctive, common_words)
        image = None if ranking.table.empty else word_cloud(workspace, chosen, distinctive, common_words)
    basis = (
        f"{'flagged' if chosen.value else 'not flagged'} by the model" if chosen.run else "by their labels"
    )
    content = "<p>No word stands out: there are too few of these posts, or none to set them against.</p>"
    if image:
        leading = escape(", ".join(ranking.table.index[:10]))
        address = f"data:image/png;base64,{b64encode(image).decode()}"
        content = f'<img alt="Word cloud, led by {leading}" src="{address}">'
    st.html(
        f'<figure class="msd-cloud"><figcaption><strong>{chosen.title}</strong>'
        f"<small>n = {counted(ranking.posts, 'post')}, {basis}</small></figcaption>{content}</figure>"
    )


def show_one(chosen: PostSet, distinctive: bool, common_words: bool, run: Run | None) -> None:
    left, right = st.columns(2, border=True)
    with left:
        show_cloud(chosen, distinctive, common_words)
    ranking = rank_words(workspace, chosen, distinctive, common_words)
    leaders = ranking.table.index[:CLOUD_WORDS].tolist()
    # Another ranking starts again at its own first word.
    key = f"words_{hash((chosen, distinctive, common_words))}"

    def take_bar() -> None:
        for point in st.session_state[f"{key}_bars"].selection.points:
            st.session_state[key] = leaders[point["point_index"]]

    if leaders:
        title = f"The most {'distinctive' if distinctive else 'frequent'} words"
        top = ranking.table.head(BARS)
        figure = ranking_figure(top, distinctive, title, chosen.colour, ranking.posts, ranking.others)
        right.plotly_chart(
            figure,
            key=f"{key}_bars",
            on_select=take_bar,
            selection_mode="points",
            config={"displayModeBar": False},
        )
    show_contexts(chosen, leaders, key, run)
    offer_download("Download the ranking", ranking.table.reset_index, "words", chosen.corpus)


@st.fragment
def show_contexts(chosen: PostSet, leaders: list[str], key: str, run: Run | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "In context: click a bar, pick a word or type one"
        typed = st.selectbox(
            label, leaders, key=key, accept_new_options=True, width=360, persist_state="session"
        )
        count, pager = st.empty(), st.container(width="content")
    if not (word := as_word(typed or "")):
        count.caption("Choose a single word.")
        return
    posts = posts_using(workspace, chosen, word)
    count.caption(f"Used in {len(posts):,} of these posts.")
    pages = math.ceil(len(posts) / LINES)
    page = pager.pagination(pages, key=f"{key}_{hash(word)}_{pages}") if pages > 1 else 1
    shown = posts["text"].iloc[(page - 1) * LINES : page * LINES]
    with st.container(gap=None):
        for place, (row, text) in enumerate(zip(shown.index, shown, strict=True)):
            before, written, after = map(escape, in_context(text, word))
            with st.container(
                horizontal=True, wrap=False, vertical_alignment="center", key=f"context_row_{place}"
            ):
                st.html(
                    veiled(f'<p class="msd-context" dir="auto">{before}<mark>{written}</mark>{after}</p>')
                )
                explain_link(chosen.corpus, run, row)


def show_all(sets: list[PostSet], distinctive: bool, common_words: bool) -> None:
    for row, width in ((sets[:2], 2), (sets[2:5], 3), (sets[5:], 3)):
        for place, chosen in zip(st.columns(width) if row else (), row, strict=False):
            with place.container(border=True):
                show_cloud(chosen, distinctive, common_words)


st.html(ASSETS / "words.css")
head = page_head("Words")
with head:
    corpus = choose_corpus(workspace)
sources = [LABELS, FLAGS] if post_sets(corpus, None) else [FLAGS]
source = head.segmented_control(
    "Divide posts by",
    sources,
    default=sources[0],
    required=True,
    key=f"words_source_{len(sources)}",
    persist_state="session",
)
run = None
if source == FLAGS:
    if not (runs := runs_for(workspace, corpus)):
        stop_without_runs(workspace, "Flags need a trained model, and there is none yet.", "abc")
    with head:
        run = choose_run(runs, corpus=corpus)
    show_run_warnings(run, corpus)
    stop_until_scored(workspace, run, corpus)
show_corpus_note(corpus)

sets = post_sets(corpus, run)
by_title = {chosen.title: chosen for chosen in sets}
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    title = st.selectbox(
        "Posts", [*by_title, "All, side by side"], width=260, key="words_posts", persist_state="session"
    )
    measure = st.segmented_control(
        "Words",
        [DISTINCTIVE, FREQUENT],
        default=DISTINCTIVE,
        required=True,
        key="words_measure",
        persist_state="session",
        help="Distinctive words turn up more in these posts than in the rest, allowing for chance (log-odds "
        "with a prior). Frequent words are simply the most used, as in the paper's clouds.",
    )
    common_words = st.toggle(
        "Include common words",
        help="Such as “the”, “I” and “was”.",
        key="words_common",
        persist_state="session",
    )
    blur_switch()

if title in by_title:
    show_one(by_title[title], measure == DISTINCTIVE, common_words, run)
else:
    show_all(sets, measure == DISTINCTIVE, common_words)
