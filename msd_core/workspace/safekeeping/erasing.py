"""Delete a corpus, or withdraw posts: first a plan to confirm, then the deed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msd_core.corpus.messages import counted
from msd_core.errors import UserError
from msd_core.jobs.processes import cancel, current_jobs
from msd_core.store.corpora import all_versions, latest_versions, load_posts
from msd_core.store.erasure.erasing import Erasure, erase, find_marked
from msd_core.store.erasure.kept_copies import Leaving, clean_backups, learners
from msd_core.store.erasure.withdrawn import load_marks, marks_of, save_marks
from msd_core.store.files.disk import explaining
from msd_core.store.files.layout import upkeep_lock
from msd_core.store.records import Corpus, Job
from msd_core.store.runs import all_runs
from msd_core.store.studies import all_studies
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.safekeeping.consequences import what_goes, what_stays
from msd_core.workspace.safekeeping.naming import named_posts


@dataclass(frozen=True)
class Plan:
    """What a deletion or a withdrawal would do. Its sentences quote no post."""

    corpus: Corpus
    rows: frozenset[int] | None  # None for the whole corpus.
    posts: int  # In every corpus, copies included.
    goes: tuple[str, ...]
    stays: tuple[str, ...]
    learners: tuple[str, ...]  # The runs that learnt from the posts, whether or not they are to be deleted.
    erasure: Erasure
    leaving: Leaving


def plan_deletion(workspace: Workspace, corpus: Corpus) -> Plan:
    require(workspace, Action.MANAGE, corpus)
    if corpus.fictional:
        raise UserError("The demo corpus is always there. Its runs can be deleted with `msd runs delete`.")
    corpus = _as_it_is_now(workspace, corpus)
    posts = load_posts(corpus)
    leaving = posts
    for other in latest_versions(workspace):
        if other.id != corpus.id:
            leaving = leaving[~leaving["text_key"].isin(load_posts(other)["text_key"])]
    versions = tuple(version for version in all_versions(workspace).values() if version.id == corpus.id)
    erasure = Erasure(corpora=frozenset([corpus.id]))
    return _plan(workspace, corpus, None, erasure, Leaving(marks_of(leaving, {}), versions))


def plan_withdrawal(
    workspace: Workspace,
    corpus: Corpus,
    posts: Sequence[str] = (),
    authors: Sequence[str] = (),
    delete_runs: bool = False,
) -> Plan:
    """For the `posts` with these ids and all by these `authors`, named as in the file or by pseudonym."""
    require(workspace, Action.MANAGE, corpus)
    corpus = _as_it_is_now(workspace, corpus)
    chosen = named_posts(corpus, posts, authors, workspace.secret)
    marks = marks_of(chosen, load_marks(workspace.home))
    rows = frozenset(chosen.index.tolist())
    return _plan(workspace, corpus, rows, find_marked(workspace, marks), Leaving(marks, (), delete_runs))


def carry_out(workspace: Workspace, plan: Plan) -> None:
    """Do what `plan` says. It cannot be undone."""
    require(workspace, Action.MANAGE, plan.corpus)
    home, erasure = workspace.home, plan.erasure
    with explaining(home), upkeep_lock(home):
        _as_it_is_now(workspace, plan.corpus)
        if plan.rows is not None and replace(erasure, runs=frozenset()) != find_marked(
            workspace, plan.leaving.marks
        ):
            raise UserError("The corpora have changed since that list was made. Ask for it again.")
        for job in _jobs_at_work(workspace, erasure):
            cancel(workspace, job.id)
        # The workspace itself comes last: until then, asking again after a crash finds the posts again.
        clean_backups(home, plan.leaving)
        if plan.rows is not None:
            save_marks(home, load_marks(home) | plan.leaving.marks)
        erase(workspace, erasure)
    deed = "The corpus, with" if plan.rows is None else "Withdrew"
    runs = f", and deleted {counted(len(erasure.runs), 'run')}" if erasure.runs else ""
    record(workspace, Event.DELETION, plan.corpus, f"{deed} {counted(plan.posts, 'post')}{runs}")


def delete_corpus(workspace: Workspace, corpus: Corpus) -> Plan:
    """Delete a corpus with all that was made from it, without asking. `plan_deletion` says what would go."""
    carry_out(workspace, plan := plan_deletion(workspace, corpus))
    return plan


def withdraw(
    workspace: Workspace,
    corpus: Corpus,
    posts: Sequence[str] = (),
    authors: Sequence[str] = (),
    delete_runs: bool = False,
) -> Plan:
    """Withdraw posts and their copies, without asking. `plan_withdrawal` says what would go."""
    carry_out(workspace, plan := plan_withdrawal(workspace, corpus, posts, authors, delete_runs))
    return plan


def _plan(
    workspace: Workspace, corpus: Corpus, rows: frozenset[int] | None, erasure: Erasure, leaving: Leaving
) -> Plan:
    learnt = learners(workspace, erasure)
    if leaving.with_runs:
        erasure = replace(erasure, runs=frozenset(run.id for run in learnt))
    emptied = [other for other in latest_versions(workspace) if other.id in erasure.corpora]
    return Plan(
        corpus=corpus,
        rows=rows,
        posts=sum(map(len, erasure.rows.values())) + sum(other.report.posts for other in emptied),
        goes=tuple(what_goes(workspace, corpus, rows, erasure, leaving, _jobs_at_work(workspace, erasure))),
        stays=tuple(what_stays(workspace, corpus, rows, erasure, learnt)),
        learners=tuple(run.name for run in learnt),
        erasure=erasure,
        leaving=leaving,
    )


def _as_it_is_now(workspace: Workspace, corpus: Corpus) -> Corpus:
    for latest in latest_versions(workspace):
        if latest.id == corpus.id:
            return latest
    raise UserError(f"The corpus '{corpus.name}' has been deleted already.")


def _jobs_at_work(workspace: Workspace, erasure: Erasure) -> list[Job]:
    """The active jobs that have read, or will read, what is to go."""
    ids = {
        "version_id": {key for key, corpus in all_versions(workspace).items() if erasure.touches(corpus)},
        "study_id": {study.id for study in all_studies(workspace) if erasure.touches(study.corpus)},
        "run_id": {run.id for run in all_runs(workspace) if erasure.touches(run.corpus)},
    }
    return [
        job
        for job in current_jobs(workspace)
        if job.active and any(job.request.get(name) in wanted for name, wanted in ids.items())
    ]
