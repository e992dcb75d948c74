"""Preview and make a corpus's next version."""

import pandas as pd
import streamlit as st

from msd_core.corpus.messages import counted
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.coding.versions import MOST_SKIMMED, list_versions, make_version, plan_version
from pages.widgets.attempts import attempt
from pages.widgets.coding.agreement import show_withheld
from pages.widgets.links import link_to


def show_versions(workspace: Workspace, corpus: Corpus) -> None:
    plan = plan_version(workspace, corpus)
    number = plan.corpus.number
    if st.session_state.pop("version_made", False):
        st.success(f"Version {number} is made, and new runs train on it.", icon=":material/check_circle:")
        link_to("train", "Train on it", {"corpus": str(corpus.id)})
    st.markdown(
        "Settled labels from **closed** labelling rounds make a new version to train on. No labelled post "
        "changes its split, and runs already made keep the labels that they were judged on."
    )
    if plan.counts:
        changes = {"Change": list(map(str, plan.counts)), "Posts": list(plan.counts.values())}
        st.dataframe(changes, hide_index=True, width="content")
    else:
        st.info(f"No settled label differs from version {number}.")
    if plan.open_rounds:
        st.caption(f"Not counted until closed: {counted(plan.open_rounds, 'open labelling round')}.")
    if plan.disputed:
        st.caption(f"Not counted until adjudicated: {counted(plan.disputed, 'disputed post')}.")
    if plan.skimmed_rounds:
        st.caption(
            f"Joining train only: the posts of {counted(plan.skimmed_rounds, 'random round')}. Earlier "
            f"rounds took over {MOST_SKIMMED:.0%} of the unlabelled posts by uncertainty, and left easy ones."
        )
    show_withheld(plan.withheld)
    if st.button(f"Make version {number + 1}", type="primary", disabled=not plan.result.differs):
        with attempt(), st.spinner("Saving the new version"):
            make_version(workspace, corpus)
            st.session_state["version_made"] = True

    st.subheader("Versions")
    rows = [
        {"Version": version.number, "Made (UTC)": f"{version.created:%Y-%m-%d %H:%M}"}
        | {"Stress": report.positive, "No stress": report.negative, "Unlabelled": report.unlabelled}
        | {split.capitalize(): count for split, count in report.splits.items()}
        for version in list_versions(workspace, corpus)
        for report in [version.report]
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)
