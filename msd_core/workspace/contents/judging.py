"""Hold back a run's answer for text that is unlike what it learnt from."""

from functools import lru_cache

import pandas as pd

from msd_core.corpus.familiarity import NO_WORDS, TOO_SHORT, UNFAMILIAR, Familiar, learn_familiar, unlike
from msd_core.evaluation.predictions import column
from msd_core.schema import CANNOT_JUDGE, OK, TRAIN
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.stand_ins import load_familiar

STATUSES = {reason: f"{CANNOT_JUDGE}: {reason}" for reason in (NO_WORDS, TOO_SHORT, UNFAMILIAR)}


def cannot_judge(run: Run, posts: pd.DataFrame) -> pd.Series:
    """For each of `posts`, one of `STATUSES`' keys, or NA where the run can judge it.

    Nothing here says which languages a prompted or imported model reads, so for those only length counts.
    """
    return _unlike(_learnt_from(run), posts)


def cannot_judge_corpus(run: Run, corpus: Corpus) -> pd.Series:
    """`cannot_judge` for a whole corpus. The series is shared: do not change it in place."""
    return _unlike_corpus(_learnt_from(run), corpus)


@lru_cache(maxsize=12)
def _unlike_corpus(learnt_from: Corpus | None, corpus: Corpus) -> pd.Series:
    return _unlike(learnt_from, load_posts(corpus))


def _unlike(learnt_from: Corpus | None, posts: pd.DataFrame) -> pd.Series:
    return unlike(posts["text"], familiar_to(learnt_from) if learnt_from else None)


def _learnt_from(run: Run) -> Corpus | None:
    return run.corpus if run.blueprint else None


def withhold(predictions: pd.DataFrame, run: Run, reasons: pd.Series) -> pd.DataFrame:
    """Where there is a reason, `status` gives it, and the chances and flags are missing. Raw scores stay."""
    unjudged = reasons.notna() & (predictions["status"] == OK)
    answers = [column(name, target) for name in ("probability", "flagged") for target in run.targets]
    return predictions.assign(
        status=predictions["status"].mask(unjudged, reasons.map(STATUSES)),
        **{name: predictions[name].mask(unjudged) for name in answers if name in predictions},
    )


@lru_cache(maxsize=6)
def familiar_to(corpus: Corpus) -> Familiar:
    if corpus.stand_in:
        return load_familiar(corpus)
    posts = load_posts(corpus)
    return learn_familiar(posts.loc[posts["split"] == TRAIN, "text"])
