"""How far a run can be trusted. Validation posts choose a cut-off, and test posts say how it does."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from msd_core.evaluation.bands import Band, at_cutoff, with_bands
from msd_core.evaluation.metrics import Metrics, measure
from msd_core.evaluation.predictions import column
from msd_core.evaluation.proportions import Share, share_of
from msd_core.evaluation.trust import Outcomes, count_outcomes, cutoff_for_misses, posts_needed
from msd_core.schema import LABEL, NOT_SCORED, TEST, VALIDATION
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.predictions import load_predictions


@dataclass(frozen=True)
class Promise:
    cutoff: float | None  # A calibrated chance, or None if there are too few posts to promise anything.
    stress_posts: int
    needed: int


@dataclass(frozen=True)
class Rates:
    """Of the posts that a run did not train on."""

    posts: int
    flagged: int
    metrics: Metrics  # Of those that have a label.
    left_out: int


def promise_misses(workspace: Workspace, run: Run, miss_rate: float) -> Promise:
    """The cut-off that misses at most `miss_rate` of the stress posts that the run answers on."""
    posts = _held_out(workspace, run, VALIDATION)
    chances = posts.loc[posts[LABEL] == 1, "probability"].dropna()
    return Promise(cutoff_for_misses(chances, miss_rate), len(chances), posts_needed(miss_rate))


def outcomes_at(workspace: Workspace, run: Run, cutoff: float | None) -> Outcomes:
    """On the run's own test posts, at a calibrated chance or, with None, at its own threshold."""
    posts = at_cutoff(_held_out(workspace, run, TEST), cutoff)
    return count_outcomes(posts[LABEL], posts["flagged"])


def band_record(workspace: Workspace, run: Run, band: Band, cutoff: float | None) -> Share:
    """Of the test posts that get this call, those that are labelled stress."""
    posts = with_bands(at_cutoff(_held_out(workspace, run, TEST), cutoff))
    alike = posts[posts["band"] == band]
    return share_of(alike[LABEL] == 1, alike["group"])


def factor_outcomes(workspace: Workspace, run: Run) -> dict[str, Outcomes]:
    """On the test posts, for each factor as the cards name it."""
    posts = with_bands(_held_out(workspace, run, TEST))
    return {
        factor: count_outcomes(posts[factor], posts[column("found", factor)]) for factor in run.targets[1:]
    }


def rates_of(predictions: pd.DataFrame) -> Rates:
    unseen = predictions.loc[~predictions["trained_on"] & predictions["flagged"].notna(), [LABEL, "flagged"]]
    labelled = unseen.dropna()
    return Rates(
        posts=len(unseen),
        flagged=int(unseen["flagged"].sum()),
        metrics=measure(labelled[LABEL], labelled["flagged"]),
        left_out=int(predictions["trained_on"].sum()),
    )


@lru_cache(maxsize=64)
def is_calibrated(workspace: Workspace, run: Run) -> bool:
    """Calibration needs scored validation posts of both classes, which a prompted run may not have."""
    posts = _held_out(workspace, run, VALIDATION)
    return posts.loc[posts["probability"].notna(), LABEL].nunique() == 2


def _held_out(workspace: Workspace, run: Run, split: str) -> pd.DataFrame:
    posts = load_predictions(workspace, run)
    wanted = (posts["split"] == split) & posts[LABEL].notna() & ~posts["trained_on"]
    return posts.drop(columns="text")[wanted & (posts["status"] != NOT_SCORED)]
