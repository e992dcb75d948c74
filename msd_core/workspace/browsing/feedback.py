"""What clinicians say of a run's calls, and the posts that they want to come back to."""

import pandas as pd

from msd_core.corpus.text import prepare_text
from msd_core.errors import UserError
from msd_core.store.corpora import load_posts
from msd_core.store.feedback import load_bookmarks, load_verdicts, save_bookmark, save_verdict
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.access.permissions import Action, require

LONGEST_NOTE = 2000


def give_verdict(
    workspace: Workspace, corpus: Corpus, row: int, run: Run, flagged: bool, agrees: bool | None
) -> None:
    """`flagged` is the call as it was shown, which the reader's own cut-off may have moved."""
    _check(workspace, corpus, row)
    save_verdict(workspace, corpus, row, run, flagged, agrees)


def set_follow_up(workspace: Workspace, corpus: Corpus, row: int, follow_up: bool) -> None:
    _check(workspace, corpus, row)
    save_bookmark(workspace, corpus, row, follow_up=follow_up)


def set_note(workspace: Workspace, corpus: Corpus, row: int, note: str) -> None:
    _check(workspace, corpus, row)
    save_bookmark(workspace, corpus, row, note=prepare_note(note))


def prepare_note(note: str) -> str:
    """Whatever a reader or a coder types about a post, as it may be stored."""
    if len(note) > LONGEST_NOTE:
        raise UserError(f"A note or a paraphrase can be {LONGEST_NOTE:,} characters at most. Shorten it.")
    return prepare_text(note)


def own_feedback(workspace: Workspace, corpus: Corpus, run: Run | None) -> pd.DataFrame:
    """The person's, by row: `follow_up`, `note`, and `thinks_stress` where they judged a call of `run`."""
    me = workspace.person.id
    bookmarks, verdicts = load_bookmarks(workspace, corpus), load_verdicts(workspace, corpus)
    bookmarks = bookmarks[bookmarks["person_id"] == me].set_index("row")
    verdicts = verdicts[(verdicts["person_id"] == me) & verdicts["run_id"].isin([run.id] if run else [])]
    verdicts = verdicts.set_index("row")
    rows = bookmarks.index.union(verdicts.index)
    return pd.DataFrame(
        {
            "thinks_stress": (verdicts["flagged"] == verdicts["agrees"]).astype("Int8").reindex(rows),
            "follow_up": bookmarks["follow_up"].reindex(rows, fill_value=False),
            "note": bookmarks["note"].reindex(rows, fill_value=""),
        }
    )


def objections(workspace: Workspace, corpus: Corpus) -> pd.DataFrame:
    """For researchers: each person's latest disagreement with a post's call, under any run.

    Indexed by row, with `name`, `thinks_stress`, `time` and their `note`. Other notes stay private.
    """
    require(workspace, Action.CODE, corpus)
    verdicts = load_verdicts(workspace, corpus)
    latest = (
        verdicts[~verdicts["agrees"]].sort_values("id").drop_duplicates(["row", "person_id"], keep="last")
    )
    notes = load_bookmarks(workspace, corpus)[["row", "person_id", "note"]]
    found = latest.merge(notes, how="left", on=["row", "person_id"]).set_index("row")
    found = found.assign(thinks_stress=~found["flagged"], note=found["note"].fillna(""))
    return found[["name", "thinks_stress", "time", "note"]]


def disagreements(workspace: Workspace, corpus: Corpus) -> pd.DataFrame:
    """The posts on which someone disagrees with a run: the most disputed first, then the latest.

    Indexed by row, with the number of `people` and the `latest` time. It gives away no label and no call.
    """
    found = objections(workspace, corpus)
    found = found[found.index.isin(load_posts(corpus).index)]
    counted = found.groupby(level="row").agg(people=("time", "size"), latest=("time", "max"))
    return counted.sort_values(["people", "latest"], ascending=False)


def _check(workspace: Workspace, corpus: Corpus, row: int) -> None:
    require(workspace, Action.GIVE_FEEDBACK, corpus)
    posts = load_posts(corpus)
    if row not in posts.index or visible(workspace, posts.loc[[row]]).empty:
        raise UserError("That post is no longer open to you, so nothing was saved. Reload the page.")
