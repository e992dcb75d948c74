"""How far can I trust this? The reader's cut-off and expected prevalence, and what follows from them."""

from dataclasses import dataclass

import streamlit as st

from msd_core.evaluation.bands import BAND_MEANINGS, Band
from msd_core.evaluation.trust import Outcomes
from msd_core.figures.icons import ICON_STYLES, in_hundred, trust_arrays
from msd_core.schema import FACTORS
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.reading import Reading, readable_posts
from msd_core.workspace.browsing.trusting import (
    Promise,
    factor_outcomes,
    is_calibrated,
    outcomes_at,
    promise_misses,
    rates_of,
)
from pages.widgets.links import link_to
from pages.widgets.shares import show_shares
from pages.widgets.wording import percent

_OWN, _BY_HAND = "As the model was set up", "From a chance that I choose"
_PROMISES = {f"Miss at most 1 in {one_in}": 1 / one_in for one_in in (5, 10, 20)}


@dataclass(frozen=True)
class Setting:
    """How posts are flagged."""

    aim: str = _OWN
    cutoff: float | None = None
    promise: Promise | None = None

    @property
    def words(self) -> str:
        """Nothing while the run's own threshold holds."""
        if self.cutoff is None:
            return ""
        why = f", to {self.aim.lower()}" if self.promise else ""
        return f"Posts are flagged from a chance of {percent(self.cutoff)}{why}."


def current_setting(workspace: Workspace, run: Run) -> Setting:
    aim = st.session_state.get(f"aim_{run.id}", _OWN)
    if aim in _PROMISES:
        promise = promise_misses(workspace, run, _PROMISES[aim])
        return Setting(aim, promise.cutoff, promise)
    return Setting(aim, st.session_state.get(f"cutoff_{run.id}", 50) / 100 if aim == _BY_HAND else None)


def expected_prevalence(run: Run) -> float | None:
    """None until the reader has said."""
    expected = st.session_state.get(f"prevalence_{run.id}")
    return expected / 100 if expected and st.session_state.get(f"expects_{run.id}") else None


def caveats(corpus: Corpus, run: Run) -> list[str]:
    """Why the counts may not hold for these posts."""
    said = []
    if run.corpus.fictional:
        said.append(
            "The test posts are fictional, model-written and model-labelled, and say nothing of real ones."
        )
    if run.corpus.id != corpus.id:
        said.append("They come from another corpus than this one, and the model may do worse here.")
    return [*said, "“Right” means agreeing with the corpus's labels, which can be wrong too."]


def factor_record(workspace: Workspace, run: Run, factor: str) -> str:
    """In Markdown."""
    return _record_words(factor, factor_outcomes(workspace, run)[factor])


def show_trust(workspace: Workspace, corpus: Corpus, run: Run, reading: Reading) -> None:
    setting = current_setting(workspace, run)
    outcomes = outcomes_at(workspace, run, setting.cutoff)
    if not outcomes.posts:
        st.info(
            "This run has not been tried on any labelled test post, so nobody knows how often it is right. "
            "Choose another run, or have this one run on the test split.",
            icon=":material/help:",
        )
        return
    st.html(ICON_STYLES)
    st.html(trust_arrays(outcomes, expected_prevalence(run)))
    st.caption(
        f"From {outcomes.posts:,} labelled test posts that the model did not learn from. "
        "The flagged posts are the likely ones and some of the uncertain. " + " ".join(caveats(corpus, run))
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.slider(
            "Of 100 posts that you read, how many do you expect to show minority stress?",
            1,
            99,
            min(max(in_hundred(outcomes.stress / outcomes.posts), 1), 99),
            key=f"prevalence_{run.id}",
            on_change=st.session_state.update,
            args=({f"expects_{run.id}": True},),
            persist_state="session",
        )
        st.caption(
            "The rarer it is, the more of the flags are false alarms. The cards' chances do not change."
        )
        link_to(
            "model_card", "Read the model card: its data, whom it fails, and its limits", {"run": str(run.id)}
        )
    with right:
        _choose_cutoff(run, setting)
    with st.expander("What the calls mean, and the statistics"):
        _show_statistics(workspace, run, reading, setting)


def _record_words(factor: str, counts: Outcomes) -> str:
    return (
        f"**{FACTORS[factor]}** is right in {counts.found:,} of the {counts.found + counts.false_alarms:,} "
        f"test posts where this run calls it possible or likely, and is missed in {counts.missed:,} of the "
        f"{counts.stress:,} that have it."
    )


def _choose_cutoff(run: Run, setting: Setting) -> None:
    if not run.has_probabilities:
        st.caption("This run answers yes or no, with no chance, so it has no cut-off to move.")
        return
    st.radio(
        "Which posts should be flagged?",
        [_OWN, *_PROMISES, _BY_HAND],
        key=f"aim_{run.id}",
        persist_state="session",
    )
    if setting.aim == _BY_HAND:
        st.slider(
            "Flag from this chance", 1, 99, 50, format="%d%%", key=f"cutoff_{run.id}", persist_state="session"
        )
    elif setting.promise and setting.cutoff is None:
        st.warning(
            f"There are too few held-out posts to promise that. It takes {setting.promise.needed} validation "
            f"posts with stress, and this run has {setting.promise.stress_posts}. The flags are unchanged.",
            icon=":material/warning:",
        )
    elif setting.promise:
        st.info(
            f"{setting.words} That holds with 95% confidence for posts like the "
            f"{setting.promise.stress_posts:,} validation posts with stress that it was chosen on.",
            icon=":material/verified:",
        )


def _show_statistics(workspace: Workspace, run: Run, reading: Reading, setting: Setting) -> None:
    st.markdown(
        "\n".join(f"- **{band}.** {BAND_MEANINGS[band]}." for band in Band if band != Band.NOT_SCORED)
    )
    if is_calibrated(workspace, run):
        st.markdown(
            "Chances are calibrated on validation posts: of 100 posts at 80%, about 80 should show stress."
        )
    st.markdown("The pictures show precision and the miss rate (1 − recall), each with its 95% interval.")
    if factors := factor_outcomes(workspace, run):
        st.markdown("\n".join(f"- {_record_words(factor, counts)}" for factor, counts in factors.items()))
    rates = rates_of(readable_posts(workspace, reading, setting.cutoff)) if reading.run else None
    if rates and rates.posts:
        counts = rates.metrics.confusion
        show_shares(
            {
                "of posts are flagged by the model": (rates.flagged, rates.posts),
                "of stress posts are found (recall)": (counts.tp, counts.tp + counts.fn),
                "of flags are right (precision)": (counts.tp, counts.tp + counts.fp),
            }
        )
        st.caption(
            "These three count every post of the open corpus that has a call, in any split, "
            f"and leave out the {rates.left_out:,} posts that the run trained on."
        )
