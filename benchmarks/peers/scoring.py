"""Scoring the test posts from a file. Every model is loaded, and has scored a few posts, beforehand."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import f1_score

import msd_core
from benchmarks.peers.rows import Row, timed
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
        (our_rate, ours), (their_rate, theirs) = (
            self._ours(self.run),
            self._theirs(default_pipeline(self.run)),
        )
        quality = f"{(ours == theirs).mean():.1%} of labels equal to fp32's"
        yield Row.of_rates("Scoring a file", "The pipeline's defaults", our_rate, their_rate, quality)

    def beside_onnx(self, cascade: Run) -> Iterator[Row]:
        """ONNX Runtime gets the batch size that is fastest on some validation posts."""
        file = export_int8(self.run, self.kept)
        scorers = (onnx_runtime(self.run, file, batch) for batch in _ONNX_BATCHES)
        fastest = min(scorers, key=lambda scorer: timed(partial(scorer, self.trial), repeats=2)[0])
        (our_rate, ours), (their_rate, theirs) = self._ours(cascade), self._theirs(fastest)
        f1s = (f1_score(self.test[LABEL].astype(bool), flags) for flags in (ours, theirs))
        quality = "Test F1: ours {:.3f}, theirs {:.3f}, the run's {:.3f}".format(*f1s, self.run.facts.test.f1)
        yield Row.of_rates("Bulk scoring", "ONNX Runtime int8", our_rate, their_rate, quality)

    def _ours(self, run: Run) -> tuple[float, NDArray[np.bool_]]:
        """As `msd predict` does it, with redaction and calibration."""
        msd_core.predict_texts(run, self.trial[:8])
        seconds, table = timed(lambda: msd_core.predict_file(self.workspace, run, self.file))
        return len(table) / seconds, table["raw_probability"].to_numpy() >= run.facts.rule.threshold

    def _theirs(self, scorer: Scorer) -> tuple[float, NDArray[np.bool_]]:
        scorer(self.trial[:8])
        seconds, scores = timed(lambda: scorer(pd.read_csv(self.file)["text"].tolist()))
        return len(scores) / seconds, scores >= self.run.facts.rule.threshold
