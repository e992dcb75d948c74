"""Write a trained run as one file for a colleague, and read one."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from msd_core.corpus.familiarity import Familiar
from msd_core.corpus.packed_familiarity import PackedFamiliar
from msd_core.errors import UserError, is_disk_full
from msd_core.graph.links import is_link
from msd_core.models.catalogue import BASELINES
from msd_core.models.classifiers import classifier_type
from msd_core.models.interface import TEACHER_FOLDER, Blueprint
from msd_core.models.progress import Progress
from msd_core.models.vetting import NEURAL_FILES, UnsafeModelError, model_files, vet_files, vet_loaded
from msd_core.models.vocabularies import ESTIMATORS, LINES, holds_posts, listed_terms, write_without
from msd_core.store.corpora import load_posts
from msd_core.store.files.folders import is_intact, new_folder
from msd_core.store.names import clean_name
from msd_core.store.records import Facts, Run
from msd_core.store.runs import SCORES, load_scores
from msd_core.store.stand_ins import save_with_stand_in
from msd_core.store.transfer.archives import Format, check_expansion, damaged, open_archive, write_archive
from msd_core.store.transfer.bundle_contents import Contents, HeldOut, Vocabulary, without_places
from msd_core.store.workspace import Workspace

BUNDLE = Format("msd-run", 1, "run bundle", "msd runs export")

_CONTENTS = "run.json"
_MEMBERS = {
    _CONTENTS,
    ESTIMATORS,
    LINES,
    *NEURAL_FILES,
    *(f"{TEACHER_FOLDER}/{name}" for name in NEURAL_FILES),
}
_MOST_BYTES, _MOST_JSON_BYTES = 16 * 2**30, 256 * 2**20


def why_no_bundle(run: Run) -> str | None:
    if run.blueprint is None:
        return (
            "Only a trained run has a model to send. A prompted run's examples are posts, and an LLM's "
            "answers may quote them. `msd export predictions` writes its decisions."
        )
    if holds_posts(run.blueprint):
        return (
            "This SVM keeps its training posts' own word counts, from which they could be pieced together, "
            "so it cannot be exported. Export a logistic regression, or an SVM with a linear kernel."
        )
    return None


def write_bundle(workspace: Workspace, run: Run, familiar: Familiar, file: IO[bytes]) -> None:
    if reason := why_no_bundle(run):
        raise UserError(reason)
    assert isinstance(run.facts, Facts)
    if not is_intact(run.folder):
        raise UserError(f"The model files of the run '{run.name}' are missing or damaged. Train it again.")
    blueprint = run.facts.blueprint
    # What the colleague's copy would refuse is refused now.
    vet_files(blueprint, run.folder)
    with new_folder(workspace) as changed:
        # A thread's node is named after a post's id, and an author's after their pseudonym.
        write_without(
            set(filter(is_link, listed_terms(blueprint, run.folder))), blueprint, run.folder, changed
        )
        found = {path.name: path for path in changed.iterdir()}
        contents = Contents(
            name=run.name,
            facts=without_places(run.facts),
            fictional=run.corpus.fictional,
            redacted=run.corpus.report.redacted,
            held_out=HeldOut.of(load_posts(run.corpus), load_scores(run.folder), blueprint),
            vocabulary=Vocabulary.read(blueprint, changed if found else run.folder),
            familiar=PackedFamiliar.of(familiar),
        )
        members = {name: found.get(name, run.folder / name) for name in model_files(blueprint, run.folder)}
        write_archive(file, BUNDLE, {}, {_CONTENTS: contents.model_dump_json().encode(), **members})


def read_bundle(workspace: Workspace, source: Path | IO[bytes], name: str | None) -> Run:
    """The run appears only once its model has passed every check, and has scored a sentence."""
    with open_archive(source, BUNDLE, _MEMBERS.__contains__) as archive, new_folder(workspace) as folder:
        _check_sizes(archive.sizes)
        archive.extract(folder)
        try:
            contents = Contents.model_validate_json((folder / _CONTENTS).read_bytes())
            (folder / _CONTENTS).unlink()
            facts = without_places(contents.facts)
            if set(archive.names) != {_CONTENTS, *model_files(facts.blueprint, folder)}:
                raise damaged(BUNDLE)
            pd.DataFrame(contents.held_out.scores).to_parquet(folder / SCORES)
            if contents.vocabulary:
                contents.vocabulary.write(facts.blueprint, folder)
            _try_model(facts.blueprint, folder, len(contents.vocabulary.terms) if contents.vocabulary else 0)
        except Exception as error:
            if isinstance(error, UserError) or is_disk_full(error):
                raise
            # Each file format fails in a way of its own.
            raise UserError(
                f"The model in this run bundle cannot be loaded ({type(error).__name__}), so nothing was "
                "imported. Ask for it to be exported again, with the same version of msd."
            ) from None
        return save_with_stand_in(
            workspace,
            name or clean_name(contents.name),
            facts,
            folder,
            contents.held_out.posts(),
            contents.familiar,
            fictional=contents.fictional,
            redacted=contents.redacted,
        )


def _check_sizes(sizes: Mapping[str, int]) -> None:
    in_memory = [size for name, size in sizes.items() if name.endswith(".json")]
    if sum(sizes.values()) > _MOST_BYTES or max(in_memory, default=0) > _MOST_JSON_BYTES:
        raise UnsafeModelError("it is far larger than any that this program trains")


def _try_model(blueprint: Blueprint, folder: Path, terms: int) -> None:
    if (folder / ESTIMATORS).exists():
        with zipfile.ZipFile(folder / ESTIMATORS) as inner:
            check_expansion(inner, (folder / ESTIMATORS).stat().st_size, BUNDLE.title)
    vet_files(blueprint, folder)
    if blueprint.model not in BASELINES:
        from msd_core.models.neural.sizing import fits_its_weights

        if not all(fits_its_weights(folder / part / "encoder") for part in blueprint.parts()):
            raise UnsafeModelError("its configuration asks for weights that it lacks")
    classifier = classifier_type(blueprint).load(blueprint, folder)
    vet_loaded(classifier, terms)
    scores = classifier.predict(pd.DataFrame({"text": ["I told my friend about it today."]}), Progress(None))
    if scores.text.shape != (1, len(blueprint.targets)) or not np.isfinite(scores.text).all():
        raise damaged(BUNDLE)
