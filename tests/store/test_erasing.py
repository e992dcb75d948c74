import io
import shutil
import sqlite3
import sys
from contextlib import closing

import pandas as pd
import pytest

from msd_core.corpus.options import ImportOptions
from msd_core.errors import UserError
from msd_core.store import corpora
from msd_core.store.corpora import all_versions
from msd_core.store.erasure import erasing
from msd_core.store.files.keeping import keep_backup, kept_backups
from msd_core.store.files.layout import ERASED
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.access.people import acting_as, list_people
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.background.starting import list_jobs, start_training
from msd_core.workspace.browsing.feedback import set_note
from msd_core.workspace.contents.corpora import find_corpus, import_corpus, list_corpora, load_posts
from msd_core.workspace.contents.exporting import export_posts, save_export
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import find_run, list_runs
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.modelling.scoring import raw_scores, score_corpus
from msd_core.workspace.modelling.training import TrainingRequest, settle, train
from msd_core.workspace.modelling.training import carry_out as finish_training
from msd_core.workspace.prompting.asking import prompt_run
from msd_core.workspace.prompting.orders import PromptRequest
from msd_core.workspace.prompting.outside_runs import import_answers
from msd_core.workspace.safekeeping.backups import restore
from msd_core.workspace.safekeeping.erasing import carry_out, delete_corpus, plan_withdrawal, withdraw
from msd_core.workspace.studies.running import StudyRequest, plan_study, run_study
from tests.prompting.stub import Stub, completion
from tests.store.lab import MARKED_ID, MARKED_ROWS, MARKER, as_file, files_holding, lab_posts, rows_of

AUTHOR = {"authors": ["u/Secret_Writer"]}


def spread_everywhere(workspace, tmp_path):
    """Into a study, an LLM's answers, word pairs, another corpus, its scoring and an automatic backup."""
    run_study(workspace, plan_study(workspace, StudyRequest("lab", ["naive-bayes"], seeds=1)))
    (tmp_path / "pairs.toml").write_text("tfidf = { ngrams = 2, min_posts = 1 }")
    train(workspace, TrainingRequest("logreg", "lab", "pairs", recipe=str(tmp_path / "pairs.toml")))
    with Stub() as stub:
        stub.respond = lambda body: completion("Yes. " + " ".join(m["content"] for m in body["messages"][1:]))
        prompt_run(
            workspace, PromptRequest("llm", "lab", base_url=stub.url, shots=4, nearest=True, name="llm")
        )
    other = import_corpus(workspace, as_file(lab_posts()[["text"]][:9]), "other")
    score_corpus(workspace, find_run(workspace, "pairs"), other)
    keep_backup(workspace.home, "restore")


def test_a_withdrawn_author_is_in_no_byte_and_all_else_is_as_it_was(graph_lab, tmp_path):
    lab = graph_lab
    spread_everywhere(lab, tmp_path)
    corpus = find_corpus(lab, "lab")
    pseudonym = load_posts(corpus)["author"][0]
    needles = (MARKER, MARKED_ID, pseudonym, "very private thing")
    holding = {path.name for path in files_holding(lab.home, *needles)}
    assert holding == {
        "catalogue.sqlite",
        *(f"{name}.parquet" for name in ("posts", "scores", "terms", "words")),
    }
    versions = [
        load_posts(version, True) for version in all_versions(lab).values() if version.id == corpus.id
    ]
    before = {run.name: load_predictions(lab, run) for run in list_runs(lab)}

    plan = withdraw(lab, corpus, **AUTHOR)
    assert not files_holding(lab.home, *needles, "secret_writer")
    assert plan.posts == 6 and "2 posts in 'other' with the same text: post-1, post-2" in plan.goes
    assert list(load_posts(find_corpus(lab, "other")).index) == list(range(2, 9))
    now = [version for version in all_versions(lab).values() if version.id == corpus.id]
    for old, new in zip(versions, now, strict=True):
        pd.testing.assert_frame_equal(load_posts(new, True), old.drop(index=MARKED_ROWS))
        assert (new.report.posts, new.report.splits) == (116, {"train": 58, "validation": 29, "test": 29})
    for run in list_runs(lab):
        stored, old = load_predictions(lab, run), before[run.name].drop(index=MARKED_ROWS)
        pd.testing.assert_frame_equal(stored.filter(regex="^(p_|flagged)"), old.filter(regex="^(p_|flagged)"))
        assert run.facts.test == evaluate(lab, run).metrics and run.facts.test.n == 29
        if run.blueprint:
            fresh = raw_scores(run, load_posts(run.corpus))
            pd.testing.assert_frame_equal(fresh, old[fresh.columns], atol=1e-6)
    rows = rows_of(lab)
    assert ({code.row for code in rows["codes"]}, len(rows["assignments"])) == ({2, 3}, 116)
    assert [len(rows[table]) for table in ("verdicts", "bookmarks", "cells", "scorings")] == [1, 1, 1, 1]
    assert read_log(lab).loc[0, "detail"] == "Withdrew 6 posts"
    (kept,) = kept_backups(lab.home)
    assert len(load_posts(find_corpus(restore(kept, tmp_path / "new").workspace, "lab"))) == 116


def test_a_deleted_corpus_takes_all_that_was_made_from_it(lab, tmp_path):
    spread_everywhere(lab, tmp_path)
    plan = delete_corpus(lab, find_corpus(lab, "lab"))
    assert "9 posts in 'other' with the same text: post-1, post-2, post-3, post-4, post-5, …" in plan.stays
    assert not files_holding(lab.home, MARKED_ID, "on day 100")
    delete_corpus(lab, find_corpus(lab, "other"))
    assert not files_holding(lab.home, MARKER, "as I noted")
    filled = {table for table, rows in rows_of(lab).items() if rows}
    assert filled == {"corpora", "versions", "people", "codebooks"}
    assert [corpus.name for corpus in list_corpora(lab)] == ["demo"]
    assert len([path for path in (lab.home / "files").iterdir() if path.is_dir()]) == 1


def test_the_commands_list_what_goes_and_ask(lab, command, msd, monkeypatch):
    train(lab, TrainingRequest("svm", "lab", "lab-svm", recipe="paper"))
    asking = ("withdraw", "--corpus", "lab", "--post", f"{MARKED_ID}0")
    for arguments in (asking, ("delete", "lab")):
        for answer in ("n\n", ""):
            before = rows_of(lab)
            monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
            refused = command(*arguments)
            assert (refused.status, rows_of(lab)) == (2, before) and MARKER not in refused.err
            assert "coding action" in refused.err and "--yes" in refused.err
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\ny\n"))
    assert "word counts in 'lab-svm'" in command(*asking).err
    assert [run.name for run in list_runs(lab)] == ["outside"]
    assert msd("withdraw", "--corpus", "lab", "--author", "secret_writer", "--yes")["withdrawn"] == 3
    for flags, why in (
        ((), "--post"),
        (("--post", "nope"), "that id"),
        (("--author", "real_name"), "that author"),
    ):
        refused = command("withdraw", "--corpus", "lab", *flags, "--yes")
        assert refused.status == 2 and why in refused.err and "real_name" not in refused.err
    assert command("delete", "demo", "--yes").status == 2
    assert msd("delete", "lab", "--yes")["posts"] == 116


def test_what_cannot_be_removed_is_reported(lab):
    text = load_posts(find_corpus(lab, "lab"))["text"][0]
    rows = [("a", "Thank you!", "ann"), ("b", "Thank you!", "bo"), ("c", f"> {text}\nSame here", "cy")]
    rows.append(("d", "Something else that they wrote", "secret_writer"))
    other = import_corpus(lab, as_file(pd.DataFrame(rows, columns=["id", "text", "author"])), "other")
    set_note(lab, other, 1, text)
    stays = plan_withdrawal(lab, find_corpus(lab, "lab"), **AUTHOR).stays
    assert "1 post in 'other' quoting the text in full: c" in stays
    assert "1 post in 'other' by the same author: d" in stays
    assert "The text where someone typed it in: bookmarks" in stays
    assert "another id and author: b" in withdraw(lab, other, ["a"]).stays[0]
    assert load_posts(find_corpus(lab, "other"))["post_id"].tolist() == ["b", "c", "d"]


def test_a_backup_that_cannot_be_rewritten_goes_whole_if_it_has_the_post(lab):
    old = keep_backup(lab.home, "upgrade-from-0001")
    with closing(sqlite3.connect(old / "catalogue.sqlite")) as catalogue:
        catalogue.executescript("UPDATE alembic_version SET version_num = '0001'")
    later = import_corpus(lab, as_file(pd.DataFrame({"text": ["A later post", "And another"]})), "later")
    withdraw(lab, later, ["post-1"])
    assert old.exists()
    assert any(
        line.startswith("All of the automatic")
        for line in withdraw(lab, find_corpus(lab, "lab"), **AUTHOR).goes
    )
    assert not files_holding(lab.home, MARKER)


def test_work_begun_before_a_withdrawal_cannot_bring_the_post_back(lab):
    def withdraw_meanwhile(_):
        if not list_jobs(lab):
            start_training(lab, TrainingRequest("mlp", "lab"))
            assert any("stopped" in line for line in withdraw(lab, order.corpus, **AUTHOR).goes)

    order = settle(lab, TrainingRequest("naive-bayes", "lab"))
    with pytest.raises(UserError, match="was withdrawn"):
        finish_training(lab, order, withdraw_meanwhile)
    assert [job.state for job in list_jobs(lab)] == ["cancelled"]
    assert not files_holding(lab.home, MARKER)


def test_a_run_saved_during_a_withdrawal_is_cleaned_too(lab, monkeypatch):
    plan = erasing.plan_rewrites

    def plan_then_train(*arguments):
        rewrites = list(plan(*arguments))
        if len(list_runs(lab)) == 2:
            train(lab, TrainingRequest("naive-bayes", "lab"))
        return rewrites

    monkeypatch.setattr(erasing, "plan_rewrites", plan_then_train)
    withdraw(lab, find_corpus(lab, "lab"), **AUTHOR)
    assert len(list_runs(lab)) == 3 and not files_holding(lab.home, MARKER)


def test_a_crash_just_after_the_commit_is_cleaned_up_by_the_next_to_open(lab, tmp_path, monkeypatch):
    delete_rows, crashed = erasing._delete_rows, tmp_path / "crashed"

    def commit_and_crash(connection, *arguments):
        delete_rows(connection, *arguments)
        connection.connection.commit()
        shutil.copytree(lab.home, crashed)

    monkeypatch.setattr(erasing, "_delete_rows", commit_and_crash)
    withdraw(lab, find_corpus(lab, "lab"), **AUTHOR)
    assert files_holding(crashed, MARKER)
    assert find_corpus(open_workspace(crashed), "lab").report.posts == 116
    assert not files_holding(crashed, MARKER)


def test_an_export_prepared_before_a_withdrawal_is_refused(lab, tmp_path):
    corpus = find_corpus(lab, "lab")
    table = export_posts(lab, corpus)
    withdraw(lab, corpus, **AUTHOR)
    with pytest.raises(UserError, match="withdrawn or deleted since"):
        save_export(lab, table, tmp_path / "posts.csv", corpus, "posts", holds_text=True)
    assert not (tmp_path / "posts.csv").exists()


def test_another_process_drops_its_caches(lab):
    load_posts(find_corpus(lab, "lab"))
    open_workspace(lab.home)
    assert corpora._read.cache_info().currsize
    (lab.home / ERASED).write_text("by another process")
    open_workspace(lab.home)
    assert not corpora._read.cache_info().currsize


def test_only_an_admin_erases_and_only_what_was_listed(lab):
    corpus, coder = find_corpus(lab, "lab"), acting_as(lab, list_people(lab)[-1])
    plan = plan_withdrawal(lab, corpus, **AUTHOR)
    for attempt in (lambda: delete_corpus(coder, corpus), lambda: carry_out(coder, plan)):
        with pytest.raises(NotAllowedError):
            attempt()
    import_corpus(lab, as_file(lab_posts()), "copy")
    with pytest.raises(UserError, match="have changed"):
        carry_out(lab, plan)


def test_importing_the_original_file_again_leaves_withdrawn_posts_out(lab):
    withdraw(lab, find_corpus(lab, "lab"), **AUTHOR)
    report = import_corpus(lab, as_file(lab_posts()), "again").report
    assert (report.posts, [row.reason for row in report.skipped]) == (116, ["withdrawn"] * 4)
    assert not files_holding(lab.home, MARKER)
    readmitted = import_corpus(lab, as_file(lab_posts()), "anew", options=ImportOptions(readmit=True))
    assert readmitted.report.posts == 120


def test_an_id_that_was_hidden_at_import_still_finds_its_post(lab):
    posts = lab_posts().assign(id=lambda posts: "https://example.org/" + posts["id"])
    posts["text"] += " elsewhere"
    corpus = import_corpus(lab, as_file(posts), "linked")
    assert import_answers(lab, corpus, as_file(posts[["id"]].assign(answer="yes"))).facts.matched == 120
    assert plan_withdrawal(lab, corpus, ["https://example.org/p9"]).rows == {9}


def test_an_export_holds_an_llms_reasons_only_on_request(lab, msd, tmp_path):
    for flags, quotes in (([], False), (["--reasons"], True)):
        msd("export", "predictions", "outside", "--out", "answers.csv", *flags)
        assert (MARKER in (tmp_path / "answers.csv").read_text("utf-8")) == quotes
