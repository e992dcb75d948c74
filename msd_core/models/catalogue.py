"""Every model, by name. Reading the catalogue imports neither torch nor scikit-learn."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from msd_core.errors import UserError
from msd_core.models.interface import Blueprint
from msd_core.models.recipe import Recipe, load_recipe


@dataclass(frozen=True)
class Backbone:
    title: str
    source: str
    layers: int
    width: int
    summary: str


@dataclass(frozen=True)
class Head:
    title: str
    summary: str
    graph: bool = False
    seconds: float = 5e-5  # For one token of width 768, in one epoch of its training.


BASELINES = {
    "naive-bayes": "Naive Bayes",
    "logreg": "Logistic regression",
    "svm": "SVM",
    "random-forest": "Random forest",
    "adaboost": "AdaBoost",
    "mlp": "MLP",
}

BACKBONES = {
    "minilm": Backbone(
        "MiniLM",
        "sentence-transformers/all-MiniLM-L6-v2",
        6,
        384,
        "Small and fast: the one to start with on a laptop.",
    ),
    "bert": Backbone(
        "BERT",
        "google-bert/bert-base-uncased",
        12,
        768,
        "The standard encoder, and the one in the paper's BERT-GCN.",
    ),
    "bert-large": Backbone(
        "BERT-large",
        "google-bert/bert-large-uncased",
        24,
        1024,
        "A BERT three times the size. Slow without a GPU.",
    ),
    "roberta": Backbone(
        "RoBERTa",
        "FacebookAI/roberta-base",
        12,
        768,
        "BERT's design, pretrained on more text. Often more accurate.",
    ),
    "roberta-large": Backbone(
        "RoBERTa-large",
        "FacebookAI/roberta-large",
        24,
        1024,
        "A RoBERTa three times the size. Slow without a GPU.",
    ),
    "electra": Backbone(
        "ELECTRA",
        "google/electra-base-discriminator",
        12,
        768,
        "BERT's size, pretrained to spot replaced words.",
    ),
    "deberta": Backbone(
        "DeBERTa",
        "microsoft/deberta-base",
        12,
        768,
        "Treats a word and its position separately. Slower than BERT.",
    ),
    "longformer": Backbone(
        "Longformer", "allenai/longformer-base-4096", 12, 768, "Built for long documents."
    ),
    "bart": Backbone("BART", "facebook/bart-base", 6, 768, "Pretrained to restore damaged text."),
    "gpt2": Backbone(
        "GPT-2", "openai-community/gpt2", 12, 768, "Reads left to right, and was pretrained to write."
    ),
}

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)

LINEAR = "linear"
HEADS = {
    "gcn": Head(
        "GCN",
        "Adds a graph of posts and their words, as in the paper. Gives you the λ slider.",
        graph=True,
        seconds=1.2e-7,
    ),
    "gat": Head(
        "GAT",
        "The same graph, learning which words to attend to. Gives you the λ slider.",
        graph=True,
        seconds=2e-7,
    ),
    "cnn": Head("CNN", "Looks for telling phrases a few words long."),
    "bigru": Head("BiGRU", "Reads the backbone's output in order, both ways."),
}


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    backbone: str | None = None
    head: str | None = None

    @property
    def has_graph(self) -> bool:
        return self.head in HEADS and HEADS[self.head].graph

    @property
    def tags(self) -> list[str]:
        """The names by which a recipe can address this model, from the widest to the narrowest."""
        tags = (self.backbone, "graph" if self.has_graph else None, self.head, self.name)
        return [tag for tag in tags if tag]

    def recipe(self, source: str) -> Recipe:
        return load_recipe(source, self.tags, [tag for model in MODELS.values() for tag in model.tags])


def _on_backbone(name: str, backbone: Backbone) -> list[Model]:
    with_heads = [
        Model(f"{name}-{head}", f"{backbone.title}-{HEADS[head].title}", name, head) for head in HEADS
    ]
    return [Model(name, backbone.title, name, LINEAR), *with_heads]


MODELS = {
    model.name: model
    for model in [
        *(Model(name, title) for name, title in BASELINES.items()),
        Model("bilstm", "BiLSTM", "minilm", "bilstm"),
        *(model for name, backbone in BACKBONES.items() for model in _on_backbone(name, backbone)),
    ]
}


def find_model(name: str) -> Model:
    key = name.strip().lower()
    if key in MODELS:
        return MODELS[key]
    guess = "".join(f" Did you mean {match}?" for match in get_close_matches(key, MODELS, n=1))
    raise UserError(f"There is no model named '{name}'.{guess} `msd models` lists them.")


def backbone_source(model: Model, swapped: str | None) -> str | None:
    """The hub name or folder to load for `model`, given the user's `--backbone`, if any."""
    if model.backbone is None:
        if swapped:
            raise UserError(f"{model.name} is a TF-IDF model and has no backbone. Leave out --backbone.")
        return None
    source = swapped or model.backbone
    if (folder := Path(source).expanduser()).is_dir() and swapped:
        return str(folder.resolve())
    if not _HUB_NAME.fullmatch(source):
        raise UserError(f"The backbone '{source}' is not a hub name, and there is no such folder.")
    return BACKBONES[source].source if source in BACKBONES else source


def is_swapped(blueprint: Blueprint) -> bool:
    """Whether the model, or a cascade's teacher, reads through something other than its own backbone."""
    return any(map(_is_swapped, blueprint.parts().values()))


def _is_swapped(blueprint: Blueprint) -> bool:
    own = MODELS[blueprint.model].backbone
    return (
        own is not None and (blueprint.recipe.encoder.vectors or blueprint.backbone) != BACKBONES[own].source
    )


def text_branch(blueprint: Blueprint) -> Blueprint:
    """A graph model's backbone under its linear head. Any other model is its own text branch."""
    model = MODELS[blueprint.model]
    return blueprint.model_copy(update={"model": model.backbone}) if model.has_graph else blueprint


def blueprint_title(blueprint: Blueprint) -> str:
    """The model in words, naming the backbone if it is not the model's own."""
    titles = [_title(part) for part in blueprint.parts().values()]
    return f"Cascade of {' and '.join(titles)}" if blueprint.teacher else titles[0]


def _title(blueprint: Blueprint) -> str:
    model = MODELS[blueprint.model]
    if not _is_swapped(blueprint):
        return model.title
    source = Path(blueprint.recipe.encoder.vectors or str(blueprint.backbone)).name
    title = HEADS[model.head].title if model.head in HEADS else model.title
    return source if model.head == LINEAR else f"{title} on {source}"
