import pytest

from msd_core.models.progress import Stage
from msd_core.study.design import design_study
from msd_core.workspace.studies.scheduling import schedule
from tests.tiny import toy_posts

POSTS = toy_posts(1000)[["label"]].assign(
    text="word " * 100, split=["train"] * 70 + ["validation"] * 15 + ["test"] * 15 + [None] * 900
)


def groups(models, seeds=1, recipe="tuned"):
    return schedule([(cell, False) for cell in design_study(POSTS, models, seeds, recipe).cells], POSTS)


def test_only_cells_that_share_an_encoder_stay_together():
    found = groups(["bert", "logreg", "svm", "roberta", "bert-gcn"], seeds=2)
    names = [[each.cell.variant.name for each in group] for group in found]
    assert names == [["bert", "bert-gcn"], ["logreg"], ["svm"], ["roberta"]] * 2
    assert list(map(len, groups(["bert-gcn", "bert-gat"], recipe="paper"))) == [1, 1]


def test_each_post_is_charged_to_the_first_cell_that_reads_it():
    [[linear, gcn, gat]] = groups(["bert", "bert-gcn", "bert-gat"])
    # The first reads the 30 held-out posts, the second the 70 training posts, and none the 900 others.
    least = gat.stages[Stage.SCORING]
    assert gcn.stages[Stage.READING] == pytest.approx((linear.stages[Stage.SCORING] - least) * 70 / 30)
    assert (gat.stages[Stage.READING], Stage.TUNING in gcn.stages) == (0, False)
