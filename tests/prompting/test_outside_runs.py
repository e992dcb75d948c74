import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.schema import NOT_SCORED
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import find_run, list_runs
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.prompting.outside_runs import import_answers


def file(**columns):
    return Source("answers.csv", pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.fixture
def held_out(corpus):
    return load_posts(corpus).query("split == 'test'")


def test_bare_labels_abstentions_and_partial_coverage(workspace, corpus, held_out):
    asked = held_out.iloc[:12]
    said = [1, 0, 1, 1, 0, 0, 1, 0, 0, 1]
    answers = ["Yes." if label else "No minority stress" for label in said] + ["I can't help with that.", ""]
    import_answers(workspace, corpus, file(id=asked["post_id"], answer=answers, reason="why"), "chat")
    run = find_run(workspace, "chat")
    assert (run.blueprint, run.can_score, run.has_probabilities) == (None, False, False)

    predictions = load_predictions(workspace, run)
    assert len(predictions) == 120
    assert predictions[["probability", "raw_probability"]].isna().all(axis=None)
    assert predictions.loc[asked.index, "flagged"].tolist() == [*said, pd.NA, pd.NA]
    assert predictions.loc[asked.index[-2:], "status"].tolist() == [
        "abstained: refused",
        "abstained: no answer",
    ]
    assert predictions.loc[asked.index[0], ["answer", "reason"]].tolist() == ["Yes.", "why"]
    assert set(predictions.drop(asked.index)["status"]) == {NOT_SCORED}

    measured, labels = evaluate(workspace, run), asked["label"].astype(int).tolist()
    assert (measured.abstained, measured.not_scored) == (2, len(held_out) - 12)
    assert (measured.metrics.n, measured.metrics.roc_auc, measured.metrics.threshold) == (10, None, None)
    assert measured.metrics.f1 == pytest.approx(f1_score(labels[:10], said)) == run.facts.test.f1
    wrong = [*said, *(1 - label for label in labels[10:])]
    assert measured.strict.f1 == pytest.approx(f1_score(labels, wrong))
    assert measured.strict.accuracy == pytest.approx(accuracy_score(labels, wrong))
    with pytest.raises(UserError, match="no model here"):
        predict_texts(run, ["a new post"])


def test_rows_match_by_id_or_text_and_the_rest_are_reported(workspace, corpus, held_out):
    ids, texts = held_out["post_id"].tolist(), held_out["text"].tolist()
    rows = [
        (ids[0], "", "1"),
        ("", f"  {texts[1].upper()} ", "0"),
        ("their-own-id", texts[2], "1"),
        (ids[3], texts[3][:-3] + "…", "0"),
        ("unknown", "a post from another corpus", "1"),
        (ids[4], texts[5], "1"),
        (ids[6], "", "Yes"),
        (ids[6], "", "No"),
        (ids[7], "", "I cannot answer that."),
        (ids[7], "", "Yes"),
    ]
    columns = dict(zip(("ID", "Post text", "GPT-4o"), zip(*rows, strict=True), strict=True))
    run = import_answers(workspace, corpus, file(**columns))
    assert run.name == "toy-answers"
    assert [problem.row for problem in run.facts.unmatched] == [6]
    assert [problem.row for problem in run.facts.conflicts] == [7, 8, 9]
    got = load_predictions(workspace, run).loc[held_out.index[:8]]
    assert got["flagged"].tolist() == [1, 0, 1, 0, pd.NA, pd.NA, pd.NA, 1]
    assert got["status"].iloc[6] == "abstained: conflicting answers"


def test_the_gold_label_is_never_taken_for_the_answer(workspace, corpus, held_out):
    known = {"id": held_out["post_id"], "label": held_out["label"]}
    opposite = 1 - held_out["label"]
    assert import_answers(workspace, corpus, file(**known, prediction=opposite)).facts.test.accuracy == 0
    with pytest.raises(UserError, match="--answer one of: 'label', 'claude'"):
        import_answers(workspace, corpus, file(**known, claude=opposite))
    assert (
        import_answers(workspace, corpus, file(**known, claude=opposite), answer="Claude").facts.test.accuracy
        == 0
    )


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"id": ["x", "y"], "answer": [1, 0]}, {}, "None of its rows matches"),
        ({"id": ["p1", "p2"], "answer": [0.3, 0.8]}, {}, "None of its answers"),
        ({"id": ["p1", "p2"], "label": [0, 0], "score": [0.3, 0.8]}, {}, "not clear which column"),
        ({"number": [1, 2], "answer": [1, 0]}, {}, "ids or of posts"),
        ({"id": ["p1"], "answer": [1]}, {"id": "key"}, "no column 'key'"),
    ],
)
def test_an_unusable_file_leaves_no_run(workspace, corpus, columns, options, message):
    with pytest.raises(UserError, match=f"^answers.csv: [^:]*{message}"):
        import_answers(workspace, corpus, file(**columns), options=ImportOptions(**options))
    assert not list_runs(workspace)
