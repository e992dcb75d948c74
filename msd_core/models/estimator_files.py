"""Save and load scikit-learn estimators with skops, so that nothing is unpickled."""

import sys
from pathlib import Path
from typing import Any

# As it loads, skops imports every package of scikit-learn, and this one would bring in torch: seconds that a
# TF-IDF model has no use for. A None entry makes that one import fail, which scikit-learn passes over.
_TORCH_SUPPORT = "sklearn.externals.array_api_compat.torch"
sys.modules.setdefault(_TORCH_SUPPORT, None)  # type: ignore[arg-type]
import skops.io  # noqa: E402

if sys.modules[_TORCH_SUPPORT] is None:
    del sys.modules[_TORCH_SUPPORT]

# What the baselines hold beyond the types that skops trusts by itself.
_TRUSTED = [
    "scipy.sparse._csr.csr_matrix",
    "sklearn.tree._tree.Tree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
]


def save_estimators(estimators: list[Any], path: Path) -> None:
    skops.io.dump(estimators, path)


def load_estimators(path: Path) -> list[Any]:
    return skops.io.load(path, trusted=_TRUSTED)
