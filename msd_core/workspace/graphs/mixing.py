"""A graph run's two branches on one split, ready to be re-mixed at any λ."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from msd_core.evaluation.curves import LAMBDAS, f1_against_lambda
from msd_core.evaluation.decision import flag, mix
from msd_core.models.catalogue import MODELS
from msd_core.schema import LABEL
from msd_core.store.records import Job, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.background.following import training_jobs
from msd_core.workspace.contents.predictions import load_predictions

_COLUMNS = ["post_id", "text", "text_key", LABEL, "label_source", "p_text", "p_graph"]


@dataclass(frozen=True)
class Branches:
    posts: pd.DataFrame  # Labelled and scored, with `p_text` and `p_graph`.
    left_out: int  # Posts of the split that the run trained on.
    hidden: int  # Those that this person is to label blind.
    curve: pd.Series  # F1 by λ, at the run's threshold.
    flipping: pd.Series  # For each post, whether its flag is not the same at every λ.


@dataclass(frozen=True)
class Remix:
    """One post's raw score and flag at each end of the slider, and at one λ."""

    scores: dict[float, float]  # By λ.
    flagged: dict[float, bool]
    turns_at: float | None  # The slider's first stop at which the flag is not the text branch's.


def remix(run: Run, answer: Mapping[Hashable, Any], lambda_: float) -> Remix:
    p_text, p_graph, threshold = answer["p_text"], answer["p_graph"], run.facts.rule.threshold
    scores = {at: float(mix(p_text, p_graph, at)) for at in (0.0, lambda_, 1.0)}
    turned = LAMBDAS[flag(mix(p_text, p_graph, LAMBDAS), threshold) != flag(p_text, threshold)]
    flagged = {at: flag(score, threshold) for at, score in scores.items()}
    return Remix(scores, flagged, float(turned[0]) if len(turned) else None)


def load_branches(workspace: Workspace, run: Run, split: str) -> Branches:
    posts, threshold = load_predictions(workspace, run), run.facts.rule.threshold
    wanted = (posts["split"] == split) & posts[LABEL].notna() & posts["p_text"].notna()
    seen = wanted & posts["trained_on"]
    # The curve leaves out hidden posts too, to agree with the figures that the browser works out.
    posts = visible(workspace, posts.loc[wanted & ~seen, _COLUMNS])
    p_text, p_graph = posts["p_text"].to_numpy(), posts["p_graph"].to_numpy()
    flags = flag(mix(p_text, p_graph, LAMBDAS[:, None]), threshold)
    return Branches(
        posts,
        left_out=int(seen.sum()),
        hidden=int((wanted & ~seen).sum()) - len(posts),
        curve=f1_against_lambda(posts[LABEL], p_text, p_graph, threshold),
        flipping=pd.Series((flags != flags[0]).any(axis=0), posts.index),
    )


def explain_choice(run: Run, curve: pd.Series) -> str:
    """How the run came by its λ, and why that may not be where validation's `curve` peaks."""
    assert run.blueprint is not None
    rule, decision = run.facts.rule, run.blueprint.recipe.decision
    if not decision.choose:
        return f"This run's recipe fixes λ at {rule.lambda_:g}, so validation had no say."
    if rule.lambda_ == decision.lambda_:
        words = (
            f"Validation kept λ = {rule.lambda_:g}, which stands unless it is beaten by more than the noise."
        )
    else:
        words = f"Validation chose λ = {rule.lambda_:g}: it beat {decision.lambda_:g} by more than the noise."

    f1 = curve.fillna(0).to_numpy()
    nearest_first = abs(LAMBDAS - (rule.lambda_ or 0)).argsort(kind="stable")
    chosen, peak = nearest_first[0], nearest_first[f1[nearest_first].argmax()]
    if peak == chosen:
        return words
    words += f" Its curve peaks at λ = {LAMBDAS[peak]:g} (F1 {f1[peak]:.3f} against {f1[chosen]:.3f})"
    if rule.threshold != decision.threshold:
        return (
            f"{words}, but λ was chosen at threshold {decision.threshold:.3g}, "
            f"and this curve is drawn at the {rule.threshold:.3g} chosen afterwards."
        )
    if rule.lambda_ == decision.lambda_:
        return f"{words}, but the best of many values is often ahead by luck alone."
    return f"{words}, but λ is chosen in coarser steps than the slider's."


def graph_jobs(workspace: Workspace) -> list[Job]:
    """The jobs that are training a graph run, or have failed to."""
    jobs = training_jobs(workspace)
    return [job for job in jobs if MODELS[job.request["blueprint"]["model"]].has_graph]
