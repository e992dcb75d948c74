"""What all figures share. A colour means one thing everywhere, and has 3:1 contrast in light and dark."""

from html import escape

import plotly.graph_objects as go

# Each pair differs along the blue-yellow axis or in lightness, so red-green colour blindness keeps it apart.
STRESS, NO_STRESS = "#d55e00", "#2b87c8"
TEXT_BRANCH, GRAPH_BRANCH = "#b08a00", "#9467d8"
FIXED, BROKEN = "#00a087", "#c2326b"
NEUTRAL = "#8a8799"

RUN_COLOURS = ["#7660dc", "#b8860b", "#17a2b8", "#cc79a7", "#5f8f29", "#a0644b", "#5c7a99", "#b84fc4"]


def plain(text: str) -> str:
    """Users' text for a label or hover, where plotly would read tags, links and `%{...}` templates."""
    return escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def finish(
    figure: go.Figure, title: str, n: int, x: str, y: str, unit: str = "posts", height: int = 340
) -> go.Figure:
    """Give `figure` its title and n, its axes' labels and its margins."""
    return figure.update_layout(
        title={"text": title, "subtitle": {"text": f"n = {n:,} {unit}"}, "x": 0, "xanchor": "left"},
        xaxis={"title": {"text": x}, "automargin": True},
        yaxis={"title": {"text": y}, "automargin": True},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
        margin={"l": 8, "r": 16, "t": 72, "b": 8},
        height=height,
    )
