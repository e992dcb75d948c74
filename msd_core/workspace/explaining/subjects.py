"""The post that is being explained, stored or typed, and each run's answer for it."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import pandas as pd

from msd_core.corpus import limits
from msd_core.corpus.posts import TOO_LONG, typed_posts
from msd_core.corpus.text import prepare_text
from msd_core.errors import UserError
from msd_core.evaluation.bands import Band, as_found, at_cutoff, with_bands
from msd_core.schema import OK, TEST
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import check_text, visible
from msd_core.workspace.browsing.listing import Filters, select_posts
from msd_core.workspace.contents.judging import STATUSES, cannot_judge
from msd_core.workspace.contents.predictions import has_scored, load_predictions, with_predictions
from msd_core.workspace.modelling.scoring import raw_scores

Found = TypeVar("Found")
Answer = dict[Hashable, Any]
Findings = dict[Hashable, Any]

# What Python makes of an argument's bytes that are not UTF-8. No table or JSON reader takes them.
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Subject:
    text: str  # As it was typed, or as it is stored.
    frame: pd.DataFrame  # One row, under its `row` if it is stored.
    corpus: Corpus | None
    # What has been worked out. A stored post's is shared by everyone, and a typed one's is its typist's own.
    findings: Findings = field(repr=False)

    @property
    def key(self) -> int:
        """Tells one subject from another within a process, and quotes nothing."""
        return hash((self.corpus, self.frame.index[0], self.text))

    def once(self, key: Hashable, find: Callable[[], Found]) -> Found:
        if key not in self.findings:
            self.findings[key] = find()
        return self.findings[key]


def typed_subject(workspace: Workspace, text: str, findings: Findings | None = None) -> Subject:
    """Nothing is kept of `text` but in `findings`, which the caller holds for this text alone."""
    text = _UNDECODED.sub("\ufffd", text)
    check_text(workspace, text)
    frame = typed_posts([prepare_text(text, redact=False)], redact=False)
    if (status := frame["status"].iloc[0]) == TOO_LONG:
        raise UserError(f"A post can have {limits.MAX_POST_CHARACTERS:,} characters at most. Shorten it.")
    if status != OK:
        raise UserError("There is no post in this text. Give the words that you want explained.")
    return Subject(text, frame, None, {} if findings is None else findings)


def stored_subject(workspace: Workspace, corpus: Corpus, row: int) -> Subject:
    posts = load_posts(corpus)
    if row not in posts.index:
        raise UserError("This corpus has no such post. It may have been withdrawn. Choose another.")
    frame = posts.loc[[row]]
    check_text(workspace, text := frame["text"].iloc[0])
    return Subject(text, frame, corpus, _shared_findings(corpus, row))


def edited_subject(workspace: Workspace, subject: Subject, text: str, findings: Findings) -> Subject:
    """Other words from the same thread and author, which a linked graph reads too."""
    typed = typed_subject(workspace, text, findings)
    links = {name: subject.frame[name].array for name in ("thread", "author")}
    return Subject(text, typed.frame.assign(**links), None, findings)


def posts_to_explain(
    workspace: Workspace, corpus: Corpus, search: str, most: int
) -> tuple[pd.DataFrame, int]:
    """The ids and texts of the first posts that match, test posts first, and how many match."""
    posts = select_posts(visible(workspace, load_posts(corpus)), Filters(search=search)).posts
    order = (posts["split"] != TEST).to_numpy().argsort(kind="stable")
    return posts[["post_id", "text"]].iloc[order[:most]], len(posts)


def answer_for(workspace: Workspace, run: Run, subject: Subject) -> Answer | None:
    """A row of `with_predictions`: the stored one if there is one. None where the run can give none.

    Where the run cannot judge the post, `status` says so. The figures stay, as they are what is explained.
    """
    if subject.corpus and has_scored(workspace, run, subject.corpus):
        stored = load_predictions(workspace, run, subject.corpus).loc[subject.frame.index]
        if stored["flagged"].notna().all() or not run.can_score:
            return _judged(run, stored)
    if not run.can_score:
        return None
    return subject.once(("answer", run), lambda: _judged(run, predict_variants(run, subject, [subject.text])))


def flagged_from(answer: Answer, cutoff: float | None) -> Answer:
    """At the reader's own cut-off, if they have set one."""
    if cutoff is None or not answer:
        return answer
    figures = pd.DataFrame([answer], columns=["probability", "flagged"]).astype({"flagged": "Int8"})
    return answer | {"flagged": at_cutoff(figures, cutoff)["flagged"].iloc[0]}


def band_of(answer: Answer) -> Band:
    return Band(with_bands(pd.DataFrame([answer]).convert_dtypes())["band"].iloc[0])


def predict_variants(run: Run, subject: Subject, texts: Sequence[str]) -> pd.DataFrame:
    """The run's predictions for the post, with each of `texts` in place of its own."""
    posts = subject.frame.iloc[[0] * len(texts)].reset_index(drop=True)
    posts["text"] = [prepare_text(text, run.corpus.report.redacted) for text in texts]
    return with_predictions(posts, raw_scores(run, posts), run)


def _judged(run: Run, prediction: pd.DataFrame) -> Answer:
    answer, reason = as_found(prediction).to_dict("records")[0], cannot_judge(run, prediction).iloc[0]
    return answer | {"status": STATUSES[reason]} if pd.notna(reason) and answer["status"] == OK else answer


@lru_cache(maxsize=512)
def _shared_findings(corpus: Corpus, row: int) -> Findings:
    return {}
