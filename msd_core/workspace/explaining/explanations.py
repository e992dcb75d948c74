"""Why a run gives a post its answer: the words' scores, a check on them, and the attention."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np
import pandas as pd

from msd_core.errors import UserError
from msd_core.evaluation.predictions import column
from msd_core.explain.attention import Attention, read_attention
from msd_core.explain.attribution import Attribution, Report, exact_contributions, occlusion, spread_terms
from msd_core.explain.faithfulness import FEWEST_WORDS, SHARES, Deletion, delete_words
from msd_core.explain.graph_evidence import GraphShares
from msd_core.explain.words import Words, split_words
from msd_core.models.catalogue import BASELINES
from msd_core.models.interface import Floats
from msd_core.models.progress import Listener, Update
from msd_core.schema import LABEL, TRAIN
from msd_core.store.corpora import load_posts
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import build_demo
from msd_core.workspace.explaining.subjects import (
    Answer,
    Subject,
    answer_for,
    predict_variants,
    typed_subject,
)
from msd_core.workspace.graphs.evidence import word_shares
from msd_core.workspace.modelling.loading import using_model
from msd_core.workspace.modelling.scoring import raw_scores

_BASELINE_POSTS = 500
_TFIDF_BATCH = 256


@dataclass(frozen=True)
class Explanation:
    """Of a graph run, it explains the text branch."""

    run: Run
    target: str
    answer: Answer
    words: Words
    attribution: Attribution

    def table(self) -> pd.DataFrame:
        """Each word's `text` and `score`, with its `start` and `end` in the text as it was given."""
        starts, ends = self.words.given_spans.T
        scores = self.attribution.scores
        return pd.DataFrame({"text": self.words.as_given, "start": starts, "end": ends, "score": scores})

    def as_dict(self) -> dict[str, Any]:
        attribution = self.attribution
        figures = {
            name: self.answer[column(name, self.target)] for name in ("probability", "raw_probability")
        }
        figures |= {
            "completeness_error": attribution.completeness_error,
            "output": attribution.output,
            "baseline": attribution.baseline,
        }
        return {
            **{name: None if pd.isna(value) else float(value) for name, value in figures.items()},
            "status": self.answer["status"],
            "target": self.target,
            "method": str(attribution.method),
            "unread": attribution.unread,
            "words": self.table().to_dict("records"),
        }


def explain_text(
    workspace: Workspace, run: Run, text: str, target: str = LABEL, listener: Listener | None = None
) -> Explanation:
    """Score each word of `text`, for the label or for one of the run's factors. The text is not stored."""
    return explain(workspace, run, typed_subject(workspace, text), target, listener)


def explain(
    workspace: Workspace, run: Run, subject: Subject, target: str = LABEL, listener: Listener | None = None
) -> Explanation:
    if target not in run.targets:
        factors = ", ".join(run.targets[1:])
        remedy = f"Its factors are: {factors}." if factors else "It has no factors."
        raise UserError(f"The run '{run.name}' has not learnt this factor. {remedy}")
    answer = answer_for(workspace, run, subject) if run.can_score else None
    if answer is None:
        raise UserError(
            f"The run '{run.name}' has stored answers but no model on this machine, so its words cannot be "
            "scored. Choose a trained run, or a prompted one that runs here."
        )
    if pd.isna(answer[column("raw_probability", target)]):
        raise UserError(f"The run '{run.name}' gives no answer for this post, which is too long for it.")
    words = words_of(run, subject)
    if not len(words):
        raise UserError("There are no words in this text. Give the words that you want explained.")
    report = _reporter(listener, "Scoring the words")
    attribution = subject.once(("words", run, target), lambda: attribute(run, words, target, report))
    return Explanation(run, target, answer, words, attribution)


def is_neural(run: Run) -> bool:
    return run.blueprint is not None and run.blueprint.model not in BASELINES


def words_of(run: Run, subject: Subject) -> Words:
    redact = run.corpus.report.redacted
    return subject.once(("split", redact), lambda: split_words(subject.text, redact))


def attribute(run: Run, words: Words, target: str, report: Report) -> Attribution:
    """By the method that suits the run's model."""
    number = run.targets.index(target)
    if is_neural(run):
        from msd_core.explain.gradients import WordPath, integrated_gradients

        teacher = _teacher_answers(run, words)
        path = WordPath(partial(_turn, run, teacher), words, number)
        return integrated_gradients(path, baseline_embedding(run, target, teacher), report)
    if run.blueprint:
        with _turn(run) as classifier:
            if linear := classifier.term_contributions(words.prepared, number):
                return exact_contributions(words, *linear)

    def score(texts: Sequence[str]) -> Floats:
        with _turn(run):
            return raw_scores(run, pd.DataFrame({"text": texts}))[column("p_text", target)].to_numpy()

    return occlusion(words, score, _TFIDF_BATCH if run.blueprint else 1, report)


@lru_cache(maxsize=64)
def baseline_embedding(run: Run, target: str, teacher: bool = False) -> Any:
    """What stands in for an absent word in a neural run. It is found on the run's training posts."""
    from msd_core.explain.gradients import neutral_baseline

    # A run from a bundle brings no posts, and the fictional ones are always at hand.
    posts = build_demo().posts if run.corpus.stand_in else load_posts(run.corpus)
    train = posts[posts["split"] == TRAIN]
    classes = [train.loc[train[target].isin([value]), "text"] for value in (0, 1)]
    if any(texts.empty for texts in classes):
        raise UserError("The run's corpus no longer has training posts of both classes. Train it again.")
    negatives, positives = (texts.iloc[:: len(texts) // _BASELINE_POSTS + 1].tolist() for texts in classes)
    typical = sorted(negatives + positives, key=len)[(len(negatives) + len(positives)) // 2]
    frame = split_words(typical, redact=False)
    turn = partial(_turn, run, teacher)
    return neutral_baseline(turn, negatives, positives, frame, run.targets.index(target))


def graph_shares(run: Run, subject: Subject) -> GraphShares:
    return subject.once(("graph", run), lambda: word_shares(run, subject.frame))


def graph_scores(run: Run, subject: Subject, target: str) -> Floats | None:
    """For each of `words_of`, its exact share of the graph branch. None where no graph learnt the target."""
    if not run.has_graph or target not in (shares := graph_shares(run, subject)).learnt:
        return None
    return spread_terms(words_of(run, subject), shares.words[target])


def check_deletion(
    subject: Subject,
    explanation: Explanation,
    listener: Listener | None = None,
    shares: tuple[float, ...] = SHARES,
) -> Deletion | None:
    """The run's calibrated probability as words are removed. None for a post of too few words."""
    run, target, words = explanation.run, explanation.target, explanation.words
    if len(words) < FEWEST_WORDS:
        return None

    def score(texts: Sequence[str]) -> Floats:
        with _turn(run):
            return predict_variants(run, subject, texts)[column("probability", target)].to_numpy(np.float64)

    flagged, report = (
        bool(explanation.answer[column("flagged", target)]),
        _reporter(listener, "Removing words"),
    )
    return subject.once(
        ("deletion", run, target, shares),
        lambda: delete_words(words, explanation.attribution.scores, flagged, score, report, shares),
    )


def attention_for(run: Run, subject: Subject, window: int = 0) -> Attention | None:
    """None unless the run was trained on a transformer. It can take 100 MB, so it is not kept here."""
    if not is_neural(run):
        return None
    words = words_of(run, subject)
    with _turn(run, _teacher_answers(run, words)) as classifier:
        return read_attention(classifier, words, window)


def _teacher_answers(run: Run, words: Words) -> bool:
    """A cascade's answer is explained by whichever of its two models gave it."""
    if run.passed_on is None:
        return False
    with _turn(run) as cascade:
        return bool(cascade.passes_on(pd.DataFrame({"text": [words.prepared]}))[0])


@contextmanager
def _turn(run: Run, teacher: bool = False) -> Iterator[Any]:
    """The model, for one pass of many."""
    with using_model(run) as classifier:
        yield cast(Any, classifier).teacher if teacher else classifier
    # Python's locks are not fair: without a pause, this thread would take it again before a waiting one woke.
    time.sleep(0.002)


def _reporter(listener: Listener | None, stage: str) -> Report:
    return lambda fraction: listener(Update(stage, fraction, None)) if listener else None
