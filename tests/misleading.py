"""Toy corpora on which a model errs at known rates, whatever the share of stress."""

import numpy as np
import pandas as pd

from msd_core.corpus.source import Source
from msd_core.workspace.contents.corpora import import_corpus
from tests.tiny import CALM_WORDS, FILLER, STRESS_WORDS


def misleading_posts(count, rate, seed, hit=0.9, false_alarm=0.25):
    """A share `hit` of the stress posts read as stress, and `false_alarm` of the others."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(count) < round(rate * count))
    reads_as_stress = random.random(count) < np.where(labels, hit, false_alarm)
    telling = [random.choice(STRESS_WORDS if stress else CALM_WORDS) for stress in reads_as_stress]
    texts = [" ".join(random.permutation([word] * 3 + list(random.choice(FILLER, 9)))) for word in telling]
    concealment = labels & (np.array(telling) == "hiding")
    return pd.DataFrame({"text": texts, "label": labels.astype(int), "concealment": concealment.astype(int)})


def year_of_posts(seed, per_month=100, layout="%Y-%m-%d"):
    """Unlabelled: 10% stress until June 2024, and 60% from July."""
    months = [
        misleading_posts(per_month, 0.1 if month < 7 else 0.6, 100 * seed + month)[["text"]].assign(
            created=pd.Timestamp(2024, month, 5).strftime(layout)
        )
        for month in range(1, 13)
    ]
    return pd.concat(months, ignore_index=True)


def add_corpus(workspace, name, posts, options=None):
    source = Source("posts.csv", posts.to_csv(index=False).encode())
    return import_corpus(workspace, source, name, options=options)
