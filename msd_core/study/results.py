"""The finished cells of a study, measured."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from msd_core.evaluation.decision import flag
from msd_core.evaluation.predictions import Rule, column, measure_scores, raw_probability
from msd_core.schema import TEST, VALIDATION
from msd_core.study.design import Cell, Design


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    scores: pd.DataFrame
    rule: Rule
    collapsed: bool
    seconds: float
    libraries: dict[str, str]


@dataclass(frozen=True)
class Results:
    design: Design
    corpus_name: str
    fingerprint: str
    fictional: bool
    posts: pd.DataFrame  # Labels, splits and groups. No text reaches a report.
    outcomes: list[Outcome]

    @property
    def test(self) -> pd.DataFrame:
        return self.posts[self.posts["split"] == TEST]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each finished cell, in the design's order, with its metrics on the test split."""
        names = [variant.name for variant in self.design.variants]
        ordered = sorted(
            self.outcomes, key=lambda done: (names.index(done.cell.variant.name), done.cell.seed)
        )
        return pd.DataFrame([self._row(outcome) for outcome in ordered])

    @property
    def collapsed(self) -> list[str]:
        """The variants that gave every held-out post the same answer, in any seed."""
        return list(dict.fromkeys(done.cell.variant.name for done in self.outcomes if done.collapsed))

    @property
    def unfinished(self) -> list[str]:
        """The variants that still lack a seed."""
        done = Counter(outcome.cell.variant.name for outcome in self.outcomes)
        return [variant.name for variant in self.design.variants if done[variant.name] < self.design.seeds]

    def of(self, name: str) -> pd.DataFrame:
        """One variant's rows, by seed."""
        return self.rows[self.rows["model"] == name].set_index("seed")

    def flags(self, name: str) -> dict[int, Any]:
        """One variant's decisions on the test posts, by seed."""
        return {
            done.cell.seed: flag(
                raw_probability(done.scores.loc[self.test.index], done.rule.lambda_), done.rule.threshold
            )
            for done in self.outcomes
            if done.cell.variant.name == name
        }

    def _row(self, outcome: Outcome) -> dict[str, Any]:
        cell, rule = outcome.cell, outcome.rule
        test = self.test.join(outcome.scores)
        validation = self.posts[self.posts["split"] == VALIDATION].join(outcome.scores)
        metrics = measure_scores(test, rule).model_dump()
        confusion = metrics.pop("confusion")
        row = {"model": cell.variant.name, "seed": cell.seed, **metrics, "lambda": rule.lambda_, **confusion}
        row["validation_f1"] = measure_scores(validation, rule).f1
        for factor in cell.blueprint.targets[1:]:
            measured = measure_scores(test, rule, factor)
            row |= {column(name, factor): getattr(measured, name) for name in ("precision", "recall", "f1")}
        figures = {name: float("nan") if value is None else value for name, value in row.items()}
        return figures | {"collapsed": outcome.collapsed, "seconds": round(outcome.seconds, 1)}
