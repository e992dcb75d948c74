"""Several runs on the posts that they share. Each figure is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from msd_core.evaluation.comparison import Showing, disagree, showing
from msd_core.evaluation.metrics import CELLS, Metrics, always_majority, cells
from msd_core.evaluation.predictions import abstained, measure_scores, measure_strictly
from msd_core.evaluation.reliability import Reliability, reliability
from msd_core.evaluation.sharing import LeftOut
from msd_core.evaluation.thresholds import ThresholdCurves, threshold_curves
from msd_core.schema import ABSTAINED, LABEL
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.contents.corpora import load_posts


@dataclass(frozen=True)
class Entry:
    """One run on the shared posts. Only `abstentions` and `strict` count those that a run abstained on."""

    run: Run
    corpus: Corpus
    shared: pd.DataFrame  # Its predictions, without the texts, which are most of their weight.
    first: pd.DataFrame | None  # Those of the run that it is measured against.
    answered: pd.Series  # Which of them every run answered.

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.shared if self.answered.all() else self.shared[self.answered]

    @cached_property
    def abstentions(self) -> pd.DataFrame:
        return self.shared[abstained(self.shared)]

    @cached_property
    def showing(self) -> Showing:
        return showing(measure_scores(self.predictions, self.run.facts.rule), self.predictions, self.first)

    @cached_property
    def strict(self) -> Showing | None:
        """With its abstentions as errors. None if no run abstained."""
        if self.answered.all():
            return None
        return showing(measure_strictly(self.shared, self.run.facts.rule), self.shared, self.first)

    @cached_property
    def curves(self) -> ThresholdCurves | None:
        if not self.run.has_probabilities:
            return None
        return threshold_curves(self.predictions[LABEL], self.predictions["raw_probability"])

    @cached_property
    def reliability(self) -> Reliability | None:
        return reliability(*(self.predictions[name] for name in (LABEL, "probability", "group")))

    @property
    def factor_names(self) -> list[str]:
        return [factor for factor in self.run.targets[1:] if factor in self.shared]

    @cached_property
    def factors(self) -> dict[str, Metrics]:
        numbers, rule = self.predictions.select_dtypes("number"), self.run.facts.rule
        return {factor: measure_scores(numbers, rule, factor) for factor in self.factor_names}

    @property
    def collapsed(self) -> bool:
        """A run that is sound on its own corpus can still give one answer to all of another's posts."""
        return self.predictions["flagged"].nunique() == 1

    def posts_in(self, workspace: Workspace, cell: str) -> pd.DataFrame:
        """The posts in one of the confusion matrix's `CELLS`, the most confident first, or `ABSTAINED` on."""
        if cell == ABSTAINED:
            return _to_read(workspace, self.corpus, self.abstentions)
        posts = self.predictions
        posts = posts[cells(posts[LABEL], posts["flagged"]) == CELLS.index(cell)]
        posts = posts.sort_values("raw_probability", ascending=cell in ("tn", "fn"), kind="stable")
        return _to_read(workspace, self.corpus, posts)


@dataclass(frozen=True)
class Comparison:
    """It is the same for everyone. Only what takes a `workspace` gives posts that may be shown."""

    corpus: Corpus
    split: str
    posts: pd.DataFrame  # The shared posts that every run answered, without their texts.
    abstained_on: int  # The other shared posts.
    entries: list[Entry]  # Empty if the runs share no post.
    left_out: LeftOut
    tuned_on: int  # Of `posts`, those in some run's validation split, where its threshold was chosen.
    narrowest: Run | None  # The run that was asked about the fewest posts, if another was asked about more.

    @property
    def majority(self) -> Metrics:
        return always_majority(self.posts[LABEL])

    def disagreements(self, workspace: Workspace) -> pd.DataFrame:
        """Where the runs disagree, widest gap first, with a `note` of who was right and LLMs' reasons."""
        return _to_read(workspace, self.corpus, self._disagreements)

    @cached_property
    def _disagreements(self) -> pd.DataFrame:
        posts = self.posts[disagree([entry.predictions["flagged"] for entry in self.entries])]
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


def _to_read(workspace: Workspace, corpus: Corpus, posts: pd.DataFrame) -> pd.DataFrame:
    return visible(workspace, posts).join(load_posts(corpus)["text"])
