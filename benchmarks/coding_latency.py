"""Time the workbench in Chromium: from a key press to the next post, and to the server's acknowledgement.

python -m benchmarks.coding_latency [--posts 12645] [--presses 100]

Two queues are timed: a run's errors, and the worst case, in which one coder is to label the whole corpus.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.browser import chromium
from benchmarks.corpora import synthetic_posts
from msd_core.corpus.source import Source
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace, open_workspace
from msd_core.workspace.background.starting import cancel_job, list_jobs
from msd_core.workspace.coding.queues import Draw, Queue, draw
from msd_core.workspace.coding.rounds import start_round
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.dashboard import Dashboard, Tab
from tests.browser.probe import without_models

# A wait runs from the key's own time stamp until the frame that shows the result has been painted.
_NOTE_PRESSES = "addEventListener('keydown', event => { window.pressed = event.timeStamp }, true)"
_AWAIT_CHANGE = """(bench, selector) => {
    const element = bench.querySelector(selector), before = element.textContent;
    window.waited = new Promise(resolve => {
        const observer = new MutationObserver(() => {
            if (element.textContent === before) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - window.pressed)));
        });
        observer.observe(element, {childList: true});
    });
}"""


def _import(workspace: Workspace, posts: pd.DataFrame, name: str) -> Corpus:
    return import_corpus(workspace, Source("posts.csv", posts.to_csv(index=False).encode()), name)


def _queues(workspace: Workspace, count: int) -> dict[str, Draw]:
    posts = synthetic_posts(count)[["post_id", "text", "label_minority_stress"]]
    labelled = _import(workspace, posts, "labelled")
    unlabelled = _import(workspace, posts[["post_id"]].assign(text=posts["text"] + " unseen"), "unlabelled")
    run = train(workspace, TrainingRequest("logreg", labelled.name))
    return {
        "a run's errors": draw(workspace, labelled, Queue.ERRORS, run),
        "the whole corpus": draw(workspace, unlabelled, Queue.RANDOM),
    }


def _press(tab: Tab, key: str, watched: str) -> float:
    tab.page.locator(".bench").evaluate(_AWAIT_CHANGE, watched)
    tab.page.keyboard.press(key)
    return float(tab.page.evaluate("window.waited"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=12_645)
    parser.add_argument("--presses", type=int, default=100)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Dashboard(Path(folder, "home"), env=without_models(Path(folder))) as dashboard,
        chromium() as browser,
    ):
        workspace = open_workspace(dashboard.home)
        for job in list_jobs(workspace):
            cancel_job(workspace, job.id)
        for name, drawn in _queues(workspace, arguments.posts).items():
            tab = Tab(browser.new_context(viewport={"width": 1440, "height": 900}), dashboard)
            tab.page.add_init_script(_NOTE_PRESSES)
            tab.goto(f"code?round={start_round(workspace, drawn).id}")
            # The tally counts only what the server has saved.
            waits = [
                (_press(tab, "1", "#tally"), _press(tab, "Enter", "#place"))
                for _ in range(min(arguments.presses, len(drawn.rows) - 1))
            ]
            print(f"{arguments.posts:,} posts; queue of {len(drawn.rows):,} ({name}); {len(waits)} presses")
            for what, own in zip(("acknowledgement", "next post"), np.transpose(waits), strict=True):
                median, slow = np.percentile(own, [50, 95])
                print(f"  key to {what}: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
            tab.page.context.close()


if __name__ == "__main__":
    main()
