"""Compare runs from their stored predictions. Nothing here loads a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from msd_core.evaluation.comparison import Showing, disagree, showing
from msd_core.evaluation.curves import ThresholdCurves, threshold_curves
from msd_core.evaluation.metrics import ALWAYS_MAJORITY, CELLS, Metrics, always_majority, cells
from msd_core.evaluation.predictions import abstained, measure_scores, measure_strictly
from msd_core.evaluation.reliability import Reliability, reliability
from msd_core.evaluation.sharing import LeftOut, answered_by_all, match_by_text, share
from msd_core.schema import ABSTAINED, LABEL, VALIDATION
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.contents.corpora import list_corpora, load_posts
from msd_core.workspace.contents.predictions import has_scored, in_split, load_predictions, trained_on
from msd_core.workspace.modelling.evaluating import ALL


@dataclass(frozen=True)
class Entry:
    """One run on the shared posts. Only `abstentions` and `strict` count those that a run abstained on."""

    run: Run
    predictions: pd.DataFrame
    showing: Showing
    curves: ThresholdCurves | None
    reliability: Reliability | None
    factors: dict[str, Metrics]
    abstentions: pd.DataFrame
    strict: Showing | None  # With its abstentions as errors. None if no run abstained.

    @property
    def collapsed(self) -> bool:
        """A run that is sound on its own corpus can still give one answer to all of another's posts."""
        return self.predictions["flagged"].nunique() == 1

    def posts_in(self, workspace: Workspace, cell: str) -> pd.DataFrame:
        """The posts in one of the confusion matrix's `CELLS`, the most confident first, or `ABSTAINED` on."""
        if cell == ABSTAINED:
            return visible(workspace, self.abstentions)
        posts = self.predictions
        posts = visible(workspace, posts[cells(posts[LABEL], posts["flagged"]) == CELLS.index(cell)])
        return posts.sort_values("raw_probability", ascending=cell in ("tn", "fn"), kind="stable")


@dataclass(frozen=True)
class Comparison:
    corpus: Corpus
    posts: pd.DataFrame  # The shared posts that every run answered.
    abstained_on: int  # The other shared posts.
    entries: list[Entry]  # Empty if the runs share no post.
    majority: Metrics
    left_out: LeftOut
    tuned_on: int  # Of `posts`, those in some run's validation split, where its threshold was chosen.

    def disagreements(self, workspace: Workspace) -> pd.DataFrame:
        """Where the runs disagree, widest gap first, with a `note` of who was right and LLMs' reasons."""
        differ = disagree([entry.predictions["flagged"] for entry in self.entries])
        posts = visible(workspace, self.posts[differ])
        theirs = {entry.run.name: entry.predictions.loc[posts.index] for entry in self.entries}
        right = pd.DataFrame({name: frame["flagged"] == posts[LABEL] for name, frame in theirs.items()})
        chances = pd.DataFrame(
            {name: frame["probability"].fillna(frame["flagged"]) for name, frame in theirs.items()}
        )
        names = right.columns.to_numpy()
        notes = [
            f"Right: {', '.join(names[row])} · Wrong: {', '.join(names[~row])}"
            for row in right.to_numpy(dtype=bool)
        ]
        reasons = pd.Series("", posts.index, dtype="str")
        for name, frame in theirs.items():
            if "reason" in frame:
                reasons += (f"\n{name}: " + frame["reason"].astype("str").replace("", None)).fillna("")
        gap = chances.max(axis="columns") - chances.min(axis="columns")
        posts = posts.assign(note=notes, reason=reasons.str.strip().replace("", None), gap=gap)
        return posts.sort_values("gap", ascending=False, kind="stable")

    def table(self) -> pd.DataFrame:
        """Every figure, for a file: a row for each run, then one for always giving the commoner label."""
        rows = [_row(entry) for entry in self.entries]
        rows.append({"run": ALWAYS_MAJORITY, **Showing(self.majority, {}, None).figures()})
        return pd.DataFrame(rows).assign(corpus=self.corpus.name, corpus_version=self.corpus.number)


def corpora_for(workspace: Workspace, runs: Sequence[Run]) -> list[Corpus]:
    """The labelled corpora that any of `runs` has scored: those that most have first, then the runs' own.

    Of a corpus's versions the oldest comes first, so that by default a run keeps the labels it was judged on.
    """
    # No other run can score a stand-in corpus, which has no text.
    own = [run.corpus for run in runs if len(runs) == 1 or not run.corpus.stand_in]
    candidates = dict.fromkeys([*own, *list_corpora(workspace)])
    scorers = {corpus: sum(has_scored(workspace, run, corpus) for run in runs) for corpus in candidates}
    usable = [corpus for corpus in candidates if scorers[corpus] and load_posts(corpus)[LABEL].notna().any()]
    ids = [corpus.id for corpus in usable]
    return sorted(usable, key=lambda corpus: (-scorers[corpus], ids.index(corpus.id), corpus.number))


def newest_version(workspace: Workspace, corpus: Corpus) -> int:
    return next((other.number for other in list_corpora(workspace) if other.id == corpus.id), corpus.number)


def compare(workspace: Workspace, runs: Sequence[Run], corpus: Corpus, split: str) -> Comparison:
    """On a split of `corpus`, by its labels. A run that has not scored it is matched to it by text."""
    posts = load_posts(corpus)
    posts = posts[posts[LABEL].notna() & ((posts["split"] == split) | (split == ALL))]
    shared, left_out = share([_predictions(workspace, run, corpus, posts) for run in runs])
    answered = answered_by_all(shared)
    posts = posts.loc[answered.index[answered]]
    entries = [
        _entry(run, frame, None if frame is shared[0] else shared[0], answered)
        for run, frame in zip(runs, shared, strict=True)
        if len(frame)
    ]
    tuned = [in_split(run, posts, VALIDATION) for run in runs if run.has_probabilities]
    tuned_on = int(pd.concat(tuned, axis="columns").any(axis="columns").sum()) if tuned else 0
    majority = always_majority(posts[LABEL])
    return Comparison(corpus, posts, len(answered) - len(posts), entries, majority, left_out, tuned_on)


def _predictions(workspace: Workspace, run: Run, corpus: Corpus, posts: pd.DataFrame) -> pd.DataFrame:
    if has_scored(workspace, run, corpus):
        return load_predictions(workspace, run, corpus).loc[posts.index]
    return match_by_text(posts, load_predictions(workspace, run)).assign(trained_on=trained_on(run, posts))


def _entry(run: Run, shared: pd.DataFrame, first: pd.DataFrame | None, answered: pd.Series) -> Entry:
    predictions, rule = shared[answered], run.facts.rule
    labels, factors = predictions[LABEL], [factor for factor in run.targets[1:] if factor in shared]
    # Each measurement copies the rows that it uses, and the texts are most of their weight.
    numbers = predictions.select_dtypes("number")
    return Entry(
        run=run,
        predictions=predictions,
        showing=showing(measure_scores(numbers, rule), numbers, first),
        curves=threshold_curves(labels, predictions["raw_probability"]) if run.has_probabilities else None,
        reliability=reliability(labels, predictions["probability"], predictions["group"]),
        factors={factor: measure_scores(numbers, rule, factor) for factor in factors},
        abstentions=shared[abstained(shared)],
        strict=None if answered.all() else showing(measure_strictly(shared, rule), shared, first),
    )


def _row(entry: Entry) -> dict[str, object]:
    strict = entry.strict.figures() if entry.strict else {}
    return {
        "run": entry.run.name,
        "model": entry.run.title,
        **entry.showing.figures(),
        "brier": entry.reliability and entry.reliability.brier,
        "calibration_error": entry.reliability and entry.reliability.calibration_error,
        "abstained": len(entry.abstentions),
        **{f"{name}_abstentions_as_errors": value for name, value in strict.items() if value is not None},
    }
