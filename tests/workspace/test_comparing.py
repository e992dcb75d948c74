import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_score

from msd_core.corpus.source import Source
from msd_core.evaluation.sharing import LeftOut
from msd_core.store.workspace import open_workspace
from msd_core.workspace.comparing import compare, corpora_for
from msd_core.workspace.corpora import import_corpus
from msd_core.workspace.predictions import load_predictions
from msd_core.workspace.scoring import score_corpus
from msd_core.workspace.training import TrainingRequest, train
from tests.tiny import toy_posts

POSTS = toy_posts(200).assign(text=lambda posts: posts["text"] + " n" + posts.index.astype(str))
POSTS.loc[::7, "label"] ^= 1


@pytest.fixture
def workspace(tmp_path):
    return open_workspace(tmp_path)


def run_on(workspace, name, **splits):
    posts = pd.concat([frame.assign(split=split) for split, frame in splits.items()])
    import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), name)
    return train(workspace, TrainingRequest("logreg", name))


@pytest.fixture
def first(workspace):
    return run_on(workspace, "first", train=POSTS[:60], validation=POSTS[60:80], test=POSTS[80:130])


def test_runs_of_two_corpora_meet_on_the_texts_that_they_share(workspace, first):
    relabelled = POSTS[90:93].assign(label=lambda posts: 1 - posts["label"])
    second = run_on(
        workspace,
        "second",
        train=pd.concat([POSTS[130:180], POSTS[80:90]]),
        validation=pd.concat([POSTS[180:], POSTS[93:95]]),
        test=pd.concat([relabelled, POSTS[95:125]]),
    )
    comparison = compare(workspace, [first, second], first.corpus, "test")
    assert comparison.posts["text"].tolist() == POSTS["text"][93:125].tolist()
    assert comparison.left_out == LeftOut(trained_on=10, unshared=5, labels_differ=3)
    assert comparison.tuned_on == 2

    labels, table = POSTS["label"][93:125], comparison.table()
    for row, run in enumerate([first, second]):
        flagged = load_predictions(workspace, run).set_index("text")["flagged"][POSTS["text"][93:125]]
        flagged = flagged.astype(int)
        assert table["f1"][row] == pytest.approx(f1_score(labels, flagged))
        weighted = precision_score(labels, flagged, average="weighted")
        assert table["weighted_precision"][row] == pytest.approx(weighted)
    assert table["accuracy"][2] == pytest.approx(1 - labels.mean())


def test_scoring_a_corpus_makes_it_common_ground(workspace, first):
    second = run_on(workspace, "second", train=POSTS[130:170], validation=POSTS[170:185], test=POSTS[185:])
    assert corpora_for(workspace, [first, second]) == [first.corpus, second.corpus]
    apart = compare(workspace, [first, second], second.corpus, "test")
    assert (apart.entries, apart.left_out.unshared) == ([], 15)

    score_corpus(workspace, first, second.corpus)
    assert corpora_for(workspace, [first, second]) == [second.corpus, first.corpus]
    together = compare(workspace, [first, second], second.corpus, "all")
    assert (len(together.posts), together.left_out.trained_on) == (30, 40)


def test_a_run_that_knows_no_word_of_a_corpus_has_collapsed_on_it(workspace, first):
    foreign = POSTS.assign(text="zz" + POSTS.index.astype(str))
    corpus = import_corpus(workspace, Source("posts.csv", foreign.to_csv(index=False).encode()), "foreign")
    score_corpus(workspace, first, corpus)
    assert compare(workspace, [first], corpus, "test").entries[0].collapsed
    assert not compare(workspace, [first], first.corpus, "test").entries[0].collapsed


def test_comparing_loads_no_torch():
    code = (
        "import sys, msd_core.workspace.comparing, msd_core.figures.curves; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
