"""Every role against every action, through the functions that pages call."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

from msd_core.coding.codebook import Task
from msd_core.errors import UserError
from msd_core.store.workspace import VISITOR, open_workspace
from msd_core.workspace.access import activity, people
from msd_core.workspace.audits import identity_terms, swapping
from msd_core.workspace.background import starting as background
from msd_core.workspace.browsing import feedback
from msd_core.workspace.coding import codebooks, exports, queues, rounds, sheets, versions
from msd_core.workspace.contents import corpora, exporting, runs
from msd_core.workspace.modelling import distilling, scoring, training
from msd_core.workspace.prompting import orders as prompt_orders
from msd_core.workspace.prompting import outside_runs
from msd_core.workspace.safekeeping import backups, bundles, erasing
from msd_core.workspace.studies import running as studies
from tests.store.lab import as_file, fill, lab_posts, rows_of
from tests.team import code

# The outsider is a coder with no grant. The revoked one was an admin. All hold records from before.
ROLES = ("visitor", "revoked", "outsider", "viewer", "coder", "admin")
VIEWERS, CODERS, ADMINS = ROLES[3:], ROLES[4:], ROLES[5:]


def refused_if(refusal):
    if refusal:
        raise UserError(refusal)


def draw_of(owner, corpus, *rows):
    return replace(queues.draw(owner, corpus, queues.Queue.RANDOM), rows=list(rows))


def rule(w, x):
    refused_if(code(w, x.round, x.row, "stress", ruling=True))


def export_codes(w, x, with_text):
    exports.export_table(w, exports.Scope(x.corpus, [x.round]), exports.Part.CODES, with_text)


ANSWERS = as_file(pd.DataFrame({"id": ["p71", "p101"], "answer": ["yes", "no"]}))
TRAINING = training.TrainingRequest("naive-bayes", "lab")
DISTILLING = distilling.DistillingRequest("lab-logreg")

TABLE = {
    "open the demo": (("visitor", *ROLES[2:]), lambda w, x: corpora.find_corpus(w, "demo")),
    "open a corpus": (VIEWERS, lambda w, x: corpora.find_corpus(w, "lab")),
    "open a run": (VIEWERS, lambda w, x: runs.find_run(w, x.run.name)),
    "export figures": (VIEWERS, lambda w, x: exporting.check_export(w, x.corpus, holds_text=False)),
    "export open text": (VIEWERS, lambda w, x: exporting.export_posts(w, x.unrestricted)),
    "agree": (VIEWERS, lambda w, x: feedback.give_verdict(w, x.corpus, 9, x.run, True, True)),
    "follow up": (VIEWERS, lambda w, x: feedback.set_follow_up(w, x.corpus, 9, True)),
    "write a note": (VIEWERS, lambda w, x: feedback.set_note(w, x.corpus, 9, "a note")),
    "read objections": (CODERS, lambda w, x: feedback.objections(w, x.corpus)),
    "open the workbench": (CODERS, lambda w, x: sheets.coding_sheet(w, x.round, None)),
    "code": (CODERS, lambda w, x: refused_if(code(w, x.round, x.fresh_row, "stress"))),
    "export codes": (CODERS, lambda w, x: export_codes(w, x, with_text=False)),
    "export codes with text": (ADMINS, lambda w, x: export_codes(w, x, with_text=True)),
    "export reasons": (ADMINS, lambda w, x: exporting.export_predictions(w, x.run, reasons=True)),
    "export restricted text": (ADMINS, lambda w, x: exporting.export_posts(w, x.corpus)),
    "open adjudication": (ADMINS, lambda w, x: sheets.ruling_sheet(w, x.round, None, True)),
    "adjudicate": (ADMINS, rule),
    "draw a queue": (ADMINS, lambda w, x: queues.draw(w, x.corpus, queues.Queue.RANDOM)),
    "start a round": (ADMINS, lambda w, x: rounds.start_round(w, x.drawn)),
    "close a round": (ADMINS, lambda w, x: rounds.close_round(w, x.round)),
    "delete a round": (ADMINS, lambda w, x: rounds.delete_round(w, x.unused_round)),
    "plan a version": (ADMINS, lambda w, x: versions.plan_version(w, x.corpus)),
    "edit a codebook": (ADMINS, lambda w, x: codebooks.add_category(w, x.book, "New", "Meant", "Said", "y")),
    "edit terms": (ADMINS, lambda w, x: identity_terms.reset_terms(w)),
    "swap terms": (ADMINS, lambda w, x: swapping.audit_swaps(w, x.run, x.unrestricted)),
    "import posts": (ADMINS, lambda w, x: corpora.import_corpus(w, as_file(lab_posts()), "new")),
    "import answers": (ADMINS, lambda w, x: outside_runs.import_answers(w, x.corpus, ANSWERS, "new")),
    "import a run": (ADMINS, lambda w, x: bundles.import_run(w, x.bundle, "new")),
    "export a run": (ADMINS, lambda w, x: bundles.bundle_bytes(w, x.run)),
    "train": (ADMINS, lambda w, x: training.train(w, TRAINING)),
    "start training": (ADMINS, lambda w, x: background.start_training(w, TRAINING)),
    "start distilling": (ADMINS, lambda w, x: background.start_distilling(w, DISTILLING)),
    "start scoring": (ADMINS, lambda w, x: background.start_scoring(w, x.run, x.unrestricted)),
    "cancel a job": (ADMINS, lambda w, x: background.cancel_job(w, 1)),
    "dismiss a job": (ADMINS, lambda w, x: background.dismiss_job(w, 1)),
    "plan a study": (ADMINS, lambda w, x: studies.plan_study(w, studies.StudyRequest("lab", ["svm"]))),
    "prompt": (ADMINS, lambda w, x: prompt_orders.settle_prompt(w, x.prompt)),
    "rename a run": (ADMINS, lambda w, x: runs.rename_run(w, x.run, "new")),
    "delete a run": (ADMINS, lambda w, x: runs.delete_run(w, x.run)),
    "withdraw a post": (ADMINS, lambda w, x: erasing.withdraw(w, x.corpus, ["p9"])),
    "delete a corpus": (ADMINS, lambda w, x: erasing.delete_corpus(w, x.corpus)),
    "lift a restriction": (ADMINS, lambda w, x: corpora.set_restricted(w, x.corpus, False)),
    "back up": (ADMINS, lambda w, x: backups.backup(w, w.home.with_suffix(".zip"))),
    "add someone": (ADMINS, lambda w, x: people.add_person(w, "new", "admin")),
    "change a role": (ADMINS, lambda w, x: people.change_person(w, "viewer", "admin", [])),
    "revoke a link": (ADMINS, lambda w, x: people.revoke_person(w, "coder-a")),
    "read the log": (ADMINS, lambda w, x: activity.read_log(w)),
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    owner = open_workspace(tmp_path_factory.mktemp("roles") / "home")
    fill(owner)
    corpus = corpora.find_corpus(owner, "lab")
    others = lab_posts().assign(text=lambda posts: posts["text"] + " as a gay man")
    unrestricted = corpora.import_corpus(owner, as_file(others), "open")
    corpora.set_restricted(owner, unrestricted, False)
    for name, role in zip(ROLES[1:], ("admin", "coder", "coder", "coder", "admin"), strict=True):
        people.add_person(owner, name, role, [corpus, unrestricted])
    persons = {person.name: person for person in people.list_people(owner)}

    # Everyone is given posts to code first, so that only their role can be what stops them.
    row, fresh_row = 20, 21
    round_ = rounds.start_round(
        owner, draw_of(owner, corpus, row, fresh_row), [persons[n] for n in ROLES[1:]]
    )
    for name, category in (("coder", "stress"), ("admin", "no_stress")):
        assert not code(people.acting_as(owner, persons[name]), round_, row, category)
    people.revoke_person(owner, "revoked")
    people.change_person(owner, "outsider", "coder", [])
    people.change_person(owner, "viewer", "viewer", [corpus, unrestricted])

    run = runs.find_run(owner, "lab-logreg")
    scoring.score_corpus(owner, run, unrestricted)
    bundles.export_run(owner, run, bundle := owner.home.with_name("run.zip"))
    return SimpleNamespace(
        home=owner.home,
        persons=persons | {"visitor": VISITOR},
        corpus=corpus,
        unrestricted=unrestricted,
        run=run,
        bundle=bundle,
        round=round_,
        unused_round=rounds.start_round(owner, draw_of(owner, corpus, 22), [persons["coder-a"]]),
        drawn=draw_of(owner, corpus, 23),
        row=row,
        fresh_row=fresh_row,
        book=codebooks.load_codebook(owner, Task.ERRORS),
        prompt=prompt_orders.PromptRequest("model", "lab", base_url="http://127.0.0.1:1/v1"),
    )


@pytest.mark.parametrize("action", TABLE)
def test_each_role_may_do_what_the_table_says_and_a_refusal_changes_nothing(
    template, tmp_path, monkeypatch, action
):
    monkeypatch.setattr(background, "launch", lambda *_: 1)
    monkeypatch.setattr(distilling, "why_not_distil", lambda *_: None)
    allowed, do = TABLE[action]
    owner = open_workspace(shutil.copytree(template.home, tmp_path / "home"))
    succeeded = []
    for role in ROLES:
        before = rows_of(owner, but=())
        try:
            do(people.acting_as(owner, template.persons[role]), template)
        except UserError as refusal:
            assert role not in allowed, (role, refusal)
            assert rows_of(owner, but=()) == before
        else:
            succeeded.append(role)
    assert tuple(succeeded) == allowed
