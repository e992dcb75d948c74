"""Swap identity terms in held-out posts, score them again, and keep the aggregates."""

from dataclasses import dataclass

import pandas as pd

from msd_core.errors import UserError
from msd_core.explain.identity_terms import fingerprint
from msd_core.explain.swaps import SwapResults, swap_effects, swapped_posts
from msd_core.models.progress import Listener, Progress, Stage
from msd_core.schema import LABEL
from msd_core.store.audits import load_swaps, save_swaps
from msd_core.store.records import Corpus, Moment, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.audits.auditing import held_out, mentioned
from msd_core.workspace.audits.identity_terms import current_terms
from msd_core.workspace.contents.predictions import with_predictions
from msd_core.workspace.modelling.scoring import score_stored

# The model is let go between batches, so that others who use it never wait for the whole audit.
_BATCH = 64


@dataclass(frozen=True)
class KeptSwaps:
    results: SwapResults
    created: Moment
    outdated: bool  # The term list has changed since.


def kept_swaps(workspace: Workspace, run: Run, corpus: Corpus) -> KeptSwaps | None:
    if (audit := load_swaps(workspace, run, corpus)) is None:
        return None
    outdated = audit.terms_fingerprint != fingerprint(current_terms(workspace))
    return KeptSwaps(audit.results, audit.created, outdated)


def swap_obstacle(workspace: Workspace, run: Run, corpus: Corpus) -> str | None:
    """Why terms cannot be swapped for this run and corpus, if they cannot."""
    if not run.can_score:
        return "This run cannot score new text here, so terms cannot be swapped for it."
    if _with_terms(workspace, run, corpus).empty:
        return (
            "No held-out post here mentions a term of the list, so there is nothing to swap. "
            "Add terms, or audit the run on another corpus."
        )
    return None


def audit_swaps(
    workspace: Workspace, run: Run, corpus: Corpus | None = None, listener: Listener | None = None
) -> SwapResults:
    """The results replace any earlier ones. Neither the swapped posts nor their scores are kept."""
    corpus = corpus or run.corpus
    require(workspace, Action.MANAGE, corpus)
    if obstacle := swap_obstacle(workspace, run, corpus):
        raise UserError(obstacle)
    terms, posts = current_terms(workspace), _with_terms(workspace, run, corpus)
    swapped = swapped_posts(posts[["text", "text_key", LABEL, "group", "thread", "author"]], terms)
    progress, scores = Progress(listener), []
    for start in range(0, len(swapped), _BATCH):
        progress.report(Stage.SCORING, start / len(swapped))
        scores.append(score_stored(run, corpus, swapped.iloc[start : start + _BATCH], None))
    results = swap_effects(with_predictions(swapped, pd.concat(scores), run), terms, len(posts))
    save_swaps(workspace, run, corpus, results, fingerprint(terms))
    return results


def ensure_swaps(workspace: Workspace, run: Run, listener: Listener | None = None) -> None:
    """Run the swaps on the run's own corpus, unless they are up to date or cannot be run."""
    kept = kept_swaps(workspace, run, run.corpus)
    if (not kept or kept.outdated) and not swap_obstacle(workspace, run, run.corpus):
        audit_swaps(workspace, run, listener=listener)


def _with_terms(workspace: Workspace, run: Run, corpus: Corpus) -> pd.DataFrame:
    posts = held_out(workspace, run, corpus)
    return posts[mentioned(corpus, current_terms(workspace)).loc[posts.index].any(axis="columns")]
