import pytest

from msd_core.corpus.source import Source
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import import_corpus
from tests.prompting.stub import Stub
from tests.tiny import toy_posts


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MSD_HOME", str(tmp_path / "home"))
    return open_workspace()


@pytest.fixture
def corpus(workspace):
    """Restricted, as every import is. A post is stress if it holds one of `STRESS_WORDS`."""
    posts = toy_posts(120)
    posts = posts.assign(
        id=[f"p{n}" for n in posts.index], text=posts["text"] + " " + posts.index.astype(str)
    )
    return import_corpus(workspace, Source("toy.csv", posts.to_csv(index=False).encode()), "toy")


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setattr("msd_core.models.prompted.endpoint._FIRST_WAIT", 0.001)
    with Stub() as stub:
        yield stub
