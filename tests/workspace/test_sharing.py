"""What people other than the owner are shown, and what leaves in a file."""

import pandas as pd
import pytest

from msd_core.errors import UserError
from msd_core.store.jobs import add_job
from msd_core.store.workspace import VISITOR, open_workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.access.permissions import VISITOR_CHARACTERS
from msd_core.workspace.background import starting as background
from msd_core.workspace.browsing.reading import read_typed
from msd_core.workspace.contents.corpora import build_demo, import_corpus
from msd_core.workspace.contents.exporting import export_predictions
from msd_core.workspace.explaining.subjects import typed_subject
from msd_core.workspace.modelling.scoring import predict_file
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.store.lab import as_file
from tests.tiny import toy_posts

SPANISH = "Hoy hace mucho calor y nosotros vamos para la playa con los amigos"
POSTS = pd.concat([toy_posts(90), pd.DataFrame({"text": [SPANISH]})]).astype({"label": "Int8"})[
    ["text", "label"]
]


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    return open_workspace(tmp_path_factory.mktemp("sharing"))


@pytest.fixture(scope="module")
def run(owner):
    return train(owner, TrainingRequest("logreg", import_corpus(owner, as_file(POSTS), "secret").name))


def test_exported_predictions_hold_back_what_predict_does(owner, run):
    exported, predicted = export_predictions(owner, run), predict_file(owner, run, as_file(POSTS))
    assert exported["status"].iloc[-1].startswith("cannot judge") and pd.isna(exported["flagged"].iloc[-1])
    columns = ["status", "probability", "flagged"]
    pd.testing.assert_frame_equal(exported[columns], predicted[columns], check_names=False)


def test_a_job_does_not_name_a_run_of_a_corpus_that_was_not_granted(owner, run, monkeypatch):
    def launch(workspace, _, kind, title, request, heavy):
        return add_job(workspace, kind=kind, title=title, request=request, heavy=heavy)

    monkeypatch.setattr(background, "launch", launch)
    monkeypatch.setattr("msd_core.jobs.processes._process", lambda _: "alive")
    shared = import_corpus(owner, as_file(toy_posts(9)), "shared")
    background.start_scoring(owner, run, shared)
    titles = []
    for name, corpora in {"viewer-a": [shared], "viewer-b": [shared, run.corpus]}.items():
        add_person(owner, name, "viewer", corpora)
        titles.append([job.title for job in background.list_jobs(acting_as(owner, list_people(owner)[-1]))])
    assert titles == [[], ["Scoring shared with secret-logreg"]]


def test_a_visitor_can_type_any_demo_post_but_nothing_much_longer(owner, run):
    visitor, longest = acting_as(owner, VISITOR), max(build_demo().posts["text"], key=len)
    too_long = "afraid " * (VISITOR_CHARACTERS // 7 + 1)
    for read in (lambda who, text: read_typed(who, run, text), typed_subject):
        read(visitor, longest)
        read(owner, too_long)
        with pytest.raises(UserError, match="2,000 characters"):
            read(visitor, too_long)
