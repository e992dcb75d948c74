"""`msd prompt` and `msd runs import-answers`."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, notify, notify_about, progress_bar, show
from msd_core.cli.scoring import describe
from msd_core.errors import UserError
from msd_core.schema import LABEL, TEST

if TYPE_CHECKING:
    from msd_core.store.records import Run
    from msd_core.store.workspace import Workspace
    from msd_core.workspace.prompting.orders import PromptOrder

_LISTED_ROWS = 10


def _option(flag: str, metavar: str, meaning: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=meaning)


Name = Annotated[str | None, _option("--name", "RUN", "The new run's name.")]


def prompt(
    corpus: flags.Corpus,
    model: Annotated[
        str,
        _option(
            "--model", "NAME", "roberta-large-mnli, smollm2, a hub name, a folder, or an endpoint's model."
        ),
    ],
    shots: Annotated[int, _option("--shots", "N", "How many training posts to show as examples.")] = 0,
    nearest: Annotated[
        bool, typer.Option("--nearest", help="Show each post's nearest as its shots.")
    ] = False,
    seed: Annotated[int, _option("--seed", "N", "For the draw of shots.")] = 0,
    wording: Annotated[
        str | None, _option("--prompt", "P", "minority-stress, stress, or a text file of your own.")
    ] = None,
    split: Annotated[str, _option("--split", "NAME", "train, validation, test or all.")] = TEST,
    limit: Annotated[int | None, _option("--limit", "N", "Ask about a fixed sample of N posts.")] = None,
    name: Name = None,
    preview: Annotated[bool, typer.Option("--preview", help="Print the prompt, and ask nothing.")] = False,
    tries: Annotated[int | None, _option("--try", "N", "Try N validation posts, and make no run.")] = None,
    backend: Annotated[str | None, _option("--backend", "B", "entailment, instruction or endpoint.")] = None,
    threshold: Annotated[
        float | None, _option("--threshold", "X", "A local model's; by default set on validation.")
    ] = None,
    base_url: Annotated[str | None, _option("--base-url", "URL", "An OpenAI-compatible endpoint.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Agree to send posts to another host.")] = False,
    max_tokens: Annotated[int | None, _option("--max-tokens", "N", "The longest answer.")] = None,
    concurrency: Annotated[int, _option("--concurrency", "N", "Requests at a time.")] = 4,
    per_minute: Annotated[float | None, _option("--per-minute", "N", "The most requests a minute.")] = None,
    timeout: Annotated[float, _option("--timeout", "S", "Seconds to wait for an answer.")] = 120,
    retries: Annotated[int, _option("--retries", "N", "Further attempts after a server error.")] = 4,
    as_json: Json = False,
) -> None:
    """Make a zero- or few-shot run. An endpoint's key is read from $OPENAI_API_KEY.

    An endpoint's answers are kept as they arrive: give the same command again to resume.
    """
    from msd_core.models.prompted.pace import Pace
    from msd_core.models.prompted.templates import ANY_STRESS
    from msd_core.workspace.prompting.asking import preview_prompt, prompt_run
    from msd_core.workspace.prompting.orders import PromptRequest, settle_prompt, usual_question

    workspace = msd_core.open_workspace()
    pace = Pace(concurrency=concurrency, per_minute=per_minute, timeout=timeout, retries=retries)
    request = PromptRequest(
        model, corpus, shots, nearest, seed, _template(wording), split, limit, name, backend, threshold,
        base_url, max_tokens, pace,
    )  # fmt: skip
    order = settle_prompt(workspace, request)
    if wording is None and usual_question(order.corpus) == ANY_STRESS:
        notify(
            "The prompt asks about stress of any kind, since few of this corpus's stress posts mention being "
            "LGBTQ+. To ask otherwise, give --prompt minority-stress, or a file of your own."
        )
    if preview:
        messages = preview_prompt(workspace, order)
        words = "\n\n".join(f"[{message['role']}]\n{_printable(message['content'])}" for message in messages)
        show(as_json, {"messages": messages, "template": order.prompt.template}, words)
    elif tries is not None:
        _try(workspace, order, tries, yes, as_json)
    else:
        consent = _agreed(workspace, order, yes)
        with _patiently(order), progress_bar() as listener:
            run = prompt_run(workspace, request, listener, consent)
        _report(
            workspace,
            run,
            split,
            {"seconds": run.facts.seconds},
            f"Made '{run.name}' in {run.facts.seconds:.0f} s.",
            as_json,
        )


def import_run(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="An id or a text, and an answer, on each row.")
    ],
    corpus: flags.Corpus,
    name: Name = None,
    answer: Annotated[str | None, _option("--answer", "COL", "The column that holds the answers.")] = None,
    reason: Annotated[str | None, _option("--reason", "COL", 'The column of reasons; "" for none.')] = None,
    text: flags.Text = None,
    id_column: flags.Id = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    as_json: Json = False,
) -> None:
    """Keep a model's answers that were made elsewhere as a run."""
    from msd_core.store.records import ImportedFacts
    from msd_core.workspace.prompting.outside_runs import import_answers

    workspace = msd_core.open_workspace()
    options = msd_core.ImportOptions(text=text, id=id_column, encoding=encoding, sheet=sheet)
    run = import_answers(
        workspace, msd_core.find_corpus(workspace, corpus), file, name, options, answer, reason
    )
    facts = run.facts
    assert isinstance(facts, ImportedFacts)
    problems = facts.problems
    for problem in problems[:_LISTED_ROWS]:
        notify(f"Row {problem.row} was not used. {problem.reason}.")
    if len(problems) > _LISTED_ROWS:
        notify(f"In all, {len(problems):,} rows were not used. --json lists them.")
    result = facts.model_dump(mode="json", include={"matched", "answer_column", "unmatched", "conflicts"})
    words = (
        f"Imported '{run.name}': answers to {facts.matched:,} posts, from the column '{facts.answer_column}'."
    )
    _report(workspace, run, TEST, result, words, as_json)


def _report(
    workspace: "Workspace", run: "Run", split: str, result: dict[str, Any], words: str, as_json: bool
) -> None:
    from msd_core.store.runs import load_scores
    from msd_core.workspace.contents.corpora import load_posts
    from msd_core.workspace.contents.predictions import count_abstentions

    notify_about(run)
    abstentions = count_abstentions(run)
    result = {"run": run.name, **result, "collapsed": run.facts.collapsed, "test": None}
    result |= {"abstained": sum(abstentions.values()), "abstentions": abstentions}
    words += f" It abstained on {result['abstained']:,}."
    if load_posts(run.corpus)[LABEL].notna().any():
        measured = {part: msd_core.evaluate(workspace, run, split=part) for part in (TEST, split)}
        result |= {part: evaluation.as_dict() for part, evaluation in measured.items()}
        words += (
            f" On {'all posts' if split == 'all' else f'the {split} split'}:\n{describe(measured[split])}"
        )
    for kind, remedy in (("no answer", "make the run again"), ("cut short", "raise --max-tokens")):
        if run.prompt and kind in abstentions:
            notify(f"For the abstentions that are '{kind}', {remedy}. Whole answers are not paid for twice.")
    if run.prompt and 2 * result["abstained"] > load_scores(run.folder).shape[0]:
        notify("Warning: most answers are abstentions. `--try 5` shows what the model says.")
    show(as_json, result, words)


def _try(workspace: "Workspace", order: "PromptOrder", count: int, yes: bool, as_json: bool) -> None:
    from msd_core.workspace.prompting.asking import try_out, try_prompt

    order = try_out(order, count)
    consent = _agreed(workspace, order, yes)
    with _patiently(order), progress_bar() as listener:
        tried = try_prompt(workspace, order, listener, consent)
    tried = tried.filter(["post_id", LABEL, "flagged", "status", "answer"])
    rows = [
        [" ".join(_printable(str(cell)).split())[:80] for cell in row] for row in tried.to_numpy(na_value="")
    ]
    show(as_json, {"tried": json.loads(tried.to_json(orient="records"))}, columns([list(tried), *rows]))


@contextmanager
def _patiently(order: "PromptOrder") -> Iterator[None]:
    """Ctrl-C waits for the answers in flight, which are paid for. A silent server makes that a long wait."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        notify("\nStoring the answers on their way. The same command resumes. Ctrl-C again quits at once.")
        raise KeyboardInterrupt

    usual = signal.getsignal(signal.SIGINT)
    if order.prompt.base_url and usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _agreed(workspace: "Workspace", order: "PromptOrder", yes: bool) -> bool:
    from msd_core.workspace.prompting.sending import describe_sending

    if not (sending := describe_sending(workspace, order)):
        return False
    notify(sending.summary)
    # A script's standard error is often a log, which is no place for a post.
    if sys.stderr.isatty() or not yes:
        notify(f"One of them:\n{_printable(sending.sample)}")
    else:
        notify("--preview prints a sample.")
    if not yes and not (sys.stdin.isatty() and typer.confirm(f"Send them to {sending.host}?", err=True)):
        raise UserError("Nothing was sent. To agree in a script, add --yes.")
    return True


def _template(wording: str | None) -> str | None:
    from msd_core.models.prompted.templates import QUESTIONS

    if wording is None or wording in QUESTIONS:
        return wording
    try:
        return Path(wording).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, ValueError):
        raise UserError(
            f"Give --prompt {' or '.join(QUESTIONS)}, or the path of a UTF-8 text file."
        ) from None


def _printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return "".join(character for character in text if character.isprintable() or character == "\n")
