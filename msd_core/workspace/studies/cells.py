"""Train a study's cells, here or on a worker that has no workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from msd_core.errors import reason_for
from msd_core.graph.links import LINK_COLUMNS
from msd_core.jobs.parcels import Failure, Parcel, pack, scratch_folder, unpack
from msd_core.models.fitting import Fitted, fit_model
from msd_core.models.interface import Blueprint
from msd_core.models.progress import Listener, Progress
from msd_core.schema import METADATA_PREFIX, SPLITS
from msd_core.store.files.disk import files_in
from msd_core.store.records import Facts
from msd_core.workspace.modelling.training import facts_of
from msd_core.workspace.studies.scheduling import Pending


@dataclass(frozen=True)
class Trained:
    """A cell as it comes back from a worker."""

    facts: Facts
    scores: pd.DataFrame
    files: bytes = field(repr=False)  # Of its model, if that is to be kept.

    def save(self, folder: Path) -> None:
        unpack(self.files, folder)


def train_cell(
    pending: Pending,
    posts: pd.DataFrame,
    fingerprint: str,
    shared: dict[str, Any],
    listener: Listener | None = None,
    backbone: Parcel | None = None,
) -> tuple[Fitted, Facts]:
    blueprint = pending.cell.blueprint
    here = _moved(blueprint, backbone.folder) if backbone else blueprint
    fitted = fit_model(here, posts, Progress(listener, pending.stages), shared, not pending.as_run)
    return fitted, facts_of(fitted, blueprint, fingerprint, pending.seconds)


def train_there(
    group: Sequence[Pending], posts: pd.DataFrame, fingerprint: str, backbone: Parcel | None = None
) -> list[Trained | Failure]:
    shared: dict[str, Any] = {}
    results: list[Trained | Failure] = []
    for pending in group:
        try:
            fitted, facts = train_cell(pending, posts, fingerprint, shared, backbone=backbone)
            with scratch_folder() as folder:
                if pending.as_run:
                    fitted.classifier.save(Path(folder))
                # With no plan to set against its seconds, it says nothing of the submitting machine's pace.
                facts = facts.model_copy(update={"planned_seconds": 0.0})
                results.append(Trained(facts, fitted.scores, pack(files_in(Path(folder)))))
        except Exception as error:
            results.append(Failure(reason_for(error)))
    return results


def needed_posts(group: Sequence[Pending], posts: pd.DataFrame) -> pd.DataFrame:
    """No more than these cells read: no ids or metadata, and threads and authors only for their nodes."""
    blueprint = group[0].cell.blueprint
    columns = ["text", "split", "group", *blueprint.targets, METADATA_PREFIX + blueprint.recipe.weight_column]
    links = any(pending.cell.blueprint.recipe.graph.links for pending in group)
    needed = posts.filter(columns).assign(**{name: posts[name] if links else None for name in LINK_COLUMNS})
    return needed if any(pending.as_run for pending in group) else needed[needed["split"].isin(SPLITS)]


def local_backbone(blueprint: Blueprint) -> Path | None:
    """The folder or file of vectors, if the backbone is one. A worker fetches a hub name for itself."""
    source = Path(blueprint.recipe.encoder.vectors or blueprint.backbone) if blueprint.backbone else Path()
    return source if source.is_absolute() else None


def backbone_files(source: Path) -> bytes:
    """Only what is loaded from it: such a folder may hold checkpoints and training data as well."""
    if source.is_file():
        return pack({source.name: source})
    kinds = ["*.safetensors"] if any(source.glob("*.safetensors")) else ["pytorch_model*.bin"]
    kinds += ["*config.json", "*.index.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]
    return pack({file.name: file for kind in kinds for file in source.glob(kind)})


def _moved(blueprint: Blueprint, folder: Path) -> Blueprint:
    if blueprint.recipe.encoder.vectors:
        recipe = blueprint.recipe.changed({"encoder": {"vectors": str(next(folder.iterdir()))}})
        return blueprint.model_copy(update={"recipe": recipe})
    return blueprint.model_copy(update={"backbone": str(folder)})
