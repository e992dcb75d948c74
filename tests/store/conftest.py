import shutil

import pytest

from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import find_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.cli.conftest import command, msd  # noqa: F401
from tests.store.lab import fill
from tests.tiny import tiny_backbone


@pytest.fixture(scope="session")
def lab_template(tmp_path_factory):
    workspace = open_workspace(tmp_path_factory.mktemp("lab"))
    token = fill(workspace)
    return workspace.home, token


@pytest.fixture
def lab(lab_template, tmp_path):
    """A copy of the filled workspace, in the folder that `command` uses."""
    return open_workspace(shutil.copytree(lab_template[0], tmp_path / "home"))


@pytest.fixture
def token(lab_template):
    return lab_template[1]


@pytest.fixture(scope="session")
def graph_template(lab_template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    workspace = open_workspace(shutil.copytree(lab_template[0], folder / "home"))
    (folder / "linked.toml").write_text('base = "quick"\ngraph = { links = true }\n')
    backbone, recipe = str(tiny_backbone(folder)), str(folder / "linked.toml")
    train(workspace, TrainingRequest("bert-gcn", find_corpus(workspace, "lab").name, "gcn", backbone, recipe))
    return workspace.home


@pytest.fixture
def graph_lab(graph_template, tmp_path):
    """`lab`, with a graph run that has author nodes."""
    return open_workspace(shutil.copytree(graph_template, tmp_path / "home"))
