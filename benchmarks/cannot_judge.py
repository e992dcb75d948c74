"""For runs in $MSD_HOME, how many of their own validation posts are called "cannot judge"."""

import typer

from msd_core.schema import VALIDATION
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.judging import cannot_judge
from msd_core.workspace.contents.runs import find_run


def main(runs: list[str]) -> None:
    for run in (find_run(open_workspace(), name) for name in runs):
        posts = load_posts(run.corpus)
        reasons = cannot_judge(run, posts[posts["split"] == VALIDATION])
        print(f"{run.name}: {reasons.count()} of {len(reasons):,}", reasons.value_counts().to_dict())


if __name__ == "__main__":
    typer.run(main)
