"""Compare runs from their stored predictions. Nothing here loads a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from msd_core.evaluation.bootstrap import Interval, intervals
from msd_core.evaluation.comparison import Difference, disagree, f1_difference
from msd_core.evaluation.curves import ThresholdCurves, threshold_curves
from msd_core.evaluation.metrics import ALWAYS_MAJORITY, CELLS, Metrics, always_majority, cells
from msd_core.evaluation.predictions import measure_scores
from msd_core.evaluation.sharing import LeftOut, match_by_text, share
from msd_core.schema import LABEL, TRAIN, VALIDATION
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.corpora import list_corpora, load_posts
from msd_core.workspace.evaluating import ALL
from msd_core.workspace.predictions import has_scored, in_split, load_predictions


@dataclass(frozen=True)
class Entry:
    """One run's showing on the shared posts."""

    run: Run
    predictions: pd.DataFrame
    metrics: Metrics
    intervals: dict[str, Interval | None]
    difference: Difference | None  # Against the first run.
    curves: ThresholdCurves | None
    factors: dict[str, Metrics]

    @property
    def collapsed(self) -> bool:
        """A run that is sound on its own corpus can still give one answer to all of another's posts."""
        return self.predictions["flagged"].nunique() == 1

    def posts_in(self, cell: str) -> pd.DataFrame:
        """The posts in one of the confusion matrix's `CELLS`, the most confident answers first."""
        posts = self.predictions
        posts = posts[cells(posts[LABEL], posts["flagged"]) == CELLS.index(cell)]
        return posts.sort_values("raw_probability", ascending=cell in ("tn", "fn"), kind="stable")


@dataclass(frozen=True)
class Comparison:
    posts: pd.DataFrame
    entries: list[Entry]  # Empty if the runs share no post.
    majority: Metrics
    left_out: LeftOut
    tuned_on: int  # Shared posts in some run's validation split, where its threshold was chosen.

    def disagreements(self) -> pd.DataFrame:
        """The posts on which the runs disagree, widest gap first, with a `note` of who was right."""
        differ = disagree([entry.predictions["flagged"] for entry in self.entries])
        posts = self.posts[differ]
        theirs = {entry.run.name: entry.predictions[differ] for entry in self.entries}
        right = pd.DataFrame({name: frame["flagged"] == posts[LABEL] for name, frame in theirs.items()})
        chances = pd.DataFrame({name: frame["probability"] for name, frame in theirs.items()})
        names = right.columns.to_numpy()
        notes = [
            f"Right: {', '.join(names[row])} · Wrong: {', '.join(names[~row])}"
            for row in right.to_numpy(dtype=bool)
        ]
        gap = chances.max(axis="columns") - chances.min(axis="columns")
        return posts.assign(note=notes, gap=gap).sort_values("gap", ascending=False, kind="stable")

    def table(self) -> pd.DataFrame:
        """Every figure, for a file: a row for each run, then one for always giving the commoner label."""
        rows = [
            _row(entry.run.name, entry.metrics) | {"model": entry.run.title} | _uncertainty(entry)
            for entry in self.entries
        ]
        return pd.DataFrame([*rows, _row(ALWAYS_MAJORITY, self.majority)])


def corpora_for(workspace: Workspace, runs: Sequence[Run]) -> list[Corpus]:
    """The labelled corpora that any of `runs` has scored: those that most have first, then the runs' own."""
    candidates = dict.fromkeys([*(run.corpus for run in runs), *list_corpora(workspace)])
    scorers = {corpus: sum(has_scored(workspace, run, corpus) for run in runs) for corpus in candidates}
    usable = [corpus for corpus in candidates if scorers[corpus] and load_posts(corpus)[LABEL].notna().any()]
    return sorted(usable, key=lambda corpus: -scorers[corpus])


def compare(workspace: Workspace, runs: Sequence[Run], corpus: Corpus, split: str) -> Comparison:
    """On a split of `corpus`, by its labels. A run that has not scored it is matched to it by text."""
    posts = load_posts(corpus)
    posts = posts[posts[LABEL].notna() & ((posts["split"] == split) | (split == ALL))]
    predictions, left_out = share([_predictions(workspace, run, corpus, posts) for run in runs])
    posts = posts.loc[predictions[0].index]
    entries = [
        _entry(run, frame, predictions[0]) for run, frame in zip(runs, predictions, strict=True) if len(frame)
    ]
    own = [load_posts(trained) for trained in {run.corpus for run in runs}]
    validation = pd.concat([frame.loc[frame["split"] == VALIDATION, "text_key"] for frame in own])
    tuned_on = int(posts["text_key"].isin(validation).sum())
    return Comparison(posts, entries, always_majority(posts[LABEL]), left_out, tuned_on)


def _predictions(workspace: Workspace, run: Run, corpus: Corpus, posts: pd.DataFrame) -> pd.DataFrame:
    if has_scored(workspace, run, corpus):
        return load_predictions(workspace, run, corpus).loc[posts.index]
    return match_by_text(posts, load_predictions(workspace, run)).assign(
        trained_on=in_split(run, posts, TRAIN)
    )


def _entry(run: Run, predictions: pd.DataFrame, first: pd.DataFrame) -> Entry:
    labels, flagged, groups = predictions[LABEL], predictions["flagged"], predictions["group"]
    factors = [factor for factor in run.facts.blueprint.targets[1:] if factor in predictions]
    # Each measurement copies the rows that it uses, and the texts are most of their weight.
    numbers = predictions.select_dtypes("number")
    return Entry(
        run=run,
        predictions=predictions,
        metrics=measure_scores(numbers, run.facts.rule),
        intervals=intervals(labels, flagged, groups),
        difference=None if predictions is first else f1_difference(labels, flagged, first["flagged"], groups),
        curves=threshold_curves(labels, predictions["raw_probability"]),
        factors={factor: measure_scores(numbers, run.facts.rule, factor) for factor in factors},
    )


def _row(name: str, metrics: Metrics) -> dict[str, object]:
    figures = metrics.model_dump(exclude={"confusion"})
    return {"run": name, "model": None} | figures | metrics.confusion.model_dump()


def _uncertainty(entry: Entry) -> dict[str, float | None]:
    bounds = {name: entry.intervals[name] for name in ("precision", "recall", "f1")}
    figures: dict[str, float | None] = {}
    if entry.difference:
        figures["f1_difference"], bounds["f1_difference"] = entry.difference.value, entry.difference.interval
    for name, interval in bounds.items():
        figures[f"{name}_low"], figures[f"{name}_high"] = interval or (None, None)
    return figures
