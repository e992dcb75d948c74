"""Every figure and setting of one run."""

import json

import pandas as pd
import streamlit as st

from msd_core.evaluation.bootstrap import Interval
from msd_core.evaluation.metrics import TITLES
from msd_core.schema import FACTORS
from msd_core.store.records import Run
from msd_core.workspace.modelling.evaluating import Evaluation
from pages.widgets.wording import duration, figure


def show_details(run: Run, evaluation: Evaluation) -> None:
    left, right = st.columns([2, 3] if run.blueprint else 2)
    rows = {
        title: (figure(getattr(evaluation.metrics, name)), _range(evaluation.intervals.get(name)))
        for name, title in TITLES.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["On test", "95% interval"])
    if evaluation.strict:
        table["Abstentions as errors"] = [figure(getattr(evaluation.strict, name)) for name in TITLES]
    left.table(table)
    if run.prompt:
        right.code(run.prompt.template, None, wrap_lines=True)
    if evaluation.factors:
        factors = {
            FACTORS[factor]: (
                *(figure(value) for value in (metrics.precision, metrics.recall, metrics.f1)),
                f"{metrics.confusion.tp + metrics.confusion.fn:,} of {metrics.n:,}",
            )
            for factor, metrics in evaluation.factors.items()
        }
        columns = ["Precision", "Recall", "F1", "Test posts with it"]
        right.table(pd.DataFrame.from_dict(factors, orient="index", columns=columns))
    facts = run.facts
    mix = "" if facts.rule.lambda_ is None else f", λ {facts.rule.lambda_:g}"
    rule = f"Threshold {facts.rule.threshold:.3g}{mix}" if run.has_probabilities else "Bare labels"
    made = run.blueprint or run.prompt
    verb = "Trained" if run.blueprint else "Made"
    st.caption(
        f"{rule}, seed {made.seed}. {verb} in about {duration(facts.seconds)}." if made else f"{rule}."
    )
    with st.expander("Every setting"):
        settings = facts.model_dump(
            mode="json",
            by_alias=True,
            exclude={"rule", "test", "collapsed", "seconds", "planned_seconds", "unmatched", "conflicts"},
        )
        st.code(json.dumps(settings, indent=2, ensure_ascii=False), "json", height=360)


def _range(interval: Interval | None) -> str:
    return "–" if interval is None else " to ".join(map(figure, interval))
