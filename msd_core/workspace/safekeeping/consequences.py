"""The sentences of a confirmation: what an erasure takes, and what it cannot."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.models.vocabularies import holds_posts
from msd_core.store.corpora import all_versions, latest_versions, load_posts
from msd_core.store.erasure.erasing import Erasure, count_records
from msd_core.store.erasure.kept_copies import Leaving, backups_holding
from msd_core.store.erasure.quoting import tables_quoting
from msd_core.store.erasure.withdrawn import DISTINCTIVE_CHARACTERS
from msd_core.store.records import Corpus, Job, Run
from msd_core.store.rounds import all_rounds
from msd_core.store.runs import all_runs, scores_folder
from msd_core.store.studies import all_studies
from msd_core.store.workspace import Workspace
from msd_core.workspace.safekeeping.naming import pseudonyms

# By table. One that is not here is counted as "other record".
_RECORDS = {
    "codes": "coding action",
    "assignments": "coding assignment",
    "verdicts": "feedback verdict",
    "bookmarks": "bookmark",
    "replies": "saved LLM answer",
}
# Each takes a pass over every corpus.
_MOST_SEARCHED = 200


def what_goes(
    workspace: Workspace,
    corpus: Corpus,
    rows: frozenset[int] | None,
    erasure: Erasure,
    leaving: Leaving,
    jobs: Sequence[Job],
) -> Iterator[str]:
    corpora, runs = latest_versions(workspace), all_runs(workspace)
    for each in sorted(corpora, key=lambda each: each.id != corpus.id):
        yield from _posts_going(workspace, each, rows if each.id == corpus.id else None, erasure)
    doomed = [run for run in runs if erasure.takes(run)]
    if doomed:
        yield f"{counted(len(doomed), 'run')}, with weights and predictions: {_names(doomed)}"
    touched = [each for each in corpora if erasure.touches(each)]
    others = [run for run in runs if not erasure.takes(run)]
    if scorers := [run for run in others if any(scores_folder(workspace, run, each) for each in touched)]:
        yield f"The scores and answers for this text in {_names(scorers)}"
    trained = [run for run in others if run.blueprint and run.corpus.id in erasure.rows]
    if listing := [run for run in trained if run.has_graph or not (run.blueprint and run.blueprint.backbone)]:
        yield f"Words that no other post has, from the vocabulary of {_names(listing)}"
    if studies := sum(study.corpus.id in erasure.corpora for study in all_studies(workspace)):
        yield f"{studies:,} {'study' if studies == 1 else 'studies'}, with all results"
    if any(study.corpus.id in erasure.rows for study in all_studies(workspace)):
        yield "The scores for this text in studies"
    if rounds := sum(round_.corpus.id in erasure.corpora for round_ in all_rounds(workspace)):
        yield counted(rounds, "coding round")
    counts = count_records(workspace, erasure)
    records = [counted(counts.pop(table), noun) for table, noun in _RECORDS.items() if table in counts]
    if records := records + [counted(counts.total(), "other record")] * bool(counts):
        yield f"{', '.join(records)}, with any notes"
    for job in jobs:
        yield f"The job '{job.title}', which is stopped"
    for backup, part in backups_holding(workspace.home, leaving).items():
        if part is None:
            yield f"All of the automatic backup {backup.name}, which this version cannot rewrite"
        else:
            yield f"The same from the automatic backup {backup.name}"


def what_stays(
    workspace: Workspace, corpus: Corpus, rows: frozenset[int] | None, erasure: Erasure, learnt: Sequence[Run]
) -> Iterator[str]:
    kept = [run for run in learnt if run.id not in erasure.runs]
    if holding := [run for run in kept if run.blueprint and holds_posts(run.blueprint)]:
        yield (
            f"The text's word counts in {_names(holding)}. An SVM keeps those of its training posts, "
            "and they can be removed only by deleting the run"
        )
    if trained := [run for run in kept if run.blueprint and run not in holding]:
        yield f"What was learnt from the text, in the weights of {_names(trained)}"
    if shown := [run for run in kept if not run.blueprint]:
        yield (
            f"Any paraphrase of the text in the answers of {_names(shown)}, which had it as an example. "
            "Answers that repeat five of its words in a row are removed"
        )

    own = load_posts(corpus)
    leaving = own if rows is None else own.loc[sorted(rows)]
    texts = (
        leaving["text"][leaving["text"].str.len() >= DISTINCTIVE_CHARACTERS]
        .unique()[:_MOST_SEARCHED]
        .tolist()
    )
    for other in latest_versions(workspace):
        if other.id in erasure.corpora:
            continue
        posts = load_posts(other).drop(index=list(erasure.rows.get(other.id, ())))
        same = posts["text_key"].isin(leaving["text_key"])
        if rows is None:
            found = {"with the same text": same}
        else:
            authors = pseudonyms(leaving, workspace.secret).dropna()
            found = {
                "with the same few words, but another id and author": same,
                "quoting the text in full": _quoting(posts, texts) & ~same,
                "by the same author": pseudonyms(posts, workspace.secret).isin(authors),
            }
        for what, which in found.items():
            if which.any():
                yield f"{counted(int(which.sum()), 'post')} in '{other.name}' {what}{_ids(posts[which])}"
    if rows is not None and (tables := tables_quoting(workspace, texts, erasure)):
        yield f"The text where someone typed it in: {', '.join(name.replace('_', ' ') for name in tables)}"
    yield "Your original files, and any exports, run bundles and backup files outside the workspace"


def _posts_going(
    workspace: Workspace, corpus: Corpus, asked: frozenset[int] | None, erasure: Erasure
) -> Iterator[str]:
    versions = sum(version.id == corpus.id for version in all_versions(workspace).values())
    if corpus.id in erasure.corpora:
        size = f"{counted(corpus.report.posts, 'post')}, in {counted(versions, 'version')}"
        yield f"The corpus '{corpus.name}': {size}"
    elif rows := erasure.rows.get(corpus.id):
        posts = load_posts(corpus)
        where = f"'{corpus.name}'" + f" ({versions} versions)" * (versions > 1)
        for part, what in (
            (asked or frozenset(), ""),
            (rows - (asked or frozenset()), " with the same text"),
        ):
            if part:
                yield f"{counted(len(part), 'post')} in {where}{what}{_ids(posts.loc[sorted(part)])}"


def _quoting(posts: pd.DataFrame, texts: Iterable[str]) -> pd.Series:
    found = pd.Series(False, posts.index)
    for text in texts:
        found |= posts["text"].str.contains(text, regex=False)
    return found


def _ids(posts: pd.DataFrame) -> str:
    return f": {', '.join(posts['post_id'].iloc[:5])}{', …' * (len(posts) > 5)}"


def _names(runs: Sequence[Run]) -> str:
    return ", ".join(f"'{run.name}'" for run in runs)
