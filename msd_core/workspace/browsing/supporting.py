"""Find the sentence of a post that most supports a run's call, without keeping the reader waiting."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import logit

from msd_core.corpus.sentences import Span, sentence_spans
from msd_core.evaluation.bands import Band
from msd_core.evaluation.decision import Floats
from msd_core.evaluation.predictions import raw_probability
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.workspace.modelling.scoring import raw_scores, score_stored

# One post at a time, so that a typed post or an explanation can take the model in between.
_worker = ThreadPoolExecutor(1, "sentences")
_MOMENT_SECONDS = 0.05
# Leaving out every sentence in turn would cost the square of a post's length.
_SHORTLIST = 3

Search = dict[int, Future[Span | None]]


def to_support(run: Run | None, posts: pd.DataFrame) -> dict[int, bool]:
    """The rows that can have a sentence, each with whether it is to point to stress or away from it."""
    if not (run and run.can_score and run.has_probabilities):
        return {}
    bands = posts.loc[posts["flagged"].notna(), "band"]
    return dict(zip(bands.index.tolist(), (bands != Band.UNLIKELY).tolist(), strict=True))


def support_in(run: Run, post: pd.DataFrame, stress: bool, corpus: Corpus | None = None) -> Span | None:
    """For one post, typed or of `corpus`. None if it is one sentence, or the run cannot tell them apart.

    Read alone, a short sentence can score high on one word. So of the best few, the one chosen is that whose
    log odds most exceed those of the rest of the post.
    """
    text = post["text"].iloc[0]
    spans = sentence_spans(text)
    if len(spans) < 2:
        return None

    def lean(texts: list[str]) -> Floats:
        variants = post.iloc[[0] * len(texts)].reset_index(drop=True).assign(text=texts)
        scores = score_stored(run, corpus, variants, None) if corpus else raw_scores(run, variants)
        raw = raw_probability(scores.reindex(variants.index), run.facts.rule.lambda_)
        return (1 if stress else -1) * logit(np.clip(np.nan_to_num(raw, nan=0.5), 1e-7, 1 - 1e-7))

    alone = lean([text[start:end] for start, end in spans])
    if alone.max() == alone.min():
        return None
    best = np.argsort(-alone, kind="stable")[:_SHORTLIST]
    rest = lean([(text[: spans[n][0]] + text[spans[n][1] :].lstrip()).strip() for n in best])
    return spans[best[(alone[best] - rest).argmax()]]


def start_search(run: Run, corpus: Corpus, wanted: Mapping[int, bool]) -> Search:
    """`wanted` is from `to_support`. It waits only a moment, in which what was found before comes back."""
    search = {row: _worker.submit(_stored_support, run, corpus, row, to) for row, to in wanted.items()}
    wait(search.values(), _MOMENT_SECONDS)
    return search


def stop_search(search: Search) -> None:
    for future in search.values():
        future.cancel()


@lru_cache(maxsize=5000)
def _stored_support(run: Run, corpus: Corpus, row: int, stress: bool) -> Span | None:
    return support_in(run, load_posts(corpus).loc[[row]], stress, corpus)
