"""A round's agreement: in words, then by category and by pair."""

import streamlit as st

from msd_core.coding.agreement import Coefficient
from msd_core.coding.codes import Outcome
from msd_core.corpus.messages import counted
from msd_core.figures.coding import RELIABLE, TENTATIVE, agreement_figure
from msd_core.store.workspace import Workspace
from msd_core.workspace.coding.agreement import ALPHA, KAPPA, round_agreement
from msd_core.workspace.coding.exports import Part, Scope
from msd_core.workspace.coding.rounds import Round
from pages.widgets.coding.downloads import offer_codes
from pages.widgets.coding.steps import show_steps
from pages.widgets.wording import figure

_QUIET = {"displayModeBar": False}
_ALPHA = "Krippendorff's α. 1 is perfect agreement, and 0 is what chance gives."


def show_agreement(workspace: Workspace, round_: Round) -> None:
    with st.spinner("Measuring agreement"):
        found = round_agreement(workspace, round_)
    show_withheld(found.withheld)
    if found.dependent:
        st.caption(f"Not counted: {counted(found.dependent, 'code')} made or changed after seeing another's.")
    if not found.overall.posts:
        st.info("Agreement needs posts that two coders have each coded on their own. There are none yet.")
        show_steps(round_, "agreement")
        return
    headline = {"Agreement on stress (α)": found.stress, "Agreement overall (α)": found.overall}
    with st.container(horizontal=True):
        for label, coefficient in headline.items():
            if coefficient:
                st.metric(label, figure(coefficient.value), help=_ALPHA, border=True)
        st.metric("Posts coded twice or more", f"{found.overall.posts:,}", border=True)
        st.metric("Disagreements to settle", f"{found.outcomes[Outcome.DISPUTED]:,}", border=True)
    st.markdown(_verdict(found.stress or found.overall))
    with st.container(horizontal=True, vertical_alignment="center"):
        show_steps(round_, "agreement")
        scope = Scope(round_.corpus, [round_])
        offer_codes("Download the agreement", workspace, scope, Part.AGREEMENT, f"round-{round_.id}")

    table, posts = found.table, found.overall.posts
    alphas, kappas = table[table["statistic"] == ALPHA], table[table["statistic"] == KAPPA]
    left, right = st.columns(2, border=True)
    with left:
        chart = agreement_figure(alphas, "category", "Agreement on each category", "Krippendorff's α", posts)
        st.plotly_chart(chart, config=_QUIET)
        if unvaried := int(alphas["value"].isna().sum()):
            st.caption(f"Categories with no α, since they were chosen never or always: {unvaried}.")
    with right:
        category = st.selectbox("Category", alphas["category"].tolist())
        pairs = kappas[kappas["category"] == category]
        chart = agreement_figure(pairs, "coders", "Agreement of each pair", "Cohen's κ", posts)
        st.plotly_chart(chart, config=_QUIET)
    st.caption(f"By custom, {TENTATIVE} is enough for tentative conclusions, and {RELIABLE} is reliable.")
    with st.expander("Every figure, and how it is reckoned"):
        st.caption(
            "α is for the whole team and κ for a pair. Each category is a yes-or-no judgement. "
            "Only a coder's last code before seeing anyone else's counts. Intervals need ten posts, and come "
            "from resampling them, keeping those that share a text, thread or author together."
        )
        numbers = {name: st.column_config.NumberColumn(format="%.3f") for name in ("value", "low", "high")}
        st.dataframe(table, hide_index=True, column_config=numbers)


def show_withheld(count: int) -> None:
    if count:
        st.caption(
            f":material/visibility_off: Left out for now, to keep coding blind: {counted(count, 'post')}."
        )


def _verdict(found: Coefficient) -> str:
    if found.value is None:
        return "Every code is the same, so agreement cannot be told from chance."
    if found.value >= RELIABLE:
        words = "**The coders agree reliably.**"
    elif found.value >= TENTATIVE:
        words = "**The coders agree well enough for tentative conclusions.**"
    else:
        words = (
            "**The coders do not yet agree well.** Talk through the disagreements, and sharpen the codebook."
        )
    if not found.interval:
        return f"{words} With so few posts, that may well be luck."
    return f"{words} The 95% interval of α runs from {found.interval[0]:.2f} to {found.interval[1]:.2f}."
