"""A graph run's two branches on one split, ready to be re-mixed at any λ."""

from dataclasses import dataclass

import pandas as pd

from msd_core.evaluation.curves import LAMBDAS, f1_against_lambda
from msd_core.models.catalogue import MODELS
from msd_core.schema import LABEL, VALIDATION
from msd_core.store.records import Job, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.background.following import training_jobs
from msd_core.workspace.contents.predictions import load_predictions


@dataclass(frozen=True)
class Branches:
    posts: pd.DataFrame  # Labelled and scored, with `p_text` and `p_graph`.
    left_out: int  # Posts of the split that the run trained on.
    hidden: int  # Those that this person is to label blind.
    curve: pd.Series  # F1 by λ, at the run's threshold.


def load_branches(workspace: Workspace, run: Run, split: str) -> Branches:
    posts = load_predictions(workspace, run)
    posts = posts[(posts["split"] == split) & posts[LABEL].notna() & posts["p_text"].notna()]
    seen = posts["trained_on"]
    # The curve leaves out hidden posts too, to agree with the figures that the browser works out.
    posts = visible(workspace, posts[~seen])
    p_text, p_graph = posts["p_text"].to_numpy(), posts["p_graph"].to_numpy()
    curve = f1_against_lambda(posts[LABEL], p_text, p_graph, run.facts.rule.threshold)
    return Branches(posts, int(seen.sum()), int((~seen).sum()) - len(posts), curve)


def explain_choice(workspace: Workspace, run: Run) -> str:
    """How the run came by its λ, and why that may not be where validation's curve peaks."""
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

    f1 = load_branches(workspace, run, VALIDATION).curve.fillna(0).to_numpy()
    nearest_first = abs(LAMBDAS - (rule.lambda_ or 0)).argsort(kind="stable")
    chosen, peak = nearest_first[0], nearest_first[f1[nearest_first].argmax()]
    if peak == chosen:
        return words
    words += f" Its curve peaks at λ = {LAMBDAS[peak]:g} (F1 {f1[peak]:.3f} against {f1[chosen]:.3f})"
    if rule.threshold != decision.threshold:
        return (
            f"{words}, but λ was chosen at threshold {decision.threshold:g}, "
            f"and this curve is drawn at the {rule.threshold:g} chosen afterwards."
        )
    if rule.lambda_ == decision.lambda_:
        return f"{words}, but the best of many values is often ahead by luck alone."
    return f"{words}, but λ is chosen in coarser steps than the slider's."


def graph_jobs(workspace: Workspace) -> list[Job]:
    """The jobs that are training a graph run, or have failed to."""
    jobs = training_jobs(workspace)
    return [job for job in jobs if MODELS[job.request["blueprint"]["model"]].has_graph]
