"""Back up, restore, delete and withdraw, and send a run to a colleague."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, figure, notify, notify_about, show
from msd_core.errors import UserError

if TYPE_CHECKING:
    from msd_core.workspace.safekeeping.erasing import Plan

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")], as_json: Json = False
) -> None:
    """Write the whole workspace to one file. The dashboard may be running."""
    from msd_core.workspace.safekeeping import backups

    made = backups.backup(msd_core.open_workspace(), file)
    if made.damaged:
        notify(f"Warning: the files of {', '.join(made.damaged)} were damaged already.")
    if not made.logged:
        notify("Warning: the backup is whole, but the workspace's disk had no room to log it.")
    notify("It holds every post and is not encrypted. Keep it as safe as the workspace.")
    show(
        as_json,
        {"file": str(made.path), "bytes": made.bytes, "corpora": made.corpora, "runs": made.runs},
        f"Backed up to {file} ({made.bytes / 1e6:,.1f} MB).",
    )


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or an automatic backup's folder.")],
    as_json: Json = False,
) -> None:
    """Replace the workspace with a backup. What is there now is kept as an automatic backup."""
    from msd_core.corpus.messages import counted
    from msd_core.workspace.safekeeping import backups

    done = backups.restore(file)
    for notice in done.notices:
        notify(notice)
    kept = str(done.kept) if done.kept else None
    undo = f"\nWhat was there is kept in {kept}. To go back, restore that folder." if kept else ""
    show(
        as_json,
        {"corpora": done.corpora, "runs": done.runs, "withdrawn": done.withdrawn, "kept": kept},
        f"Restored {', '.join(done.corpora)}, and {counted(done.runs, 'run')}.{undo}",
    )


def delete(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="A corpus's name.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Delete a corpus, with its runs, studies, codes and feedback."""
    from msd_core.workspace.safekeeping.erasing import carry_out, plan_deletion

    workspace = msd_core.open_workspace()
    plan = plan_deletion(workspace, msd_core.find_corpus(workspace, corpus))
    _describe(plan)
    if not yes:
        _confirm()
    carry_out(workspace, plan)
    result = {"deleted": plan.corpus.name, "posts": plan.posts, "removed": plan.goes, "left": plan.stays}
    show(as_json, result, f"Deleted '{plan.corpus.name}'.")


def withdraw(
    corpus: flags.Corpus,
    posts: Annotated[
        list[str] | None, typer.Option("--post", metavar="ID", help="A post's id. It can be repeated.")
    ] = None,
    authors: Annotated[
        list[str] | None,
        typer.Option("--author", metavar="NAME", help="An author's name or pseudonym. It can be repeated."),
    ] = None,
    delete_runs: Annotated[
        bool, typer.Option("--delete-runs", help="Also delete the runs that learnt from the posts.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove a post, or all of an author's, from everywhere in the workspace."""
    from msd_core.corpus.messages import counted
    from msd_core.workspace.safekeeping.erasing import carry_out, plan_withdrawal

    workspace = msd_core.open_workspace()
    asked = (workspace, msd_core.find_corpus(workspace, corpus), posts or (), authors or ())
    plan = plan_withdrawal(*asked, delete_runs)
    _describe(plan)
    offer = f"Also delete {counted(len(plan.learners), 'run')} that learnt from it?"
    if not yes:
        _confirm()
        if plan.learners and not delete_runs and _asks(offer):
            plan = plan_withdrawal(*asked, delete_runs=True)
    carry_out(workspace, plan)
    kept = () if plan.erasure.runs else plan.learners
    if kept:
        notify(f"To remove what was learnt, use `msd runs delete` on: {', '.join(kept)}.")
    result = {"withdrawn": plan.posts, "removed": plan.goes, "left": plan.stays, "learnt_by": kept}
    show(as_json, result, f"Withdrew {counted(plan.posts, 'post')}.")


def export_run(
    run: flags.Run,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The file to write, such as a.msdrun.")],
    as_json: Json = False,
) -> None:
    """Write a trained run to one file for a colleague, with no post in it."""
    from msd_core.workspace.safekeeping import bundles

    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    size = bundles.export_run(workspace, found, out).stat().st_size
    notify(bundles.REVEALS)
    show(as_json, {"run": found.name, "out": str(out), "bytes": size}, f"Wrote {out} ({size / 1e6:,.1f} MB).")


def import_run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `msd runs export` wrote.")],
    name: Annotated[str | None, typer.Option(metavar="RUN", help="By default, the name it had.")] = None,
    as_json: Json = False,
) -> None:
    """Add a colleague's run. Nothing in the file is run as code."""
    from msd_core.workspace.safekeeping import bundles

    run = bundles.import_run(msd_core.open_workspace(), file, name)
    notify_about(run)
    show(
        as_json,
        {"run": run.name, "test": run.facts.test.model_dump()},
        f"Imported '{run.name}': {run.title}, with a test F1 of {figure(run.facts.test.f1)}.",
    )


def _describe(plan: "Plan") -> None:
    for heading, lines in (("This removes, for good:", plan.goes), ("It does not remove:", plan.stays)):
        notify("\n  - ".join([heading, *lines]))


def _confirm() -> None:
    if not _asks("Go ahead?"):
        raise UserError("Nothing was removed. Answer y, or add --yes.")


def _asks(question: str) -> bool:
    """With nobody to ask, the answer is no."""
    try:
        return typer.confirm(question, err=True)
    except typer.Abort:
        notify("")
        return False
