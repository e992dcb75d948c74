"""ROC and precision-recall curves, a line for each run and a dot at its threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from msd_core.evaluation.decision import Floats
from msd_core.evaluation.metrics import Metrics
from msd_core.evaluation.thresholds import ThresholdCurves
from msd_core.figures.style import NEUTRAL, RUN_COLOURS, finish, plain

_DASHES = ("solid", "dash", "dashdot", "longdash", "longdashdot")
_RANGE = (-0.02, 1.02)
_LONGEST_NAME = 40


@dataclass(frozen=True)
class RunCurves:
    name: str
    position: int  # Among the runs compared, which gives its colour.
    curves: ThresholdCurves
    metrics: Metrics


def run_colour(position: int) -> str:
    return RUN_COLOURS[position % len(RUN_COLOURS)]


def run_line(position: int) -> dict[str, object]:
    return {"color": run_colour(position), "dash": _DASHES[position % len(_DASHES)], "width": 2.5}


def roc_figure(runs: Sequence[RunCurves]) -> go.Figure:
    traces = []
    for run in runs:
        counts = run.metrics.confusion
        point = (counts.fp / (counts.fp + counts.tn), run.metrics.recall)
        name = f"{short_name(run.name)} (area {run.metrics.roc_auc:.3f})"
        traces += _traces(run.position, name, run.curves.roc, point, "false alarms %{x:.3f}, recall %{y:.3f}")
    traces.append(chance_line(0, 1))
    return unit_square(traces, len(runs), runs[0].metrics.n, "ROC curve", "False-alarm rate", "Recall")


def precision_recall_figure(runs: Sequence[RunCurves]) -> go.Figure:
    traces = []
    for run in runs:
        point = (run.metrics.recall, run.metrics.precision)
        name = f"{short_name(run.name)} (average precision {run.curves.average_precision:.3f})"
        hover = "recall %{x:.3f}, precision %{y:.3f}"
        traces += _traces(run.position, name, run.curves.precision_recall, point, hover)
    counts = runs[0].metrics.confusion
    n = runs[0].metrics.n
    share = (counts.tp + counts.fn) / n
    traces.append(chance_line(share, share))
    return unit_square(traces, len(runs), n, "Precision against recall", "Recall", "Precision")


def _traces(
    position: int, name: str, points: Floats, point: tuple[float | None, float | None], hover: str
) -> list[go.Scatter]:
    shared = {"name": plain(name), "legendgroup": str(position), "hoverlabel": {"namelength": -1}}
    return [
        go.Scatter(
            x=points[:, 0],
            y=points[:, 1],
            mode="lines",
            line=run_line(position),
            hovertemplate=hover,
            **shared,
        ),
        go.Scatter(
            x=[point[0]],
            y=[point[1]],
            mode="markers",
            marker={"color": run_colour(position), "size": 12},
            showlegend=False,
            hovertemplate=f"At its threshold: {hover}",
            **shared,
        ),
    ]


def chance_line(start: float, end: float, name: str = "Guessing") -> go.Scatter:
    line = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
    return go.Scatter(x=[0, 1], y=[start, end], mode="lines", line=line, name=name, hoverinfo="skip")


def unit_square(traces: list[go.Scatter], runs: int, n: int, title: str, x: str, y: str) -> go.Figure:
    figure = go.Figure(traces, layout={"xaxis": {"range": _RANGE}, "yaxis": {"range": _RANGE}})
    finish(figure, title, n, x, y, height=380 + 20 * runs)
    # A line for each run, so that the two charts keep the same height whatever the names.
    return figure.update_layout(legend={"orientation": "v", "tracegroupgap": 0})


def short_name(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
