"""Make a run that answers much as a large one does, several times faster."""

from dataclasses import dataclass

from msd_core.errors import UserError
from msd_core.models.catalogue import MODELS, backbone_source, text_branch
from msd_core.models.fitting import draw_blueprint
from msd_core.models.interface import Teacher
from msd_core.models.progress import Listener
from msd_core.models.recipe import DEFAULT_RECIPE
from msd_core.schema import DEFAULT_AGREEMENT
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.runs import check_run_name, find_run
from msd_core.workspace.modelling.training import Order, carry_out, cascade_name

_STUDENT = "minilm"


@dataclass(frozen=True)
class DistillingRequest:
    run: str
    name: str | None = None
    agreement: float = DEFAULT_AGREEMENT
    # These three are the student's.
    backbone: str | None = None
    recipe: str = DEFAULT_RECIPE
    seed: int = 0


def distil(workspace: Workspace, request: DistillingRequest, listener: Listener | None = None) -> Run:
    """Train a small model on a run's answers, and keep the two as a new run: a cascade.

    The small model passes its least sure posts to the large one, as few as make their flags agree on
    `request.agreement` of the validation posts.
    """
    return carry_out(workspace, settle_distilling(workspace, request), listener)


def why_not_distil(run: Run, backbone: str | None = None) -> str | None:
    """Why there is nothing to gain from distilling `run`, or no way to."""
    blueprint = run.blueprint
    if blueprint is None:
        return "Only a trained run can be distilled."
    if run.corpus.stand_in:
        return "It came in a bundle, without the posts to learn from. Ask its sender to distil it."
    if blueprint.teacher or not blueprint.backbone or not blueprint.recipe.encoder.depth:
        return "It is as fast as a distilled run already."
    if blueprint.backbone == backbone_source(MODELS[_STUDENT], backbone):
        return "Its backbone is the small one already."
    if run.facts.collapsed:
        return "It gives every post the same answer. Train it again first."
    return None


def settle_distilling(workspace: Workspace, request: DistillingRequest) -> Order:
    run = find_run(workspace, request.run)
    if reason := why_not_distil(run, request.backbone):
        raise UserError(f"The run '{run.name}' cannot be distilled. {reason}")
    if not 0 <= request.agreement <= 1:
        raise UserError("The agreement is a share of posts, from 0 to 1, such as 0.95.")
    assert run.blueprint
    posts = load_posts(run.corpus, metadata=True)
    student = draw_blueprint(_STUDENT, request.backbone, request.recipe, request.seed, posts)
    if not student.recipe.tuning.epochs:
        raise UserError("That recipe leaves the small model frozen, so it could learn nothing. Use tuned.")
    # The student learns the teacher's scores, so the teacher's threshold is its own too.
    decision = {"threshold": run.facts.rule.threshold, "choose": False}
    changes = {
        "recipe": student.recipe.changed({"decision": decision}),
        "targets": run.targets,
        "teacher": Teacher(run_id=run.id, blueprint=text_branch(run.blueprint), agreement=request.agreement),
    }
    name = cascade_name(run.name) if request.name is None else check_run_name(workspace, request.name)
    return Order(run.corpus, student.model_copy(update=changes), name)
