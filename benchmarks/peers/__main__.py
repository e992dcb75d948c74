"""Print the table of docs/benchmarks.md. MSD_PRECISION=fp32 gives that of a processor without bf16."""

import tempfile
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer

import msd_core
from benchmarks.peers import fine_tuning, graph
from benchmarks.peers.rows import HEADER, Row
from benchmarks.peers.scoring import Scoring
from msd_core.models.neural.device import pick_device
from msd_core.store.records import Run
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.runs import list_runs


class Part(StrEnum):
    F1 = "f1"
    PACE = "pace"
    SCORING = "scoring"
    BULK = "bulk"
    GRAPH = "graph"
    STEP = "step"


def main(
    run: Annotated[str, typer.Argument(help="A `roberta` run. It is distilled, unless it has been.")],
    part: Annotated[list[Part] | None, typer.Option(help="By default, all.")] = None,
    keep: Annotated[Path | None, typer.Option(help="A folder for finished seeds, to resume from.")] = None,
    recipe: Annotated[
        list[str] | None, typer.Option(help="For `f1`; by default, brisk. The peer gets the first's epochs.")
    ] = None,
    seeds: int = 3,
    sample: Annotated[int, typer.Option(help="How many posts `pace` trains on.")] = 320,
) -> None:
    workspace, device = msd_core.open_workspace(), pick_device()
    large = msd_core.find_run(workspace, run)
    assert large.blueprint, "The run must be a trained one."
    posts, model = load_posts(large.corpus), large.blueprint.model

    def cascade() -> Run:
        for made in list_runs(workspace):
            if made.blueprint and made.blueprint.teacher and made.blueprint.teacher.run_id == large.id:
                return made
        return msd_core.distil(workspace, msd_core.DistillingRequest(run))

    with tempfile.TemporaryDirectory() as scratch:
        kept = keep or Path(scratch)
        kept.mkdir(parents=True, exist_ok=True)
        parts: dict[Part, Callable[[], Iterator[Row]]] = {
            Part.F1: lambda: fine_tuning.time_to_f1(posts, model, recipe or ["brisk"], seeds, kept),
            Part.PACE: lambda: fine_tuning.pace(posts, model, sample),
            Part.SCORING: lambda: Scoring(workspace, large, kept).beside_pipeline(),
            Part.BULK: lambda: Scoring(workspace, large, kept).beside_onnx(cascade()),
            Part.GRAPH: lambda: graph.building(posts),
            Part.STEP: lambda: graph.stepping(posts),
        }
        processor = torch.cpu.get_capabilities().get("cpu_name")
        print(f"{processor}, {torch.get_num_threads()} threads, {device}\n\n{HEADER}", flush=True)
        for name in part or Part:
            for row in parts[name]():
                print(row.markdown(), flush=True)


typer.run(main)
