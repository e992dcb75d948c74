"""Check model files from elsewhere before any library opens them.

None of the formats can hold code. But a configuration can name code, a hub repository or a path for a
library to load, and a tree's nodes are followed without bounds checks.
"""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msd_core.errors import UserError
from msd_core.models.catalogue import BASELINES
from msd_core.models.interface import Blueprint, Classifier
from msd_core.models.vocabularies import ESTIMATORS, LINES

NEURAL_FILES = (
    "heads.safetensors",
    *(f"encoder/{name}" for name in ("config.json", "model.safetensors", "tokenizer.json")),
    "encoder/tokenizer_config.json",
)

# Others, such as those that wrap a second model, fetch from the hub as they are built.
_ARCHITECTURES = {
    *("albert", "bart", "bert", "camembert", "deberta", "deberta-v2", "distilbert", "electra", "gpt2"),
    *("longformer", "modernbert", "mpnet", "msd-word-vectors", "roberta", "xlm-roberta"),
}
_TOKENIZERS = re.compile(
    r"TokenizersBackend|(PreTrained|Albert|Bart|Bert|Camembert|Deberta|DebertaV2|DistilBert|Electra|GPT2|"
    r"Longformer|MPNet|Roberta|XLMRoberta)Tokenizer(Fast)?"
)
_POINTS_ELSEWHERE = re.compile(
    r"(?i)auto_map|custom_|remote|implementation|kernel(?!_size)|quantiz|backbone|adapter|processor|"
    r"(?:^|_)(?:files?|path|dir|folder|repo|url|weights|config|inputs|vocab|merges)$"
)
_WORD = re.compile(r"[\w| +-]*")
_MOST_LAYERS, _MOST_UNITS = 96, 2**20

# By skops's loader. It would otherwise build any estimator, and many functions, that the file named.
_SKOPS_TYPES = {
    "DictNode": {"builtins.dict"},
    "ListNode": {"builtins.list"},
    "TupleNode": {"builtins.tuple"},
    "JsonNode": {"builtins.str"},
    "TypeNode": {"builtins.str", "builtins.int"},
    "NdArrayNode": {"numpy.ndarray", "numpy.float64", "numpy.int64", "numpy.int32"},
    "RandomStateNode": {"numpy.random.mtrand.RandomState"},
    "TreeNode": {"sklearn.tree._tree.Tree"},
    "ObjectNode": {
        "sklearn.ensemble._forest.RandomForestClassifier",
        "sklearn.ensemble._weight_boosting.AdaBoostClassifier",
        "sklearn.linear_model._logistic.LogisticRegression",
        "sklearn.naive_bayes.MultinomialNB",
        "sklearn.neural_network._multilayer_perceptron.MLPClassifier",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
        "sklearn.preprocessing._label.LabelBinarizer",
        "sklearn.tree._classes.DecisionTreeClassifier",
    },
}


class UnsafeModelError(UserError):
    def __init__(self, what: str) -> None:
        super().__init__(f"A run bundle cannot hold this model, because {what}.")


def model_files(blueprint: Blueprint, folder: Path) -> tuple[str, ...]:
    """Those that travel as they are. A vocabulary travels as JSON."""
    if blueprint.model in BASELINES:
        return (LINES if (folder / LINES).exists() else ESTIMATORS,)
    return tuple(folder + name for folder in blueprint.parts() for name in NEURAL_FILES)


def vet_files(blueprint: Blueprint, folder: Path) -> None:
    if ESTIMATORS in model_files(blueprint, folder):
        with zipfile.ZipFile(folder / ESTIMATORS) as archive:
            for node in _objects(json.loads(archive.read("schema.json"))):
                name = f"{node.get('__module__')}.{node.get('__class__')}"
                if "__loader__" in node and name not in _SKOPS_TYPES.get(node["__loader__"], ()):
                    raise UnsafeModelError("its estimator holds a type that none of the baselines has")
    elif blueprint.model not in BASELINES:
        for name, part in blueprint.parts().items():
            _vet_encoder(part, folder / name)


def _vet_encoder(blueprint: Blueprint, folder: Path) -> None:
    config, tokenizer = (
        json.loads((folder / "encoder" / name).read_bytes())
        for name in ("config.json", "tokenizer_config.json")
    )
    if config.get("model_type") not in _ARCHITECTURES:
        raise UnsafeModelError(f"its architecture is not one of: {', '.join(sorted(_ARCHITECTURES))}")
    if not _TOKENIZERS.fullmatch(str(tokenizer.get("tokenizer_class"))):
        raise UnsafeModelError("its tokenizer is not of a kind that those architectures use")
    for settings in _objects([config, tokenizer]):
        for key, value in settings.items():
            is_token = key.endswith(("_token", "_tokens")) or key == "content"
            is_plain = is_token or not isinstance(value, str) or _WORD.fullmatch(value.replace(".", ""))
            is_switch = isinstance(value, bool) and "remote" not in key
            if value and not is_switch and (_POINTS_ELSEWHERE.search(key) or not is_plain):
                raise UnsafeModelError("its configuration names code, a path or a hub repository to load")
    _check_sizes(config, blueprint)


def vet_loaded(classifier: Classifier, terms: int) -> None:
    """To be called before the first prediction."""
    for estimator in getattr(classifier, "estimators", ()):
        if getattr(estimator, "n_jobs", None) is not None:
            estimator.n_jobs = None
        for member in (estimator, *getattr(estimator, "estimators_", ())):
            if hasattr(member, "estimators_") and member is not estimator:
                raise UnsafeModelError("it nests one ensemble in another")
            if hasattr(member, "tree_") and not _is_sound(member.tree_, terms):
                raise UnsafeModelError("one of its trees points outside itself")


def _check_sizes(config: dict[str, Any], blueprint: Blueprint) -> None:
    layers = [config.get(f"{side}_layers", 0) for side in ("num_hidden", "encoder", "decoder")]
    layers += [config.get("n_layer", 0), config.get("num_hidden_groups", 0), blueprint.recipe.head.layers]
    units = [value for value in config.values() if isinstance(value, int)]
    if (
        max(layers) > _MOST_LAYERS
        or max(units, default=0) > _MOST_UNITS
        or blueprint.recipe.head.hidden > 4096
    ):
        raise UnsafeModelError("it is far larger than any that this program trains")


def _is_sound(tree: Any, terms: int) -> bool:
    if not 0 < tree.node_count <= tree.capacity:
        return False
    nodes, inner = np.arange(tree.node_count), tree.children_left != -1
    children = np.stack([tree.children_left, tree.children_right])[:, inner]
    # A child comes after its parent, so no path can loop.
    forward = ((children > nodes[inner]) & (children < tree.node_count)).all()
    return bool(forward and ((tree.feature[inner] >= 0) & (tree.feature[inner] < terms)).all())


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object within `value`."""
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(part)
