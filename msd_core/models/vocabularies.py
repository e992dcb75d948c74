"""The words that a saved model lists, and how to take some out. Nothing here loads the model."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
from safetensors.numpy import load_file, save_file

from msd_core.graph.links import post_links
from msd_core.models.catalogue import BASELINES, MODELS
from msd_core.models.interface import Blueprint

TERMS, WORDS, HEADS = "terms.parquet", "words.parquet", "heads.safetensors"
ESTIMATORS, LINES = "estimators.skops", "lines.safetensors"
_MESSAGES = "graph.messages"
_POSTS_AT_ONCE = 8192


def holds_posts(blueprint: Blueprint) -> bool:
    """An SVM's support vectors are training posts' own word counts, and only a linear one can drop them."""
    return blueprint.model == "svm" and dict(blueprint.recipe.tfidf.estimator).get("kernel") != "linear"


def listed_terms(blueprint: Blueprint, folder: Path) -> set[str]:
    """Those that the model took from its corpus. A backbone's own tokens are not among them."""
    if blueprint.model in BASELINES:
        return set(pd.read_parquet(folder / TERMS)["term"])
    return set(pd.read_parquet(folder / WORDS)["words"]) if MODELS[blueprint.model].has_graph else set()


def terms_among(wanted: set[str], posts: pd.DataFrame, blueprint: Blueprint) -> set[str]:
    """Which of `wanted` any of `posts` has: as a word, a run of words, or its thread's or author's node."""
    # Most commands that import this module never get here, and need no scipy.
    from msd_core.models.tfidf import count_terms

    longest = blueprint.recipe.tfidf.ngrams if blueprint.model in BASELINES else 1
    missing = wanted.difference(*post_links(posts, blueprint.recipe.graph.links) or ())
    for start in range(0, len(posts), _POSTS_AT_ONCE):
        if missing:
            missing.difference_update(count_terms(posts["text"].iloc[start:][:_POSTS_AT_ONCE], longest)[1])
    return wanted - missing


def write_without(terms: Collection[str], blueprint: Blueprint, source: Path, target: Path) -> None:
    """Write to `target` the files of `source` that change. A post with none of `terms` scores as before."""
    if not terms:
        return
    if blueprint.model in BASELINES:
        # Estimators address terms by position, so each keeps its place, under a name that no text can match.
        table = pd.read_parquet(source / TERMS)
        blanks = pd.Series([f"[withdrawn {position}]" for position in range(len(table))], table.index)
        table.assign(term=table["term"].mask(table["term"].isin(terms), blanks)).to_parquet(target / TERMS)
        return
    table, tensors = pd.read_parquet(source / WORDS), load_file(source / HEADS)
    kept = ~table["words"].isin(terms).to_numpy()
    table[kept].reset_index(drop=True).to_parquet(target / WORDS)
    save_file(tensors | {_MESSAGES: tensors[_MESSAGES][kept]}, target / HEADS)
