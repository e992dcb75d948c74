import json
import sys
from dataclasses import dataclass

import pytest

from msd_core.cli.main import main
from tests.tiny import tiny_backbone, toy_posts


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `msd` with these arguments, in a new workspace and from the test's folder."""
    monkeypatch.setenv("MSD_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["msd", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return command


@pytest.fixture
def msd(command):
    """Runs a command that must succeed, and gives its JSON."""

    def msd(*arguments):
        outcome = command(*arguments, "--json")
        assert outcome.status == 0, outcome
        return json.loads(outcome.out)

    return msd


@pytest.fixture
def toy(msd):
    """Imports the corpus `toy`. One label in six is wrong, so that no model is perfect."""
    posts = toy_posts(240)
    posts.loc[1::6, "label"] = 1
    posts.assign(author=[f"writer{number // 2}" for number in posts.index]).to_csv("toy.csv", index=False)
    return msd("import", "toy.csv", "--name", "toy")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("backbone"))
