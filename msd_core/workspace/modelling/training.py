"""Train a model and keep it as a run."""

import platform
import re
from dataclasses import dataclass
from importlib.metadata import version
from statistics import median

from msd_core.errors import UserError
from msd_core.models.catalogue import blueprint_title, is_swapped
from msd_core.models.costs import plan
from msd_core.models.fitting import Fitted, draw_blueprint, fit_model
from msd_core.models.interface import Blueprint, Classifier
from msd_core.models.progress import Listener, Progress
from msd_core.models.recipe import DEFAULT_RECIPE
from msd_core.store.names import LONGEST_NAME
from msd_core.store.records import Corpus, Facts, Run
from msd_core.store.runs import all_runs, load_classifier, save_run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.runs import check_run_name
from msd_core.workspace.modelling.lineage import teacher_run

_LIBRARIES = ("minority-stress-dashboard", "numpy", "scikit-learn", "torch", "transformers")
# A shorter run is mostly start-up, and says little about the machine's pace.
_TELLING_SECONDS = 20
_CASCADE_SUFFIX = "-fast"


@dataclass(frozen=True)
class TrainingRequest:
    model: str
    corpus: str
    name: str | None = None
    backbone: str | None = None
    recipe: str = DEFAULT_RECIPE
    seed: int = 0


@dataclass(frozen=True)
class Order:
    """A request that has been checked and settled, so that it means the same whenever it is carried out."""

    corpus: Corpus
    blueprint: Blueprint
    name: str


def train(workspace: Workspace, request: TrainingRequest, listener: Listener | None = None) -> Run:
    """Train in this process. `listener` hears of the progress."""
    return carry_out(workspace, settle(workspace, request), listener)


def settle(workspace: Workspace, request: TrainingRequest) -> Order:
    corpus = find_corpus(workspace, request.corpus)
    posts = load_posts(corpus, metadata=True)
    blueprint = draw_blueprint(request.model, request.backbone, request.recipe, request.seed, posts)
    name = (
        default_name(corpus, blueprint) if request.name is None else check_run_name(workspace, request.name)
    )
    return Order(corpus, blueprint, name)


def default_name(corpus: Corpus, blueprint: Blueprint) -> str:
    if blueprint.teacher:
        return cascade_name(default_name(corpus, blueprint.teacher.blueprint))
    recipe = "" if blueprint.recipe.name == DEFAULT_RECIPE else f"-{blueprint.recipe.name}"
    model = (
        re.sub(r"\s+", "-", blueprint_title(blueprint).lower()) if is_swapped(blueprint) else blueprint.model
    )
    return f"{corpus.name[: LONGEST_NAME // 2]}-{model}{recipe}"[:LONGEST_NAME]


def cascade_name(teacher: str) -> str:
    return teacher[: LONGEST_NAME - len(_CASCADE_SUFFIX)] + _CASCADE_SUFFIX


def carry_out(workspace: Workspace, order: Order, listener: Listener | None = None) -> Run:
    require(workspace, Action.MANAGE, order.corpus)
    posts, teacher = load_posts(order.corpus, metadata=True), _teacher(workspace, order)
    stages = plan(order.blueprint, posts)
    fitted = fit_model(order.blueprint, posts, Progress(listener, stages), teacher=teacher)
    facts = facts_of(fitted, order.blueprint, order.corpus.fingerprint, sum(stages.values()))
    return save_run(workspace, order.name, order.corpus, facts, fitted.scores, fitted.classifier)


def _teacher(workspace: Workspace, order: Order) -> Classifier | None:
    if order.blueprint.teacher is None:
        return None
    if (run := teacher_run(workspace, order.corpus, order.blueprint)) is None:
        raise UserError("The run to be distilled was deleted.")
    return load_classifier(run)


def facts_of(fitted: Fitted, blueprint: Blueprint, fingerprint: str, planned_seconds: float) -> Facts:
    return Facts(
        blueprint=blueprint,
        rule=fitted.rule,
        test=fitted.test,
        collapsed=fitted.collapsed,
        seconds=fitted.seconds,
        planned_seconds=planned_seconds,
        passed_on=getattr(fitted.classifier, "passed_on", None),
        corpus_fingerprint=fingerprint,
        libraries=library_versions(),
    )


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def machine_pace(workspace: Workspace) -> float:
    """How many times longer than planned the last few neural runs took."""
    facts = [run.facts for run in all_runs(workspace)]
    neural = [past for past in facts if isinstance(past, Facts) and past.blueprint.backbone]
    paces = [
        past.seconds / past.planned_seconds for past in neural if past.planned_seconds > _TELLING_SECONDS
    ]
    return median(paces[:5] or [1.0])
