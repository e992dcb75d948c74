"""Choose what to train, with a plain line on each choice."""

from collections.abc import Mapping

import streamlit as st

from msd_core.models.catalogue import BACKBONES, HEADS, LINEAR, MODELS, Backbone, Head, Model
from msd_core.models.recipe import DEFAULT_RECIPE, RECIPES
from msd_core.store.records import Corpus
from msd_core.workspace.modelling.training import TrainingRequest
from pages.widgets.runs.making import RUN_NAME
from pages.widgets.wording import FIELDS

FAMILIES = {
    "Language model": "Reads words in context. More accurate, and takes minutes or more.",
    "Baseline": "A simple model to measure the others against. Most take seconds.",
}
BASELINE_LINES = {
    "logreg": "Gives each word a weight for or against stress. A good first model.",
    "naive-bayes": "Compares how often each word occurs with and without stress.",
    "svm": "Finds the widest gap between the two classes' words.",
    "random-forest": "Many decision trees vote, each asking which words are there.",
    "adaboost": "Adds small rules one by one, each aimed at the mistakes so far.",
    "mlp": "A small neural network over word counts.",
    "bilstm": "Reads the words in order, both ways. It downloads MiniLM for its word vectors.",
}
_LINEAR = Head("Linear", "Decides straight from the backbone's summary of the post.")
_MEANINGS = {
    "Backbone": "The pretrained language model that reads each post.",
    "Head": "What turns the backbone's reading into a decision.",
    "Recipe": "The settings for training, such as how long and how fast it learns.",
}


def choose_training(corpus: Corpus) -> TrainingRequest:
    family = st.radio(
        "Kind of model",
        FAMILIES,
        captions=list(FAMILIES.values()),
        horizontal=True,
        key="train_family",
        persist_state="session",
    )
    first, second, third = st.columns(3)
    if family == "Baseline":
        with first:
            model = MODELS[
                _choose("Model", BASELINE_LINES, {name: MODELS[name].title for name in BASELINE_LINES})
            ]
    else:
        with first:
            backbone = _choose_part("Backbone", BACKBONES)
        with second:
            head = _choose_part("Head", {**HEADS, LINEAR: _LINEAR})
        model = MODELS[backbone if head == LINEAR else f"{backbone}-{head}"]
    with second if family == "Baseline" else third:
        recipe = _choose_recipe(model)

    with st.expander("Advanced"):
        first, second, third = st.columns(3)
        name = first.text_input("Run name", placeholder="Automatic", key=RUN_NAME)
        seed = second.number_input(
            "Seed", 0, 2**32 - 1, help="The same seed repeats a run.", key="train_seed"
        )
        source = third.text_input(
            FIELDS["backbone"],
            placeholder="The one chosen above",
            help="A Hugging Face model name, or a folder on the machine that runs this dashboard.",
            disabled=model.backbone is None,
            key="train_source",
        )
    swapped = source.strip() if model.backbone else ""
    return TrainingRequest(model.name, corpus.name, name.strip() or None, swapped or None, recipe, seed)


def _choose_part(label: str, parts: Mapping[str, Backbone | Head]) -> str:
    lines = {name: part.summary for name, part in parts.items()}
    return _choose(label, lines, {name: part.title for name, part in parts.items()})


def _choose_recipe(model: Model) -> str:
    lines = {name: f"{line}." for name, line in RECIPES.items()}
    if model.name in BASELINE_LINES:
        lines = {DEFAULT_RECIPE: "Gives both classes the same weight.", "paper": "The paper's own settings."}
    return _choose("Recipe", lines, {name: name.capitalize() for name in RECIPES})


def _choose(label: str, lines: dict[str, str], titles: dict[str, str]) -> str:
    choice = st.selectbox(
        label,
        lines,
        format_func=titles.__getitem__,
        help=_MEANINGS.get(label),
        key=f"train_{label}",
        persist_state="session",
    )
    st.caption(lines[choice])
    return choice
