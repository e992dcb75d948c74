"""The loss curve of a model in training."""

from collections.abc import Iterable
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from msd_core.figures.style import RUN_COLOURS, finish


def loss_figure(points: Iterable[tuple[str, int, float]]) -> go.Figure:
    """A line for each stage, from (stage, step, loss) points. Each stage counts its steps from 1."""
    stages = pd.DataFrame(points, columns=["stage", "step", "loss"]).groupby("stage", sort=False)
    lines = [
        go.Scatter(
            x=rows["step"].tolist(),
            y=rows["loss"].tolist(),
            name=stage,
            mode="lines+markers",
            line={"color": RUN_COLOURS[0], "dash": dash},
            marker_size=4,
            hovertemplate="Step %{x}: %{y:.3f}",
        )
        for (stage, rows), dash in zip(stages, cycle(["solid", "dot", "dash"]))
    ]
    figure = go.Figure(lines).update_layout(showlegend=True).update_yaxes(rangemode="tozero")
    steps = int(stages["step"].max().sum())
    return finish(figure, "Training loss: lower is better", steps, "Step", "Loss", unit="steps", height=280)
