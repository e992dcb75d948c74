import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.special import expit
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from msd_core.errors import UserError
from msd_core.models.estimator_files import load_estimators
from msd_core.models.interface import labels_and_weights
from msd_core.models.vetting import vet_files
from msd_core.store.corpora import all_versions
from msd_core.store.runs import load_classifier, load_scores
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.contents.corpora import find_corpus, list_corpora, load_posts
from msd_core.workspace.contents.runs import delete_run, find_run, list_runs
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.safekeeping.bundles import bundle_bytes, export_run, import_run
from tests.store.lab import MARKED_ID, bytes_of, files_holding, rewrite_zip
from tests.tiny import ARCHITECTURES, tiny_backbone

TEXTS = [
    "I was afraid and hiding at work, write to me@example.org",
    "A sunny picnic with my friend today",
    "Hoy hace mucho calor y nosotros vamos para la playa con los amigos",
    "no",
]


@pytest.fixture
def colleague(tmp_path):
    return open_workspace(tmp_path / "colleague")


def assert_travels(workspace, run, colleague, file):
    export_run(workspace, run, file)
    posts = load_posts(run.corpus)
    private = [*posts["text"], *posts["author"], *posts["text_key"].astype(str), MARKED_ID, "held-out-"]
    assert not files_holding(file, *private, str(file.parents[1]), "thread:")
    theirs = import_run(colleague, file)
    assert evaluate(colleague, theirs) == evaluate(workspace, run) and theirs.facts.test == run.facts.test
    for lambda_ in (None, 0.9) if run.has_graph else (None,):
        expected = predict_texts(run, TEXTS, lambda_)
        pd.testing.assert_frame_equal(predict_texts(theirs, TEXTS, lambda_), expected, check_exact=True)
    assert expected["probability"].notna().tolist() == [True, True, False, False]
    return theirs


@pytest.mark.parametrize("model", ["logreg", "naive-bayes", "random-forest", "adaboost", "mlp"])
def test_a_baseline_scores_the_same_without_its_corpus(lab, colleague, model, tmp_path):
    (tmp_path / "small.toml").write_text("when.random-forest.tfidf.estimator = { n_estimators = 3 }")
    run = train(lab, TrainingRequest(model, "lab", "sent", recipe=str(tmp_path / "small.toml")))
    assert_travels(lab, run, colleague, tmp_path / "run.msdrun")


def test_a_linear_svm_travels_as_plain_weights(lab, colleague, tmp_path):
    (tmp_path / "linear.toml").write_text(
        # By default the loss is squared and the intercept is penalised, as they are not in SVC.
        "tfidf.estimator = { loss = 'hinge', tol = 1e-7, intercept_scaling = 30, max_iter = 1000000 }"
    )
    run = train(lab, TrainingRequest("svm", "lab", recipe=str(tmp_path / "linear.toml")))
    assert_travels(lab, run, colleague, tmp_path / "run.msdrun")
    assert not files_holding(run.folder, "support_vectors")
    posts = load_posts(run.corpus)
    features, learnt = load_classifier(run).terms.features(posts["text"]), posts["split"] == "train"
    labels, weights = labels_and_weights(posts[learnt], run.blueprint)
    svm = SVC(kernel="linear", tol=1e-9).fit(features[learnt.to_numpy()], labels[:, 0], weights[:, 0])
    assert load_scores(run.folder)["p_text"].to_numpy() == pytest.approx(
        expit(2 * svm.decision_function(features)), abs=2e-3
    )


def test_a_graph_run_scores_the_same_and_can_be_sent_on(graph_lab, colleague, tmp_path):
    theirs = assert_travels(graph_lab, find_run(graph_lab, "gcn"), colleague, tmp_path / "run.msdrun")
    assert (theirs.title, theirs.blueprint.backbone) == ("GCN on tiny-bert", "tiny-bert")
    third = import_run(open_workspace(tmp_path / "third"), io.BytesIO(bundle_bytes(colleague, theirs)))
    assert predict_texts(third, TEXTS).equals(predict_texts(theirs, TEXTS))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_passes_the_checks(graph_lab, architecture, tmp_path):
    from msd_core.models.neural.sizing import fits_its_weights

    encoder = tiny_backbone(tmp_path, architecture).rename(tmp_path / "encoder")
    vet_files(find_run(graph_lab, "gcn").blueprint, tmp_path)
    assert fits_its_weights(encoder)


def test_its_stand_in_corpus_is_unlisted_open_to_the_team_and_deleted_with_it(lab, msd, command):
    msd("runs", "export", "lab-logreg", "--out", "run.msdrun")
    versions = all_versions(lab)
    assert msd("runs", "import", "run.msdrun")["run"] == "lab-logreg-2"
    assert "already a run" in command("runs", "import", "run.msdrun", "--name", "outside").err
    assert [corpus.name for corpus in list_corpora(lab)] == ["lab", "demo"]
    assert "cannot tell which ones" in command("evaluate", "lab-logreg-2", "--corpus", "lab").err
    add_person(lab, "reader", "viewer")
    reader = acting_as(lab, list_people(lab)[-1])
    (run,) = list_runs(reader)
    for attempt in (lambda: bundle_bytes(reader, run), lambda: import_run(reader, "run.msdrun")):
        with pytest.raises(NotAllowedError):
            attempt()
    delete_run(lab, run)
    assert all_versions(lab) == versions and not run.corpus.folder.exists()


def test_a_run_that_holds_posts_or_is_damaged_is_not_exported(lab, tmp_path):
    damaged = find_run(lab, "lab-logreg")
    (damaged.folder / "lines.safetensors").write_bytes(b"rot")
    svm = train(lab, TrainingRequest("svm", find_corpus(lab, "lab").name, recipe="paper"))
    for run, why in (
        (svm, "word counts"),
        (find_run(lab, "outside"), "Only a trained"),
        (damaged, "damaged"),
    ):
        with pytest.raises(UserError, match=why):
            export_run(lab, run, tmp_path / "run.msdrun")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def setting(name, *path, **changes):
    def change(members):
        whole = part = json.loads(members[name])
        for key in path:
            part = part[key]
        part.update(changes)
        members[name] = json.dumps(whole)

    return change


def assert_refused(colleague, file, cases):
    before = bytes_of(colleague.home)
    for change, why in cases:
        with pytest.raises(UserError, match=why):
            import_run(colleague, rewrite_zip(file, file.with_name("bad"), change))
    assert bytes_of(colleague.home) == before


def test_a_bundle_that_names_code_or_a_place_is_refused(graph_lab, colleague, tmp_path):
    file = export_run(graph_lab, find_run(graph_lab, "gcn"), tmp_path / "run.msdrun")
    config, tokenizer, elsewhere = (
        "encoder/config.json",
        "encoder/tokenizer_config.json",
        "names code, a path",
    )
    cases = [
        (setting(config, auto_map={"AutoModel": "modeling.Model"}), elsewhere),
        (setting(config, _attn_implementation="some-org/some-kernel"), elsewhere),
        (setting(config, transformers_weights="weights"), elsewhere),
        (setting(tokenizer, tokenizer_file=str(tmp_path / "other.json")), elsewhere),
        (setting(tokenizer, vocab=str(tmp_path / "other.txt")), elsewhere),
        (setting(tokenizer, tokenizer_class="RagTokenizer"), "tokenizer"),
        (setting(config, model_type="detr"), "architecture"),
        (setting(config, num_hidden_layers=10**5), "far larger"),
        (setting(config, intermediate_size=10**6), "weights that it lacks"),
        (setting(config, num_hidden_layers=3), "weights that it lacks"),
        (lambda members: members.update({"encoder/modeling.py": b""}), "does not belong"),
        (lambda members: members.update({"../escaped": b""}), "unsafe path"),
        (lambda members: members.update({"heads.safetensors": b"rot"}), "cannot be loaded"),
        (setting("run.json", "held_out", split=["test"]), "cannot be loaded"),
        (setting("run.json", "facts", "rule", lambda_=None), "cannot be loaded"),
        (setting("manifest.json", version=2), "newer version"),
        (setting("manifest.json", format="msd-backup"), "not a run bundle"),
    ]
    assert_refused(colleague, file, cases)
    placed = rewrite_zip(
        file, tmp_path / "placed", setting("run.json", "facts", "blueprint", backbone="/a/b/c")
    )
    assert import_run(colleague, placed).blueprint.backbone == "c"


def test_an_estimator_outside_the_allow_list_or_with_a_stray_node_is_refused(lab, colleague, tmp_path):
    run = train(lab, TrainingRequest("adaboost", "lab"))
    file = export_run(lab, run, tmp_path / "run.msdrun")
    estimators = load_estimators(run.folder / "estimators.skops")
    estimators[0].estimators_[0].tree_.feature[0] = 10**9
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("schema.json", bytes(80 * 2**20))
    contents = {
        "none of the baselines": skops.io.dumps([FunctionTransformer(np.exp)]),
        "points outside": skops.io.dumps(estimators),
        "expand": bomb.getvalue(),
    }
    cases = [
        (lambda members, c=c: members.update({"estimators.skops": c}), why) for why, c in contents.items()
    ]
    assert_refused(colleague, file, cases)
