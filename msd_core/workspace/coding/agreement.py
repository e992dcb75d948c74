"""How far a round's coders agree, judged on the codes that each made before seeing another's."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from msd_core.coding.agreement import Coefficient, Coefficients, alpha, kappa
from msd_core.coding.codebook import NO_STRESS, STRESS, Codebook, Task
from msd_core.coding.codes import Outcome, Status
from msd_core.store.codes import before_reveals
from msd_core.store.records import Corpus
from msd_core.store.rounds import Round
from msd_core.store.workspace import Workspace
from msd_core.workspace.coding.codebooks import person_names
from msd_core.workspace.coding.review import review
from msd_core.workspace.contents.corpora import load_posts

ALL_CATEGORIES, EVERYONE = "All categories", "All coders"
ALPHA, KAPPA = "Krippendorff's alpha", "Cohen's kappa"

# A row, a coder's id and name, the categories that they chose, and those that they were offered.
_Reading = tuple[int, tuple[int, str], frozenset[str], frozenset[str]]


@dataclass(frozen=True)
class Agreement:
    overall: Coefficient
    stress: Coefficient | None  # Of the label alone, in a labelling round.
    # `statistic`, `coders`, `category`, `value`, `low`, `high`, `posts`, and `uses`: how often it was chosen.
    table: pd.DataFrame
    outcomes: Counter[Outcome]
    dependent: int  # Codes made or changed after their coder had seen another's.
    withheld: int


def round_agreement(workspace: Workspace, round_: Round) -> Agreement:
    seen, names = review(workspace, round_), person_names(workspace)
    earlier, editions = before_reveals(workspace, round_), seen.editions
    firsts, dependent = [], 0
    for row, item in seen.items.items():
        for coder, saved in item.codes.items():
            first = earlier.get((row, coder), saved.code)
            counts = first is not None and first.status == Status.CODED
            if first and counts and len(item.codes) > 1:
                firsts.append((row, (coder, names[coder]), editions.chosen(first), editions.asked(first)))
            if first is not saved.code and saved.code.status == Status.CODED:
                dependent += not (first and counts and editions.chosen(first) == editions.chosen(saved.code))
    overall, stress, table = _measure(seen.round.corpus, editions.book, tuple(firsts))
    outcomes = Counter(item.settlement.outcome for item in seen.items.values())
    return Agreement(overall, stress, table.copy(), outcomes, dependent, seen.withheld)


@lru_cache(maxsize=8)
def _measure(
    corpus: Corpus, book: Codebook, firsts: tuple[_Reading, ...]
) -> tuple[Coefficient, Coefficient | None, pd.DataFrame]:
    used = frozenset[str]().union(*(chosen for _, _, chosen, _ in firsts))
    # "No stress" only mirrors "stress", and would count the label twice.
    keys = [c.key for c in book.categories if (c.active or c.key in used) and c.key != NO_STRESS]
    rows = {row: place for place, row in enumerate(dict.fromkeys(row for row, *_ in firsts))}
    coders = sorted({coder for _, coder, *_ in firsts})
    ratings = np.full((len(rows), len(coders), len(keys)), np.nan)
    for row, coder, chosen, asked in firsts:
        ratings[rows[row], coders.index(coder)] = [k in chosen if k in asked else np.nan for k in keys]

    groups = load_posts(corpus).loc[list(rows), "group"].to_numpy()
    titles = [book.title(key) for key in keys]
    everyone = alpha(ratings, groups)
    table = _rows(ALPHA, EVERYONE, everyone, titles, ratings)
    for first, second in combinations(range(len(coders)), 2):
        pair = kappa(ratings[:, first], ratings[:, second], groups)
        if pair.overall.posts:
            both = f"{coders[first][1]} and {coders[second][1]}"
            table += _rows(KAPPA, both, pair, titles, ratings[:, [first, second]])
    columns = ["statistic", "coders", "category", "value", "low", "high", "posts", "uses"]
    return (
        everyone.overall,
        everyone.by_category[keys.index(STRESS)] if book.task == Task.LABELS else None,
        pd.DataFrame(table, columns=columns).astype(dict.fromkeys(["value", "low", "high"], float)),
    )


def _rows(
    statistic: str, coders: str, found: Coefficients, titles: list[str], ratings: np.ndarray
) -> list[tuple[object, ...]]:
    shared = (~np.isnan(ratings)).sum(axis=1, keepdims=True) > 1
    uses = ((ratings == 1) & shared).sum(axis=(0, 1)).tolist()
    parts = zip(
        [ALL_CATEGORIES, *titles], [found.overall, *found.by_category], [sum(uses), *uses], strict=True
    )
    return [
        (statistic, coders, title, one.value, *(one.interval or (None, None)), one.posts, count)
        for title, one, count in parts
    ]
