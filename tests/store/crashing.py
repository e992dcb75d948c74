"""Kill work with SIGKILL at seeded moments, and check the workspace after each.

`python -m tests.store.crashing HOME SEED` needs the workspace of `lab.fill`. It is a process of its own,
since forking is what makes it quick, and forking is not safe once torch has started threads.
"""

import json
import os
import random
import signal
import sqlite3
import sys
import time
import traceback
from collections import Counter
from contextlib import closing
from itertools import count

from msd_core.jobs.processes import _identity, current_jobs
from msd_core.store.codes import history
from msd_core.store.corpora import all_versions
from msd_core.store.files.folders import is_intact, named_folders, sweep
from msd_core.store.files.layout import stored_folders
from msd_core.store.jobs import add_job
from msd_core.store.runs import load_scores
from msd_core.store.workspace import open_workspace
from msd_core.workspace.background import worker
from msd_core.workspace.coding.saving import submit
from msd_core.workspace.contents.corpora import find_corpus, import_corpus, load_posts
from msd_core.workspace.contents.runs import list_runs
from msd_core.workspace.modelling.training import TrainingRequest, settle
from msd_core.workspace.safekeeping.erasing import withdraw
from tests.store.lab import as_file, files_holding, lab_posts, labelling_round
from tests.team import move

KILLS = {"importing": 14, "training": 14, "coding": 14, "withdrawing": 8}


class Trial:
    """Each kind of work tells `confirm` what a user has been told is saved."""

    def __init__(self, workspace):
        self.workspace, self.posts = workspace, lab_posts()
        self.round = labelling_round(workspace, find_corpus(workspace, "lab"), workspace.person)

    def importing(self, number, confirm):
        posts = self.posts.assign(text=f"Import {number}: " + self.posts["text"])
        confirm(import_corpus(self.workspace, as_file(posts), f"corpus-{number}").name)

    def training(self, number, confirm):
        order = settle(self.workspace, TrainingRequest("naive-bayes", "lab", f"run-{number}"))
        request = {"version_id": order.corpus.version_id, "name": order.name}
        request["blueprint"] = order.blueprint.model_dump(mode="json")
        job = {"kind": "training", "title": "Training", "request": request, "heavy": False}
        worker.main(self.workspace.home, add_job(self.workspace, **job, **_identity(os.getpid())))
        assert current_jobs(self.workspace)[-1].state == "done"
        confirm(order.name)

    def coding(self, number, confirm):
        for row in range(60, 68):
            sent = move(self.workspace, self.round, row, "stress", sender=str(number), note=f"{number}/{row}")
            assert not submit(self.workspace, [sent])[0].refusal
            confirm(sent.note)

    def withdrawing(self, number, confirm):
        corpus = find_corpus(self.workspace, "lab")
        withdraw(self.workspace, corpus, [load_posts(corpus).loc[2:, "post_id"].iloc[0]])

    def check(self, confirmed):
        workspace = open_workspace(self.workspace.home)
        with closing(sqlite3.connect(workspace.home / "catalogue.sqlite")) as catalogue:
            assert catalogue.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not catalogue.execute("PRAGMA foreign_key_check").fetchall()
        assert not any(job.active for job in current_jobs(workspace))
        corpora, runs = all_versions(workspace).values(), list_runs(workspace)
        corpus_names = {corpus.name for corpus in corpora}
        notes = [saved.code.note for saved in history(workspace, self.round)]
        assert confirmed <= {*notes, *corpus_names, *(run.name for run in runs)}
        assert len(notes) == len(set(notes))
        assert all(is_intact(each.folder) and any(each.folder.iterdir()) for each in (*corpora, *runs))
        assert all(len(load_posts(corpus)) == corpus.report.posts for corpus in corpora)
        # A withdrawal has happened in every version and run, or in none.
        rows = load_posts(find_corpus(workspace, "lab")).index
        assert all(load_posts(corpus).index.equals(rows) for corpus in corpora if corpus.name == "lab")
        assert all(load_scores(run.folder).index.equals(rows) for run in runs)
        # Later imports hold the same words again.
        if (gone := self.posts["text"].drop(index=rows).tolist()) and corpus_names <= {"demo", "lab"}:
            assert not files_holding(workspace.home, *gone)


def in_child(work, number, seconds):
    """Whether it was killed, which it is after `seconds` if any, and what it confirmed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            work(number, lambda saved: os.write(writing, f"{saved}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    with os.fdopen(reading) as said:
        return status != 0, set(said.read().split())


def main(home, seed):
    trial, moments, numbers = Trial(open_workspace(home)), random.Random(seed), count()
    kills, confirmed = Counter(), set()
    # Withdrawing comes first, while there are few runs to rewrite.
    for kind in reversed(KILLS):
        work = getattr(trial, kind)
        work(next(numbers), confirmed.add)
        started = time.monotonic()
        confirmed |= in_child(work, next(numbers), None)[1]
        length = time.monotonic() - started
        while kills[kind] < KILLS[kind]:
            # Late moments are likelier, since that is when things are written.
            killed, said = in_child(work, next(numbers), length * moments.random() ** 0.5)
            length *= 1.03 if killed else 0.9
            kills[kind] += killed
            confirmed |= said
            trial.check(confirmed)
    sweep(trial.workspace)
    assert {folder.name for folder in stored_folders(trial.workspace.home)} == named_folders(trial.workspace)
    states = Counter(job.state for job in current_jobs(trial.workspace))
    print(json.dumps({"kills": kills, "confirmed": len(confirmed), "jobs": states}))


if __name__ == "__main__":
    main(*sys.argv[1:])
