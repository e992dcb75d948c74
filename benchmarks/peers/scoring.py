"""Scoring the test posts from a file. Every model is loaded, and has scored a few posts, beforehand."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import f1_score

import msd_core
from benchmarks.peers.rows import Row, in_turn, timed
from benchmarks.peers.scorers import Scorer, default_pipeline, export_int8, onnx_runtime
from msd_core.schema import LABEL, TEST, VALIDATION
from msd_core.store.records import Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.contents.corpora import load_posts

_ONNX_BATCHES = (1, 4, 16)
_TRIAL_POSTS = 96


class Scoring:
    def __init__(self, workspace: Workspace, run: Run, kept: Path) -> None:
        self.workspace, self.run, self.kept = workspace, run, kept
        posts = load_posts(run.corpus)
        self.test, self.file = posts[posts["split"] == TEST], kept / "test-posts.csv"
        self.trial = posts.loc[posts["split"] == VALIDATION, "text"].tolist()[:_TRIAL_POSTS]
        self.test[["post_id", "text"]].to_csv(self.file, index=False)

    def beside_pipeline(self) -> Iterator[Row]:
        rates, (ours, theirs) = self._race(self.run, default_pipeline(self.run), rounds=1)
        quality = f"{(ours == theirs).mean():.1%} of labels equal to fp32's"
        yield Row.of_rates("Scoring a file", "The pipeline's defaults", *rates, quality)

    def beside_onnx(self, cascade: Run) -> Iterator[Row]:
        """ONNX Runtime gets the batch size that is fastest on some validation posts."""
        file = export_int8(self.run, self.kept)
        scorers = (onnx_runtime(self.run, file, batch) for batch in _ONNX_BATCHES)
        fastest = min(scorers, key=lambda scorer: timed(partial(scorer, self.trial), repeats=2)[0])
        rates, flags = self._race(cascade, fastest, rounds=3)
        ours, theirs = (f1_score(self.test[LABEL].astype(bool), side) for side in flags)
        quality = (
            f"Test F1: ours {ours:.3f}, theirs {theirs:.3f}, the run's {self.run.facts.test.f1 or 0:.3f}"
        )
        yield Row.of_rates("Bulk scoring", "ONNX Runtime int8", *rates, quality)

    def _race(
        self, run: Run, peer: Scorer, rounds: int
    ) -> tuple[tuple[float, float], list[NDArray[np.bool_]]]:
        """Each side's posts a second, and its flags. Ours also redacts, calibrates and judges familiarity."""
        msd_core.predict_texts(run, self.trial[:8])
        peer(self.trial[:8])
        sides = [
            lambda: msd_core.predict_file(self.workspace, run, self.file)["raw_probability"].to_numpy(),
            lambda: peer(pd.read_csv(self.file)["text"].tolist()),
        ]
        ours, theirs = in_turn(sides, rounds)
        flags = [scores >= run.facts.rule.threshold for _, scores in (ours, theirs)]
        return (len(self.test) / ours[0], len(self.test) / theirs[0]), flags
