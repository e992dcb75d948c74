import os
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

from msd_core.evaluation.bands import Band, with_bands
from msd_core.locations import APP_FOLDER
from msd_core.store.workspace import open_workspace
from msd_core.workspace.browsing.listing import (
    Filters,
    Label,
    Order,
    Outcome,
    band_counts,
    factor_choices,
    select_posts,
)
from msd_core.workspace.browsing.trusting import rates_of
from msd_core.workspace.modelling.training import TrainingRequest, train

POSTS = pd.DataFrame(
    [
        ("a", "I don’t feel safe (at all)", 1, 1, 0.9, "test", "x", 1, False),
        ("b", "ÉCOLE\nis fine", 0, 1, 0.55, "test", "y", 0, False),
        ("c", "a.b", 1, 0, 0.3, "validation", None, None, False),
        ("d", "axb and c\\d", 0, 0, 0.1, "test", "x", 0, False),
        ("e", "unlabelled", None, 1, 0.8, "unassigned", "x", None, False),
        ("f", "learnt", 1, 1, 0.99, "train", "y", 1, True),
    ],
    columns=[
        "post_id",
        "text",
        "label",
        "flagged",
        "probability",
        "split",
        "community",
        "coping",
        "trained_on",
    ],
).astype({"label": "Int8", "flagged": "Int8", "coping": "Int8"})


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({}, "abcde"),
        ({"trained_on": True}, "abcdef"),
        ({"search": "a.b"}, "c"),
        ({"search": "(AT"}, "a"),
        ({"search": "c\\d"}, "d"),
        ({"search": "don't"}, "a"),
        ({"search": " école is "}, "b"),
        ({"search": "[*"}, ""),
        ({"flagged": False}, "cd"),
        ({"label": Label.NO_STRESS}, "bd"),
        ({"label": Label.UNLABELLED}, "e"),
        ({"outcome": Outcome.RIGHT}, "ad"),
        ({"outcome": Outcome.WRONG}, "bc"),
        ({"outcome": Outcome.MISSED}, "c"),
        ({"outcome": Outcome.FALSE_ALARM}, "b"),
        ({"split": "test", "community": "x"}, "ad"),
        ({"factor": "coping"}, "a"),
        ({"order": Order.MOST_LIKELY}, "aebcd"),
        ({"order": Order.LEAST_LIKELY}, "dcbea"),
        ({"order": Order.LEAST_SURE, "flagged": True}, "bea"),
        ({"order": Order.LONGEST}, "abdec"),
        ({"order": Order.SHORTEST}, "cedba"),
    ],
)
def test_filters_and_orders(filters, ids):
    assert "".join(select_posts(POSTS, Filters(**filters)).posts["post_id"]) == ids


def test_a_whole_id_finds_its_post():
    posts = POSTS.assign(post_id="id-" + POSTS["post_id"])
    assert select_posts(posts, Filters("id-c")).posts["text"].tolist() == ["a.b"]


def test_matches_that_the_run_trained_on_are_counted_as_hidden():
    selection = select_posts(POSTS, Filters("learnt"))
    assert (len(selection.posts), selection.hidden) == (0, 1)


def test_posts_with_no_run_are_all_listed():
    posts = POSTS.drop(columns=["flagged", "probability", "trained_on"])
    assert "".join(select_posts(posts, Filters(label=Label.STRESS)).posts["post_id"]) == "acf"


def test_rates_leave_out_what_the_run_trained_on():
    rates = rates_of(POSTS)
    assert (rates.posts, rates.flagged, rates.left_out) == (5, 3, 1)
    assert rates.metrics.confusion.model_dump() == {"tn": 1, "fp": 1, "fn": 1, "tp": 1}


def test_only_labelled_factors_are_offered_by_label():
    assert factor_choices(POSTS.assign(**{"flagged:dysphoria": 0})) == {"coping": "Coping"}


def test_both_days_count_and_an_undated_post_does_not():
    times = ["2024-03-01 00:00", "2024-03-02 23:59", "2024-03-03 00:00", "2024-02-29 23:59", None, None]
    posts = POSTS.assign(date=pd.to_datetime(times, utc=True))
    filters = Filters(since=date(2024, 3, 1), until=date(2024, 3, 2))
    assert "".join(select_posts(posts, filters).posts["post_id"]) == "ab"


def test_bare_labels_sort_by_their_flag_with_abstentions_last():
    posts = POSTS.assign(probability=float("nan"), status="ok")
    posts.loc[0, ["flagged", "status"]] = pd.NA, "abstained: refused"
    posts = with_bands(posts)
    assert "".join(select_posts(posts, Filters(order=Order.MOST_LIKELY)).posts["post_id"]) == "becda"
    assert "".join(select_posts(posts, Filters(order=Order.LEAST_LIKELY)).posts["post_id"]) == "cdbea"
    assert "".join(select_posts(posts, Filters(flagged=False)).posts["post_id"]) == "cd"
    assert band_counts(posts) == {Band.LIKELY: 3, Band.UNLIKELY: 2, Band.NO_ANSWER: 1}


def test_the_first_paint_loads_no_model_library(tmp_path):
    workspace = open_workspace(tmp_path)
    train(workspace, TrainingRequest("naive-bayes", "demo"))
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
from msd_core.store.workspace import open_workspace
from pages.widgets import visitor
visitor.current_workspace = open_workspace
page = AppTest.from_file({str(APP_FOLDER / "pages" / "browse.py")!r}, default_timeout=120).run()
print(len(page.exception), len(page.get("bidi_component")), {{"torch", "sklearn"}} & set(sys.modules))
"""
    env = os.environ | {"MSD_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], env=env, cwd=APP_FOLDER, capture_output=True, text=True
    )
    assert done.stdout.strip() == "0 1 set()", done.stderr
