"""Score a shard on a worker, which has no workspace."""

import pandas as pd

from msd_core.errors import UserError
from msd_core.jobs.parcels import Parcel, pack
from msd_core.models.classifiers import classifier_type
from msd_core.models.fitting import score_posts
from msd_core.models.interface import Blueprint
from msd_core.models.progress import Progress
from msd_core.store.files.disk import files_in
from msd_core.store.files.folders import is_intact
from msd_core.store.records import Run
from msd_core.store.runs import SCORES


def model_files(run: Run) -> bytes:
    if not is_intact(run.folder):
        raise UserError(
            f"The model files of the run '{run.name}' are missing or damaged. "
            "Train it again or restore a backup."
        )
    return pack({name: path for name, path in files_in(run.folder).items() if name != SCORES})


def score_there(blueprint: Blueprint, posts: pd.DataFrame, model: Parcel) -> pd.DataFrame:
    if model.loaded is None:
        model.loaded = classifier_type(blueprint).load(blueprint, model.folder)
    return score_posts(model.loaded, blueprint.targets, posts, Progress())
