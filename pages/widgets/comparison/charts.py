"""A comparison's curves, for the runs that give probabilities."""

import streamlit as st

from msd_core.evaluation.proportions import FEWEST
from msd_core.figures.curves import RunCurves, precision_recall_figure, roc_figure
from msd_core.figures.reliability import RunReliability, reliability_figure
from msd_core.workspace.modelling.comparisons import Comparison
from pages.widgets.comparison.tables import show_calibration

_CONFIG = {"displaylogo": False}


def show_threshold_curves(comparison: Comparison) -> None:
    curves = [
        RunCurves(entry.run.name, position, entry.curves, entry.showing.metrics)
        for position, entry in enumerate(comparison.entries)
        if entry.curves
    ]
    if curves:
        left, right = st.columns(2)
        left.plotly_chart(roc_figure(curves), config=_CONFIG)
        right.plotly_chart(precision_recall_figure(curves), config=_CONFIG)
        st.caption(
            "A lower threshold finds more stress and raises more false alarms. Each dot is a run's own."
        )
    elif any(entry.run.has_probabilities for entry in comparison.entries):
        st.caption("These curves need posts of both labels.")
    if bare := [entry.run.name for entry in comparison.entries if not entry.run.has_probabilities]:
        st.text(f"No curves for a run that gives only yes or no: {', '.join(bare)}")


def show_reliability(comparison: Comparison) -> None:
    runs = [
        RunReliability(entry.run.name, position, entry.reliability)
        for position, entry in enumerate(comparison.entries)
        if entry.reliability
    ]
    if not runs:
        st.caption("These runs give only yes or no, so they have no probabilities to check.")
        return
    left, right = st.columns(2)
    left.plotly_chart(reliability_figure(runs, len(comparison.posts)), config=_CONFIG)
    with right:
        st.subheader("Does 80% mean 80 in 100?", anchor=False)
        show_calibration(runs)
        st.caption(
            "A run whose probabilities can be taken at their word follows the dotted line. Each dot is one "
            f"of ten bins of equal width, and an open one holds fewer than {FEWEST} posts.\n\n"
            "**Calibration error** is the average distance from that line: at 0.03, probabilities are about "
            "3 points off. The **Brier score** is their mean squared error, so it also rewards being sure "
            "and right. For both, 0 is perfect."
        )
