import numpy as np
import pandas as pd
import pytest

from msd_core.evaluation.predictions import Rule
from msd_core.figures.report import html_report
from msd_core.study.design import PAPER_MODELS, design_study
from msd_core.study.methods import methods_paragraph
from msd_core.study.results import Outcome, Results
from msd_core.study.significance import Difference, compare_with_backbones, paired_p_value
from msd_core.study.tables import study_tables
from msd_core.study.typesetting import as_latex, as_markdown

POSTS = pd.DataFrame(
    {
        "label": np.arange(600) % 2,
        "split": np.repeat(["train", "validation", "test"], 200),
        "group": np.arange(600),
        "thread": None,
        "author": None,
    }
)


def results_with(errors, name="mine"):
    """Each model gets its first `errors[model][seed]` test posts wrong."""
    design = design_study(POSTS, list(errors), seeds=len(next(iter(errors.values()))))
    outcomes = []
    for cell in design.cells:
        wrong = np.isin(POSTS.index, 400 + np.arange(errors[cell.variant.name][cell.seed]))
        answers = (POSTS["label"] ^ wrong).astype(float)
        scores = pd.DataFrame({"p_text": answers})
        outcomes.append(Outcome(cell, scores, Rule(threshold=0.5), wrong.sum() == 100, 1.0, {"torch": "2"}))
    return Results(design, name, "abc", False, POSTS, outcomes)


def test_the_t_test_gives_students_published_value():
    # The sleep data of "The probable error of a mean" (1908): t = 4.06 on 9 degrees of freedom.
    first = pd.Series([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
    second = pd.Series([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
    assert paired_p_value(first, second, 1) == pytest.approx(0.002833, abs=1e-6)
    assert paired_p_value(first, second, 4) == pytest.approx(4 * 0.002833, abs=4e-6)
    assert paired_p_value(first, second, 1000) == 1
    assert paired_p_value(first, first + 1, 1) is None
    assert paired_p_value(first[:1], second[:1], 1) is None


@pytest.mark.parametrize(
    ("mean", "p_value", "mark"),
    [(1, 0.04, "†"), (1, 0.009, "‡"), (1, 9e-4, "⋆"), (1, 0.05, ""), (-1, 1e-9, "")],
)
def test_only_a_significant_improvement_is_marked(mean, p_value, mark):
    assert Difference(5, mean, p_value, None).mark == mark


def test_each_head_is_compared_with_its_own_backbone_over_seeds_and_over_posts():
    errors = {"logreg": [0] * 3, "bert": [40, 44, 42], "bert-cnn": [20, 22, 22], "bert-bigru": [40, 44, 42]}
    compared = compare_with_backbones(results_with(errors | {"roberta-cnn": [0] * 3}))
    assert list(compared) == ["bert-cnn", "bert-bigru"]

    # Half of the errors fall on each class, so F1 is the accuracy.
    gain = compared["bert-cnn"]["f1"]
    accuracy = {name: 1 - pd.Series(wrong) / 200 for name, wrong in errors.items()}
    assert gain.mean == pytest.approx((accuracy["bert-cnn"] - accuracy["bert"]).mean())
    assert gain.p_value == pytest.approx(2 * paired_p_value(accuracy["bert-cnn"], accuracy["bert"], 1))
    margin = 1.96 * np.sqrt(gain.mean * (1 - gain.mean) / 200)
    assert gain.interval == pytest.approx((gain.mean - margin, gain.mean + margin), abs=0.01)
    assert compared["bert-bigru"]["f1"] == Difference(3, 0, None, (0, 0))


def test_a_graph_with_links_is_set_against_the_same_graph_without():
    design = design_study(
        POSTS.assign(thread="t"), ["bert", "bert-gcn", "bert-gcn+links", "bert-gat+links"], 1
    )
    assert {variant.name: variant.against for variant in design.variants} == {
        "bert": None,
        "bert-gcn": "bert",
        "bert-gcn+transductive": "bert-gcn",
        "bert-gcn+links": "bert-gcn+transductive",
        "bert-gat+transductive": "bert",
        "bert-gat+links": "bert-gat+transductive",
    }
    assert [variant.blueprint.recipe.graph.transductive for variant in design.variants] == [False] * 2 + [
        True
    ] * 4
    as_paper = design_study(POSTS.assign(thread="t"), ["bert-gcn", "bert-gcn+links"], 1, "paper")
    assert [variant.against for variant in as_paper.variants] == [None, "bert-gcn"]


def test_a_collapse_is_called_out_in_the_tables():
    names = study_tables(results_with({"gpt2": [100, 2]}))[0].cells["Model"]
    assert names[0] == "GPT-2 (collapsed to one class in 1 of 2 seeds)"


def test_a_name_stays_text_in_every_format():
    name = r"![x](http://outside.invalid) <script>alert(1)</script> 5% \input{x}"
    results = results_with({"bert": [40, 44, 42], "bert-cnn": [20, 22, 22]}, name)
    tables, methods = study_tables(results), methods_paragraph(results)
    tables[0].cells.loc[0, "Model"] = name
    assert r"!\[x\](http://outside.invalid) \<script\>" in as_markdown(tables, methods)
    assert r"5\% \textbackslash{}input\{x\}" in as_latex(tables)
    assert as_latex(tables).isascii()
    report = html_report(results, tables, methods)
    assert "<script>alert" not in report
    assert '"showSendToCloud": false' in report


def test_paper_names_its_models_and_implies_its_recipe_and_ablations():
    design = design_study(POSTS, ["paper"], seeds=5)
    models = design.with_role("model")
    assert (design.recipe, tuple(variant.name for variant in models)) == ("paper", PAPER_MODELS)
    assert all(
        variant.against for variant in models if variant.name.endswith(("-cnn", "-bigru", "-gcn", "-gat"))
    )
    retrained = [part.blueprint.recipe for part in design.with_role("lambda") if part.against == "bert-gcn"]
    assert [recipe.graph.train_lambda for recipe in retrained] == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert all(
        recipe.graph.joint and recipe.decision.lambda_ == recipe.graph.train_lambda for recipe in retrained
    )
    assert [[part.name for part in parts] for parts in design.cnn_ablations()] == [
        ["bert", "bert-cnn alone", "bert-cnn"]
    ]
