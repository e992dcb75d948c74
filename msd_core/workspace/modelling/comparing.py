"""Compare runs from their stored predictions. Nothing here loads a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from msd_core.evaluation.predictions import abstained
from msd_core.evaluation.sharing import answered_by_all, match_by_text, share
from msd_core.schema import LABEL, VALIDATION
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import OWNER, Workspace
from msd_core.workspace.contents.corpora import list_corpora, load_posts
from msd_core.workspace.contents.predictions import has_scored, in_split, load_predictions, trained_on
from msd_core.workspace.modelling.comparisons import Comparison, Entry
from msd_core.workspace.modelling.evaluating import of_split

_RUNS_AT_FIRST = 3


def usual_runs(runs: Sequence[Run], corpus: Corpus | None, run: Run | None) -> list[Run]:
    """What to compare unasked, oldest first: `run` and the last few of its corpus, or else of `corpus`.

    `runs` is newest first. One that was asked about a sample comes last, since it limits the others to that.
    """
    own = [each for each in runs if corpus and each.corpus.id == corpus.id]
    leading = run or next(iter(own), runs[0])
    beside = [each for each in runs if each.corpus.id == leading.corpus.id]
    beside.sort(key=lambda each: (each != run, each.facts.test.n < each.corpus.report.splits["test"]))
    return sorted(beside[:_RUNS_AT_FIRST], key=lambda each: each.id)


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
    scored = tuple((run, has_scored(workspace, run, corpus)) for run in runs)
    return _compare(replace(workspace, person=OWNER), scored, corpus, split)


@lru_cache(maxsize=6)
def _compare(
    workspace: Workspace, scored: tuple[tuple[Run, bool], ...], corpus: Corpus, split: str
) -> Comparison:
    posts = load_posts(corpus).drop(columns="text")
    posts = posts[posts[LABEL].notna() & of_split(posts, split)]
    predictions = {
        run: load_predictions(workspace, run, corpus).drop(columns="text").loc[posts.index]
        if is_scored
        else match_by_text(posts, load_predictions(workspace, run)).assign(trained_on=trained_on(run, posts))
        for run, is_scored in scored
    }
    shared, left_out = share(list(predictions.values()))
    answered = answered_by_all(shared)
    posts = posts.loc[answered.index[answered]]
    entries = [
        Entry(run, corpus, frame, None if frame is shared[0] else shared[0], answered)
        for run, frame in zip(predictions, shared, strict=True)
        if len(frame)
    ]
    tuned = [in_split(run, posts, VALIDATION) for run in predictions if run.has_probabilities]
    tuned_on = int(pd.concat(tuned, axis="columns").any(axis="columns").sum()) if tuned else 0
    abstained_on = len(answered) - len(posts)
    return Comparison(
        corpus, split, posts, abstained_on, entries, left_out, tuned_on, _narrowest(predictions)
    )


def _narrowest(predictions: dict[Run, pd.DataFrame]) -> Run | None:
    asked = {run: (frame["flagged"].notna() | abstained(frame)).sum() for run, frame in predictions.items()}
    return min(asked, key=asked.__getitem__) if len(set(asked.values())) > 1 else None
