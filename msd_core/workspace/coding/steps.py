"""What a person can usefully do next in a round. It tells them nothing of anyone's codes."""

from enum import Enum, auto

from msd_core.coding.codebook import Task
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, may
from msd_core.workspace.coding.review import is_sealed, refreshed
from msd_core.workspace.coding.rounds import Round, has_work, round_progress


class Step(Enum):
    CODE = auto()
    FOLLOW = auto()
    AGREEMENT = auto()
    ADJUDICATE = auto()
    ANALYSE = auto()
    CLOSE = auto()
    VERSION = auto()


def next_steps(workspace: Workspace, round_: Round) -> list[Step]:
    """In the order in which a team takes them."""
    round_ = refreshed(workspace, round_)
    progress, manages = round_progress(workspace, round_), may(workspace, Action.MANAGE, round_.corpus)
    if not round_.closed and has_work(workspace, round_):
        return [Step.CODE]
    if is_sealed(workspace, round_) or not (round_.closed or (progress["done"] == 1).all()):
        return [Step.FOLLOW]
    team, errors = len(progress) > 1, round_.task == Task.ERRORS
    possible = {
        Step.AGREEMENT: team,
        Step.ADJUDICATE: team and manages,
        Step.ANALYSE: errors,
        Step.CLOSE: manages and not round_.closed,
        Step.VERSION: manages and not errors and round_.closed,
    }
    return [step for step, holds in possible.items() if holds]
