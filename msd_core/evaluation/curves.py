"""How the metrics move with λ."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from msd_core.evaluation.decision import Floats, flag, mix
from msd_core.evaluation.metrics import count_cells, rates

# The slider's stops.
LAMBDAS = np.arange(101) / 100


def f1_against_lambda(labels: ArrayLike, p_text: Floats, p_graph: Floats, threshold: float) -> pd.Series:
    """The stress-class F1 at each of `LAMBDAS`; NaN where it is undefined."""
    truth = np.asarray(labels, dtype=int)
    counts = [count_cells(truth, flag(mix(p_text, p_graph, lambda_), threshold)) for lambda_ in LAMBDAS]
    return pd.Series(rates(np.array(counts))["f1"], index=LAMBDAS)
