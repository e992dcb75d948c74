"""Make the workspace that every later version must open: `python -m tests.store.make_kept`.

It writes `kept/REVISION.zip`, a workspace's folder, and beside it what this version reads there. Run it once
for each release that changes the tables or the files. Never replace or remove an earlier one.
"""

import json
import tempfile
import zipfile
from pathlib import Path

from msd_core.store.codes import history
from msd_core.store.corpora import all_versions
from msd_core.store.erasure.erasing import Erasure, erase
from msd_core.store.feedback import load_bookmarks, load_verdicts
from msd_core.store.files.disk import files_in
from msd_core.store.files.layout import CATALOGUE, FILES, SECRET, WITHDRAWN
from msd_core.store.people import hash_token, member_by_token
from msd_core.store.tables import REVISION
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.coding.rounds import list_rounds
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import find_run, list_runs
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.scoring import predict_texts
from msd_core.workspace.safekeeping.bundles import export_run, import_run
from msd_core.workspace.safekeeping.erasing import withdraw
from msd_core.workspace.studies.running import StudyRequest, list_studies, plan_study, run_study
from tests.store.lab import fill

KEPT = Path(__file__).with_name("kept")


def read_all(workspace, token):
    """As JSON would give it back."""
    corpus, member = find_corpus(workspace, "lab"), member_by_token(workspace, hash_token(token))
    found = {
        "versions": [
            [
                version.number,
                version.fingerprint,
                len(posts),
                int(posts["label"].sum()),
                posts["text"].iloc[5],
            ]
            for version in all_versions(workspace).values()
            if version.id == corpus.id
            for posts in [load_posts(version, metadata=True)]
        ],
        "runs": {run.name: _read_run(workspace, run) for run in list_runs(workspace)},
        "codes": [
            [saved.row, saved.person_id, saved.code.categories, saved.code.note]
            for round_ in list_rounds(workspace)
            for saved in history(workspace, round_)
        ],
        "verdicts": len(load_verdicts(workspace, corpus)),
        "notes": load_bookmarks(workspace, corpus)["note"].tolist(),
        "member": [member.person.name, member.person.role, sorted(member.corpus_ids)],
        "studies": [len(study.design.cells) for study in list_studies(workspace)],
        "log": read_log(workspace)["detail"].tolist(),
    }
    return json.loads(json.dumps(found))


def _read_run(workspace, run):
    typed = predict_texts(run, ["I was afraid and hiding at work"]) if run.can_score else None
    return {
        "confusion": evaluate(workspace, run).metrics.confusion.model_dump(),
        "flagged": int(load_predictions(workspace, run)["flagged"].sum()),
        "typed": None if typed is None else round(typed["probability"].item(), 3),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        workspace = open_workspace(Path(folder, "home"))
        token = fill(workspace)
        run_study(workspace, plan_study(workspace, StudyRequest("lab", ["naive-bayes"], seeds=1)))
        import_run(
            workspace, export_run(workspace, find_run(workspace, "lab-logreg"), Path(folder, "run")), "sent"
        )
        withdraw(workspace, find_corpus(workspace, "lab"), ["p50"])
        expected = {"token": token, "read": read_all(workspace, token)}
        # The demo is most of the size, and is made again when it is missing.
        erase(workspace, Erasure(corpora=frozenset([find_corpus(workspace, "demo").id])))
        KEPT.mkdir(exist_ok=True)
        with zipfile.ZipFile(KEPT / f"{REVISION}.zip", "x", zipfile.ZIP_DEFLATED) as archive:
            for name, path in files_in(workspace.home).items():
                if name.partition("/")[0] in (CATALOGUE, SECRET, WITHDRAWN, FILES):
                    archive.write(path, name)
    (KEPT / f"{REVISION}.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
