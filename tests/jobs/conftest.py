import pandas as pd
import pytest

import msd_core
from msd_core.corpus import reading
from msd_core.corpus.formats import cells, parquet
from msd_core.workspace.modelling import sharding
from tests.store.lab import as_file
from tests.tiny import toy_posts


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = msd_core.open_workspace(tmp_path_factory.mktemp("bulk") / "home")
    posts = toy_posts(240)
    posts.loc[1::6, "label"] = 1
    posts["author"] = [f"writer{number // 2}" for number in posts.index]
    msd_core.import_corpus(workspace, as_file(posts), "toy")
    return workspace


@pytest.fixture(scope="module")
def run(workspace):
    return msd_core.train(workspace, msd_core.TrainingRequest("logreg", "toy"))


@pytest.fixture
def posts():
    """Every tenth has no id, and some cannot be scored."""
    texts = toy_posts(120, seed=1)["text"] + " ask u/some_one"
    texts[[7, 50, 90]] = "[deleted]", "hm", "no puedo decirle a nadie que soy así"
    ids = [None if number % 10 == 0 else f"private{number}" for number in range(120)]
    return pd.DataFrame({"id": ids, "text": texts, "author": "writer3"})


@pytest.fixture
def small_shards(monkeypatch):
    def use(posts):
        monkeypatch.setattr(cells, "BATCH_ROWS", posts)
        monkeypatch.setattr(parquet, "BATCH_ROWS", posts)
        monkeypatch.setattr(reading, "PIECE_ROWS", 2 * posts)
        monkeypatch.setattr(sharding, "SHARD_POSTS", dict.fromkeys(sharding.SHARD_POSTS, posts))

    return use
