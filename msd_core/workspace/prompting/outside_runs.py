"""Keep answers that a model gave elsewhere as a run."""

from pathlib import PurePath
from typing import Any

import pandas as pd

from msd_core.corpus.messages import counted
from msd_core.corpus.options import ImportOptions
from msd_core.corpus.reading import read_table
from msd_core.errors import UserError
from msd_core.evaluation.decision import flag
from msd_core.evaluation.predictions import BARE_LABELS, Rule, measure_scores
from msd_core.models.prompted.outside import UNMATCHED, match_answers
from msd_core.schema import TEST
from msd_core.store.names import LONGEST_NAME, clean_name
from msd_core.store.records import Corpus, ImportedFacts, RowProblem, Run
from msd_core.store.runs import save_run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.corpora import File, as_source, load_posts
from msd_core.workspace.contents.runs import check_run_name
from msd_core.workspace.modelling.training import library_versions


def import_answers(
    workspace: Workspace,
    corpus: Corpus,
    file: File,
    name: str | None = None,
    options: ImportOptions | None = None,
    answer: str | None = None,
    reason: str | None = None,
) -> Run:
    """`file` has an id or a text, an answer, and perhaps a reason, for some of the posts of `corpus`.

    `answer` and `reason` name those columns. The run's facts list the rows that could not be used.
    """
    require(workspace, Action.MANAGE, corpus)
    source, options = as_source(file), options or ImportOptions()
    if name is None:
        name = clean_name(f"{corpus.name[: LONGEST_NAME // 2]}-{PurePath(source.name).stem}"[:LONGEST_NAME])
    else:
        name = check_run_name(workspace, name)
    table = read_table(source, options)
    try:
        matched = match_answers(table, load_posts(corpus), options, answer, reason, workspace.secret)
    except UserError as error:
        raise UserError(f"{source.name}: {str(error).removeprefix(f'{source.name}: ')}") from None
    problems = [RowProblem(row=row, reason=why) for row, why in matched.problems.items()]
    facts = ImportedFacts(
        **answered_facts(corpus, matched.scores, BARE_LABELS, seconds=0),
        file=source.name,
        answer_column=matched.answer_column,
        matched=len(matched.scores),
        unmatched=tuple(problem for problem in problems if problem.reason == UNMATCHED),
        conflicts=tuple(problem for problem in problems if problem.reason != UNMATCHED),
    )
    run = save_run(workspace, name, corpus, facts, matched.scores)
    record(workspace, Event.IMPORT, corpus, f"The run {run.name}: {counted(facts.matched, 'answer')}")
    return run


def answered_facts(corpus: Corpus, scores: pd.DataFrame, rule: Rule, seconds: float) -> dict[str, Any]:
    """The `RunFacts` of a run that was not trained."""
    posts = load_posts(corpus)
    answers = flag(scores["p_text"].dropna(), rule.threshold)
    return {
        "rule": rule,
        "test": measure_scores(posts[posts["split"] == TEST].join(scores), rule),
        "collapsed": len(answers) > 1 and answers.nunique() == 1,
        "seconds": seconds,
        "corpus_fingerprint": corpus.fingerprint,
        "libraries": library_versions(),
    }
