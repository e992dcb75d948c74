"""A corpus at a glance. Counts by class have the columns `stress`, `no_stress` and `unlabelled`."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd
import plotly.graph_objects as go

from msd_core.figures.style import NEUTRAL, NO_STRESS, STRESS, finish
from msd_core.schema import FACTORS

_CLASSES = {
    "stress": ("Stress", STRESS),
    "no_stress": ("No stress", NO_STRESS),
    "unlabelled": ("Unlabelled", NEUTRAL),
}


def balance_figure(counts: pd.DataFrame) -> go.Figure:
    totals, n = counts.sum(), _total(counts)
    shown = _present(counts)
    bars = go.Bar(
        x=[title for title, _ in shown.values()],
        y=[totals[name] for name in shown],
        text=[f"{totals[name]:,} ({totals[name] / n:.0%})" for name in shown],
        marker_color=[colour for _, colour in shown.values()],
        textposition="outside",
        cliponaxis=False,
        width=0.55,
        hoverinfo="skip",
    )
    return finish(go.Figure(bars), "Class balance", n, "Label", "Posts")


def splits_figure(counts: pd.DataFrame) -> go.Figure:
    names = [f"{str(split).capitalize()} ({total:,})" for split, total in counts.sum(axis="columns").items()]
    figure = _stacked(counts, names, names).update_traces(width=0.55)
    return finish(figure, "Splits", _total(counts), "Split", "Posts")


def lengths_figure(counts: pd.DataFrame) -> go.Figure:
    """Each row counts the posts from its index up to the next row's."""
    starts = counts.index.tolist()
    ranges = [f"{start} to {end - 1} words" for start, end in pairwise(starts)]
    figure = _stacked(counts, starts, [*ranges, f"{starts[-1]} words or more"]).update_layout(bargap=0.08)
    return finish(
        figure, "Post length", _total(counts), "Words (the last bar includes longer posts)", "Posts"
    )


def factors_figure(factors: pd.DataFrame) -> go.Figure:
    """`factors` has, for each, how many posts are `labelled` for it and in how many it is `present`."""
    bars = go.Bar(
        y=[FACTORS[factor] for factor in factors.index],
        x=factors["present"].tolist(),
        text=[f"{row.present:,} of {row.labelled:,}" for row in factors.itertuples()],
        orientation="h",
        marker_color=NEUTRAL,
        textposition="outside",
        hoverinfo="skip",
    )
    figure = go.Figure(bars).update_yaxes(autorange="reversed")
    figure.update_xaxes(range=[0, 1.4 * max(factors["present"].max(), 1)])
    return finish(figure, "Factors", int(factors["labelled"].max()), "Posts labelled with it", "Factor")


def _stacked(counts: pd.DataFrame, x: Sequence[str | int], hovers: Sequence[str]) -> go.Figure:
    bars = [
        go.Bar(
            x=x,
            y=counts[name].tolist(),
            name=title,
            marker_color=colour,
            customdata=hovers,
            hovertemplate="%{customdata}: %{y:,} posts",
        )
        for name, (title, colour) in _present(counts).items()
    ]
    return go.Figure(bars).update_layout(barmode="stack", showlegend=True, legend_traceorder="normal")


def _present(counts: pd.DataFrame) -> dict[str, tuple[str, str]]:
    return {name: look for name, look in _CLASSES.items() if counts[name].any()}


def _total(counts: pd.DataFrame) -> int:
    return int(counts.to_numpy().sum())
