"""A graph run's two branches on one split, ready to be re-mixed at any λ."""

from dataclasses import dataclass

import pandas as pd

from msd_core.evaluation.curves import f1_against_lambda
from msd_core.models.catalogue import MODELS
from msd_core.schema import LABEL, VALIDATION
from msd_core.store.records import Job, JobState, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.background import TRAINING, list_jobs
from msd_core.workspace.predictions import load_predictions


@dataclass(frozen=True)
class Branches:
    posts: pd.DataFrame  # Labelled and scored, with `p_text` and `p_graph`.
    left_out: int  # Posts of the split that the run trained on.
    curve: pd.Series  # F1 by λ, at the run's threshold.


def load_branches(workspace: Workspace, run: Run, split: str) -> Branches:
    posts = load_predictions(workspace, run)
    posts = posts[(posts["split"] == split) & posts[LABEL].notna() & posts["p_text"].notna()]
    seen = posts["trained_on"]
    posts = posts[~seen]
    p_text, p_graph = posts["p_text"].to_numpy(), posts["p_graph"].to_numpy()
    curve = f1_against_lambda(posts[LABEL], p_text, p_graph, run.facts.rule.threshold)
    return Branches(posts, int(seen.sum()), curve)


def explain_choice(workspace: Workspace, run: Run) -> str:
    """How the run came by its λ, and why that may not be where validation's curve peaks."""
    rule, decision = run.facts.rule, run.facts.blueprint.recipe.decision
    if not decision.choose:
        return f"This run's recipe fixes λ at {rule.lambda_:g}, so validation had no say."
    if rule.lambda_ == decision.lambda_:
        words = f"Validation kept λ = {rule.lambda_:g}: no other value beat it by more than the noise."
    else:
        words = f"Validation chose λ = {rule.lambda_:g}: it beat {decision.lambda_:g} by more than the noise."

    curve = load_branches(workspace, run, VALIDATION).curve.fillna(0)
    distance = pd.Series(abs(curve.index.to_numpy() - rule.lambda_), curve.index)
    chosen, peak = distance.idxmin(), distance[curve == curve.max()].idxmin()
    if peak == chosen:
        return words
    words += f" Its curve peaks at λ = {peak:g} (F1 {curve[peak]:.3f} against {curve[chosen]:.3f})"
    if rule.threshold != decision.threshold:
        return (
            f"{words}, but λ was chosen at threshold {decision.threshold:g}, "
            f"and this curve is drawn at the {rule.threshold:g} chosen afterwards."
        )
    return f"{words}, but λ is chosen in steps of 0.05, and the best of many values is partly luck."


def graph_jobs(workspace: Workspace) -> list[Job]:
    """The jobs that are training a graph run, or have failed to."""
    return [
        job
        for job in list_jobs(workspace)
        if job.kind == TRAINING
        and MODELS[job.request["blueprint"]["model"]].has_graph
        and (job.active or job.state == JobState.FAILED)
    ]
