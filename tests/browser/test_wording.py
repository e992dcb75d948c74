"""The pages' words for the core's codes and numbers."""

from msd_core.models.catalogue import BACKBONES, HEADS, MODELS
from pages.widgets.training.form import BASELINE_LINES
from pages.widgets.wording import duration, percent, without_flags


def test_the_train_page_offers_every_model():
    paired = {
        f"{backbone}-{head}".removesuffix("-linear") for backbone in BACKBONES for head in (*HEADS, "linear")
    }
    assert {*BASELINE_LINES, *paired} == set(MODELS)


def test_a_chance_is_never_rounded_to_a_certainty():
    assert [percent(share) for share in (0, 0.001, 0.456, 0.999, 1)] == ["0%", "<1%", "46%", ">99%", "100%"]


def test_durations():
    assert [duration(seconds) for seconds in (0.2, 43, 58, 600, 9000)] == [
        "5 s",
        "45 s",
        "1 min",
        "10 min",
        "2.5 h",
    ]


def test_flags_become_the_names_of_fields():
    message = 'Check --text, or use --label "". Keep --other.'
    assert without_flags(message) == "Check “Text column”, or use “Label column” set to none. Keep --other."
