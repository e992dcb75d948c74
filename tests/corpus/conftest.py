from collections import Counter

import pandas as pd
import pytest

from msd_core.corpus.building import build_corpus
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.posts import prepare_posts, stream_posts
from msd_core.corpus.reading import read_pieces
from msd_core.corpus.source import Source


def _source(content, name):
    if isinstance(content, dict):
        content = pd.DataFrame(content)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    return Source(name, content.encode() if isinstance(content, str) else content)


@pytest.fixture(scope="session")
def build():
    """Imports a file given as bytes, text, a frame or a dictionary of columns."""

    def run(content, name="posts.csv", test=None, **options):
        held_out = None if test is None else _source(test, "test.csv")
        return build_corpus([_source(content, name)], held_out, ImportOptions(**options), b"secret")

    return run


@pytest.fixture(scope="session")
def to_score():
    """Reads a file as prediction does."""

    def run(content, name="posts.csv", **options):
        options = ImportOptions(**options)
        posts = pd.concat(stream_posts(read_pieces(_source(content, name), options, print), options))
        return prepare_posts(posts, True, b"", Counter())

    return run
