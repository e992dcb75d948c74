"""The corrected rate against counting flags, and how often its intervals hold the truth.

`choose` compares estimators on validation alone, `test` resamples the test split, and `coverage` simulates.
"""

from collections.abc import Callable
from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.model_selection import StratifiedGroupKFold

import msd_core
from msd_core.evaluation.calibration import fit_calibration
from msd_core.evaluation.event import event_change
from msd_core.evaluation.prevalence import ErrorRates, aimed_rates, error_rates, group_rates
from msd_core.schema import LABEL, TEST, VALIDATION
from msd_core.workspace.contents.predictions import load_predictions

RATES = (0.1, 0.3, 0.7)

Run = Annotated[str, typer.Argument(help="A run in the workspace.")]
Estimator = Callable[[pd.DataFrame, pd.DataFrame], float]

app = typer.Typer(help=__doc__)


def corrected(known: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    rates = aimed_rates(known[LABEL], known["probability"], known["group"], new["probability"])
    blank = np.full(len(new), np.nan)
    return group_rates(blank, new["probability"], np.arange(len(new)), np.zeros(len(new)), rates).iloc[0]


def adjusted(known: pd.DataFrame, new: pd.DataFrame, score: str) -> float:
    return np.clip(error_rates(known[LABEL], known[score], known["group"]).corrected(new[score]).mean(), 0, 1)


def most_likely(known: pd.DataFrame, new: pd.DataFrame) -> float:
    """The rate that expectation-maximisation on the calibrated probabilities converges to."""
    rate, chance = np.linspace(0, 1, 201)[:, None], new["probability"].to_numpy()
    prior = known[LABEL].mean()
    likelihood = rate * chance / prior + (1 - rate) * (1 - chance) / (1 - prior)
    return float(rate[np.log(likelihood).sum(axis=1).argmax(), 0])


ESTIMATORS: dict[str, Estimator] = {
    "counting flags": lambda known, new: new["flagged"].mean(),
    "mean probability": lambda known, new: new["probability"].mean(),
    "corrected flags": lambda known, new: adjusted(known, new, "flagged"),
    "corrected probabilities": lambda known, new: adjusted(known, new, "probability"),
    "the same, aimed (in use)": lambda known, new: corrected(known, new)["estimate"],
    "maximum likelihood": most_likely,
}


def split_of(run: str, split: str) -> pd.DataFrame:
    workspace = msd_core.open_workspace()
    posts = load_predictions(workspace, msd_core.find_run(workspace, run))
    columns = [LABEL, "probability", "raw_probability", "flagged", "group"]
    return posts.loc[posts["split"] == split, columns].dropna().astype(float)


def resample(posts: pd.DataFrame, rate: float, size: int, random: np.random.Generator) -> pd.DataFrame:
    counts = {1: round(rate * size), 0: size - round(rate * size)}
    drawn = [random.choice(posts.index[posts[LABEL] == label], count) for label, count in counts.items()]
    return posts.loc[np.concatenate(drawn)]


@app.command()
def choose(run: Run, repeats: int = 50) -> None:
    """Calibrate and measure error rates on half of validation, and resample the other half."""
    posts, random, errors = split_of(run, VALIDATION), np.random.default_rng(0), []
    for repeat in range(repeats):
        halves = StratifiedGroupKFold(2, shuffle=True, random_state=repeat)
        for first, second in halves.split(posts, posts[LABEL], posts["group"]):
            calibration = fit_calibration(posts[LABEL].iloc[first], posts["raw_probability"].iloc[first])
            refitted = posts.assign(probability=calibration(posts["raw_probability"]))
            for rate in RATES:
                known, new = refitted.iloc[first], resample(refitted.iloc[second], rate, 700, random)
                errors.append({name: abs(find(known, new) - rate) for name, find in ESTIMATORS.items()})
    print(f"Mean absolute error, validation n = {len(posts)}")
    print(pd.DataFrame(errors).mean().round(4).to_string())


@app.command()
def test(run: Run, resamples: int = 500) -> None:
    """Error rates from validation, and the test split resampled to each true rate."""
    known, posts, random, rows = split_of(run, VALIDATION), split_of(run, TEST), np.random.default_rng(0), []
    for rate, _ in product(RATES, range(resamples)):
        new = resample(posts, rate, len(posts), random)
        found = corrected(known, new)
        errors = {"counting flags": new["flagged"].mean() - rate, "corrected": found["estimate"] - rate}
        held = found["low"] <= rate <= found["high"]
        rows.append({"rate": rate, **{name: abs(error) for name, error in errors.items()}, "covered": held})
    table = pd.DataFrame(rows).groupby("rate").mean()
    print(f"Mean absolute error, test n = {len(posts)}\n{table.round(4).to_string()}")
    flags, estimate = table["counting flags"].mean(), table["corrected"].mean()
    print(f"Overall {estimate:.4f} against {flags:.4f}: a ratio of {estimate / flags:.2f}")


def simulate(chances: Any, bare: bool, random: np.random.Generator) -> tuple[Any, Any]:
    """Labels and scores. Flags find 85% of stress posts and 20% of others. Probabilities' AUC is 0.88."""
    labels = random.random(len(chances)) < chances
    if bare:
        return labels, random.random(len(labels)) < np.where(labels, 0.85, 0.2)
    return labels, expit(1.66 * random.normal(1.66 * (labels - 0.5)))


def estimate(
    chances: Any, groups: Any, held_out: int, bare: bool, random: Any
) -> tuple[pd.DataFrame, ErrorRates]:
    scores = simulate(chances, bare, random)[1]
    rates = aimed_rates(*simulate(np.full(held_out, 0.5), bare, random), np.arange(held_out), scores)
    return group_rates(np.full(len(scores), np.nan), scores, np.arange(len(scores)), groups, rates), rates


@app.command()
def coverage(trials: int = 400) -> None:
    """The share of 95% intervals that hold the truth, where the classifier's error rates are known."""
    random, rows = np.random.default_rng(0), []
    cases = product((True, False), (60, 300), (20, 200, 2000), (0.02, *RATES), range(trials))
    for bare, held_out, size, rate, _ in cases:
        found, rates = estimate(np.full(size, rate), np.zeros(size), held_out, bare, random)
        if not rates.too_weak:
            held = found["low"].item() <= rate <= found["high"].item()
            rows.append({"flags only": bare, "held out": held_out, "posts": size, "rate": rate, "held": held})
    table = pd.DataFrame(rows).pivot_table("held", ["flags only", "held out", "posts"], "rate")
    print(
        f"Rates\n{table.round(3).to_string()}\nLeast {table.min().min():.3f}, mean {table.mean().mean():.3f}"
    )

    rows = []
    # Each is the deviation of the swings that move a whole period, and how much of one outlasts its period.
    swings = {"none": (0, 0), "independent": (0.05, 0), "lasting": (0.05, 0.5)}
    for name, side, step, _ in product(swings, (6, 26), (0, 0.15), range(trials)):
        (deviation, lasting), time = swings[name], np.arange(2 * side)
        noise = lfilter([np.sqrt(1 - lasting**2)], [1, -lasting], random.normal(0, deviation, 2 * side + 20))
        chances = 0.2 + 0.1 * time / side + step * (time >= side) + noise[20:]
        found, rates = estimate(chances.repeat(200), time.repeat(200), 300, False, random)
        change = event_change(found.iloc[:side], found.iloc[side:], rates)
        outcome = {"covered": change.low <= step <= change.high, "rise found": change.low > 0}
        rows.append({"swings": name, "periods a side": side, "step": step, **outcome})
    table = pd.DataFrame(rows).groupby(["swings", "periods a side", "step"], sort=False).mean()
    print(f"Events\n{table.round(3).to_string()}")


if __name__ == "__main__":
    app()
