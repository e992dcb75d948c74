"""Corpora of any size, for timing."""

import re

import numpy as np
import pandas as pd

from msd_core.locations import ASSETS

_LABEL = "label_minority_stress"
_FIRST_DAY, _DAYS = pd.Timestamp("2022-01-01"), 3 * 365
_MISLABELLED = 0.1
# Mean posts of an author and of a thread. Far above these, nearly all posts would chain into one group.
_POSTS_EACH = {"author": 1.5, "thread": 1.3}


def synthetic_posts(count: int, seed: int = 0) -> pd.DataFrame:
    """A table to import: each post is a demo post with sentences added from others that have its label.

    Made-up words, drawn with Zipf's law, let the vocabulary grow with the corpus as a real one does. Some
    posts carry another post's labels, since a model would otherwise make too few errors to code.
    """
    random = np.random.default_rng(seed)
    demo = pd.read_csv(ASSETS / "demo_posts.csv")
    sentences = {
        label: [sentence for text in posts["text"] for sentence in re.split(r"(?<=[.?!])\s+", text)]
        for label, posts in demo.groupby(_LABEL)
    }
    posts = demo.iloc[random.integers(len(demo), size=count)].reset_index(drop=True)
    texts = []
    for text, label in zip(posts["text"], posts[_LABEL], strict=True):
        added = [sentences[label][n] for n in random.integers(len(sentences[label]), size=2)]
        rare = [f"w{rank % 500_000}" for rank in random.zipf(1.2, size=6)]
        texts.append(" ".join([added[0], text, added[1], *rare]))

    labels = posts.filter(like="label_")
    swapped = random.random(count) < 2 * _MISLABELLED
    posts.loc[swapped, labels.columns] = labels.to_numpy()[random.integers(count, size=swapped.sum())]
    minutes = np.sort(random.integers(_DAYS * 24 * 60, size=count))
    return posts.assign(
        post_id=[f"post-{n}" for n in range(count)],
        text=texts,
        created=(_FIRST_DAY + pd.to_timedelta(minutes, "min")).strftime("%Y-%m-%dT%H:%MZ"),
        **{name: _owners(name, count, mean, random) for name, mean in _POSTS_EACH.items()},
    )


def _owners(kind: str, count: int, mean: float, random: np.random.Generator) -> list[str]:
    numbers = np.cumsum(random.random(count) < 1 / mean)
    return [f"{kind}-{number}" for number in random.permutation(numbers)]
