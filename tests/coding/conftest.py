import shutil

import pytest

from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import find_corpus
from msd_core.workspace.contents.runs import find_run
from tests.team import Team, make_team


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return make_team(open_workspace(tmp_path_factory.mktemp("team")))


@pytest.fixture
def team(template, tmp_path):
    workspace = open_workspace(shutil.copytree(template.owner.home, tmp_path / "home"))
    runs = [find_run(workspace, run.name) for run in (template.run, template.other_run)]
    return Team(workspace, find_corpus(workspace, "toy"), *runs)
