"""A study as one HTML file, which needs no network and holds no post."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Template
from plotly.offline import get_plotlyjs

from msd_core.figures.study import study_figures
from msd_core.study.methods import settings_table
from msd_core.study.results import Results
from msd_core.study.tables import Table

_TEMPLATE = Path(__file__).with_name("report.html")
# By default plotly has a button that uploads the chart to its makers.
_CONFIG = {"displaylogo": False, "showSendToCloud": False, "toImageButtonOptions": {"format": "svg"}}


def html_report(results: Results, tables: Sequence[Table], methods: str) -> str:
    charts = [
        figure.update_layout(template="plotly_white").to_html(
            config=_CONFIG, include_plotlyjs=False, full_html=False
        )
        for figure in study_figures(results)
    ]
    return Template(_TEMPLATE.read_text(encoding="utf-8"), autoescape=True).render(
        results=results,
        tables=tables,
        settings=settings_table(results),
        charts=charts,
        methods=methods,
        plotly=get_plotlyjs(),
    )
