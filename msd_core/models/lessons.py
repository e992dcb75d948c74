"""What a small model learns from a large one, and which posts it then leaves to the large one."""

import numpy as np
import pandas as pd

from msd_core.corpus.sentences import sentence_spans
from msd_core.evaluation.decision import flag
from msd_core.models.interface import Floats

# Enough to show the student where a small corpus's classes meet. A large corpus shows that itself.
_MOST_BLENDS = 4000
_BLENDS_A_POST = 2


def blend_count(posts: int) -> int:
    return min(_BLENDS_A_POST * posts, _MOST_BLENDS)


def blend(texts: pd.Series, seed: int) -> list[str]:
    """New texts for the teacher to judge: each is a passage of one post followed by a passage of another."""
    random = np.random.default_rng(seed)

    def passage(text: str) -> str:
        spans = sentence_spans(text) or [(0, 0)]
        count = random.integers(1, len(spans) // 2 + 2)
        first = random.integers(len(spans) - count + 1)
        return text[spans[first][0] : spans[first + count - 1][1]]

    pairs = random.integers(len(texts), size=(blend_count(len(texts)), 2))
    return [" ".join(passage(texts.iloc[number]) for number in pair) for pair in pairs]


def sureness(scores: Floats, threshold: float) -> Floats:
    """How far each score is from the threshold, in logits."""
    shares = np.append(scores, threshold).clip(1e-9, 1 - 1e-9)
    logits = np.log(shares / (1 - shares))
    return np.abs(logits[:-1] - logits[-1])


def choose_margin(student: Floats, teacher: Floats, threshold: float, agreement: float) -> float:
    """The least sureness at which the student may answer, for `agreement` of the flags to be the teacher's.

    It lies midway between two posts, so that rounding moves neither of them across it.
    """
    sure = sureness(student, threshold)
    differing = np.sort(sure[flag(student, threshold) != flag(teacher, threshold)])[::-1]
    allowed = int((1 - agreement) * len(sure) + 1e-9)
    if len(differing) <= allowed:
        return 0.0
    surest_passed = differing[allowed]
    return float(surest_passed + sure[sure > surest_passed].min(initial=surest_passed + 1)) / 2
