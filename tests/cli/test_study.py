import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import msd_core
from msd_core.models.neural.text_branch import TextBranch
from msd_core.workspace.studies.ablation import retrained_lambdas
from msd_core.workspace.studies.running import StudyRequest, plan_study, run_study
from tests.tiny import tiny_backbone


def test_a_study_writes_its_files_and_agrees_with_a_run_trained_alone(msd, toy):
    tally = msd("study", "--corpus", "toy", "--models", "logreg, random-forest", "--seeds", 3, "--out", "out")
    assert (tally["cells"], tally["reused"]) == (6, 0)
    assert {path.name for path in Path("out").iterdir()} == {
        "results.csv",
        "tables.md",
        "tables.tex",
        "report.html",
    }

    rows = pd.read_csv("out/results.csv").set_index(["model", "seed"])
    alone = msd("train", "random-forest", "--corpus", "toy", "--seed", 2)["test"]
    for metric in (
        "n",
        "precision",
        "recall",
        "f1",
        "weighted_f1",
        "macro_f1",
        "accuracy",
        "roc_auc",
        "threshold",
    ):
        assert rows.loc[("random-forest", 2), metric] == pytest.approx(alone[metric])
    areas = rows.loc["random-forest", "roc_auc"].to_numpy()
    assert f"{np.mean(areas):.4f} ± {np.std(areas, ddof=1):.4f}" in Path("out/tables.md").read_text("utf-8")

    report = Path("out/report.html").read_text("utf-8")
    assert (
        next(each["fingerprint"] for each in msd("corpora")["corpora"] if each["corpus"] == "toy") in report
    )
    assert not any(text in report for text in pd.read_csv("toy.csv")["text"])


def test_a_stopped_study_resumes_and_a_larger_one_reuses_its_cells(msd, toy):
    def stop_at_seed_2(update):
        if "seed 2" in update.stage:
            raise KeyboardInterrupt

    workspace = msd_core.open_workspace()
    with pytest.raises(KeyboardInterrupt):
        run_study(workspace, plan_study(workspace, StudyRequest("toy", ["logreg"])), listener=stop_at_seed_2)
    arguments = ("study", "--corpus", "toy", "--out", "out", "--models")
    tallies = [msd(*arguments, models) for models in ("logreg", "svm,logreg")]
    assert [(tally["cells"], tally["reused"]) for tally in tallies] == [(5, 2), (10, 5)]
    Path("other.toml").write_text("[tfidf]\nngrams = 3\n")
    assert msd(*arguments, "logreg", "--recipe", "other.toml")["reused"] == 0


def test_heads_and_ablations_share_each_seeds_encoder(msd, toy, tiny, monkeypatch):
    tuned, fine_tune = [], TextBranch.fine_tune
    monkeypatch.setattr(TextBranch, "fine_tune", lambda *given: (tuned.append(1), fine_tune(*given)))
    tally = msd(
        *("study", "--corpus", "toy", "--models", "bert-gcn,bert-cnn,bert-gat+links", "--backbone", tiny),
        *("--seeds", 2, "--lambdas", "0,0.5,1", "--keep-runs", "--out", "out"),
    )
    assert (tally["cells"], len(tuned)) == (2 * (5 + 3 + 1), 2)
    assert set(pd.read_csv("out/results.csv")["model"]) == {
        "bert",
        "bert-gcn",
        "bert-cnn",
        "bert-gat+links",
        "bert-gat+transductive",
    }
    tables = Path("out/tables.md").read_text("utf-8")
    assert all(
        title in tables for title in ("own backbone", "retrained at each λ", "CNN alone", "each factor")
    )

    workspace, ablations = msd_core.open_workspace(), pd.read_csv("out/ablations.csv")
    points = retrained_lambdas(workspace, msd_core.find_run(workspace, "toy-gcn-on-tiny-bert"), "test")
    assert [point[0] for point in points] == [0, 0.5, 1]
    assert len(ablations) == 2 * 4
    assert retrained_lambdas(workspace, msd_core.find_run(workspace, "toy-gat-on-tiny-bert"), "test") == []


def test_a_model_that_cannot_be_trained_does_not_stop_the_others(command, toy):
    outcome = command(
        *(
            "study",
            "--corpus",
            "toy",
            "--models",
            "bert,logreg",
            "--backbone",
            "home",
            "--out",
            "out",
            "--json",
        )
    )
    assert (outcome.status, list(json.loads(outcome.out)["failed"])) == (1, ["bert"])
    assert set(pd.read_csv("out/results.csv")["model"]) == {"logreg"}
    assert "Only 5 of the study's 10 cells" in Path("out/tables.md").read_text("utf-8")


def test_an_unexpected_error_does_not_stop_the_others_either(command, toy, tiny, monkeypatch):
    monkeypatch.setattr(TextBranch, "fine_tune", lambda *_: float("the words of a post"))
    outcome = command(*f"study --corpus toy --models bert,logreg --backbone {tiny} --out out --json".split())
    assert json.loads(outcome.out)["failed"] == {"bert": "It stopped on an unexpected ValueError."}
    assert "Missing or incomplete: bert." in Path("out/tables.md").read_text("utf-8")


def test_a_cell_is_not_reused_once_its_local_backbone_has_changed(msd, toy, tmp_path):
    folder = tiny_backbone(tmp_path)
    arguments = f"study --corpus toy --models bert --recipe quick --seeds 1 --out out --backbone {folder}"
    assert [msd(*arguments.split())["reused"] for _ in range(2)] == [0, 1]
    tiny_backbone(tmp_path)
    assert msd(*arguments.split())["reused"] == 0


def test_asking_for_runs_later_trains_just_the_first_seed_again(msd, toy):
    arguments = ("study", "--corpus", "toy", "--models", "logreg", "--out", "out")
    assert [msd(*arguments, *more)["reused"] for more in ([], ["--keep-runs"], ["--keep-runs"])] == [0, 4, 5]
    assert [run["run"] for run in msd("runs", "list")["runs"]] == ["toy-logreg"]
