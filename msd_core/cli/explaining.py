"""`msd explain`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import msd_core
from msd_core.cli import flags
from msd_core.cli.output import Json, columns, figure, notify, notify_about, progress_bar, show
from msd_core.schema import FACTORS, LABEL, OK

if TYPE_CHECKING:
    from msd_core.workspace.explaining.explanations import Explanation

_LISTED_WORDS = 10


def explain(
    run: flags.Run,
    text: Annotated[str, typer.Option("--text", metavar="TEXT", help="The post, or - for standard input.")],
    factor: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explain a factor, such as concealment.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show how much each word of a post moves a run's answer. The post is not stored."""
    from msd_core.workspace.explaining.explanations import explain_text

    workspace = msd_core.open_workspace()
    found = msd_core.find_run(workspace, run)
    if text == "-":
        # As bytes, since translating line ends would shift the offsets.
        text = sys.stdin.buffer.read().decode(errors="replace")
    with progress_bar() as listener:
        explanation = explain_text(workspace, found, text, factor or LABEL, listener)
    notify_about(found)
    if (status := explanation.answer["status"]) != OK:
        notify(f"Warning: do not rely on this probability ({status}).")
    if found.has_graph:
        notify("The words' scores explain the text branch. The probability mixes in the graph branch.")
    if unread := explanation.attribution.unread:
        notify(f"The run's recipe cuts long posts, so the last {unread:,} words were not read.")
    show(as_json, explanation.as_dict(), _describe(explanation))


def _describe(explanation: "Explanation") -> str:
    name, result = FACTORS.get(explanation.target, "stress").lower(), explanation.as_dict()
    words = explanation.table().assign(text=explanation.words.as_read)
    lines = [f"Probability of {name}: {figure(result['probability'])}"]
    for title, side in (
        ("Toward", words[words["score"] > 0].nlargest(_LISTED_WORDS, "score")),
        ("Away from", words[words["score"] < 0].nsmallest(_LISTED_WORDS, "score")),
    ):
        rows = [("", f"{score:+.3f}", text) for score, text in zip(side["score"], side["text"], strict=True)]
        lines += [f"{title} {name}:", columns(rows) or "  no word"]
    error = figure(result["completeness_error"])
    return "\n".join([*lines, f"Scores are log-odds, by {result['method']}. Completeness error: {error}."])
