"""A run's calibration: methods cross-validated on validation, then the one in use on the test split."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold

import msd_core
from msd_core.evaluation.calibration import fit_calibration
from msd_core.evaluation.reliability import Reliability, reliability
from msd_core.schema import LABEL, TEST, VALIDATION
from msd_core.workspace.contents.predictions import load_predictions

FOLDS, REPEATS, SIMULATIONS = 5, 10, 500

Method = Callable[[Any, Any], Callable[[Any], Any]]


def beta_calibration(labels: Any, raw: Any) -> Callable[[Any], Any]:
    def features(scores: Any) -> Any:
        return np.log(np.column_stack([scores, 1 - scores]).clip(1e-7))

    model = LogisticRegression(C=1e4).fit(features(raw), labels)
    return lambda scores: model.predict_proba(features(scores))[:, 1]


METHODS: dict[str, Method] = {
    "Platt (in use)": fit_calibration,
    "none": lambda labels, raw: np.asarray,
    "beta": beta_calibration,
    "isotonic": lambda labels, raw: IsotonicRegression(out_of_bounds="clip").fit(raw, labels).predict,
}


def measured(labels: Any, probabilities: Any) -> Reliability:
    found = reliability(labels, probabilities, np.arange(len(labels)))
    if found is None:
        raise typer.BadParameter("The run gives no probabilities for this split.")
    return found


def cross_validate(posts: pd.DataFrame) -> None:
    labels, raw = posts[LABEL].to_numpy(int), posts["raw_probability"].to_numpy()
    chances = {name: np.empty((REPEATS, len(posts))) for name in METHODS}
    for repeat in range(REPEATS):
        folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=repeat)
        for fitted, held in folds.split(raw, labels, posts["group"]):
            for name, method in METHODS.items():
                chances[name][repeat, held] = method(labels[fitted], raw[fitted])(raw[held])
    print(f"Validation, n = {len(posts)}, {REPEATS} × {FOLDS}-fold cross-validation")
    losses = {name: ((found - labels) ** 2).mean(axis=0) for name, found in chances.items()}
    for name, found in chances.items():
        error = np.mean([measured(labels, repeat).calibration_error for repeat in found])
        gap = losses[name] - next(iter(losses.values()))
        print(
            f"  {name:15} calibration error {error:.4f}  Brier {losses[name].mean():.4f} "
            f"({gap.mean():+.4f} ± {gap.std(ddof=1) / len(gap) ** 0.5:.4f} against Platt)"
        )


def report_test(posts: pd.DataFrame) -> None:
    print(f"Test, n = {len(posts)}")
    for name, column in {"calibrated": "probability", "raw": "raw_probability"}.items():
        found = measured(posts[LABEL], posts[column])
        print(f"  {name:15} calibration error {found.calibration_error:.4f}  Brier {found.brier:.4f}")
    # The error is a sum of distances, so sampling noise alone keeps it above 0.
    chances = posts["probability"].to_numpy()
    draws = np.random.default_rng(0).random((SIMULATIONS, len(chances))) < chances
    middle, high = np.percentile([measured(draw, chances).calibration_error for draw in draws], [50, 95])
    print(f"  Perfect calibration would show {middle:.4f} (median), and under {high:.4f} 19 times in 20")


def main(
    run: Annotated[str, typer.Argument(help="A run in the workspace.")],
    test: Annotated[bool, typer.Option(help="Leave the test split out while choosing a method.")] = True,
) -> None:
    workspace = msd_core.open_workspace()
    posts = load_predictions(workspace, msd_core.find_run(workspace, run))
    posts = posts[posts[LABEL].notna() & posts["probability"].notna()]
    cross_validate(posts[posts["split"] == VALIDATION])
    if test:
        report_test(posts[posts["split"] == TEST])


if __name__ == "__main__":
    typer.run(main)
