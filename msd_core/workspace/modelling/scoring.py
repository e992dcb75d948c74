"""Score new posts with a run's model: typed text, a file, or another corpus."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.posts import read_posts, typed_posts
from msd_core.corpus.text import prepare_text
from msd_core.models.fitting import score_posts
from msd_core.models.progress import Listener, Progress
from msd_core.schema import OK
from msd_core.store.corpora import load_posts
from msd_core.store.records import Corpus, Run
from msd_core.store.runs import save_scores
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.corpora import File, as_source
from msd_core.workspace.contents.judging import cannot_judge, withhold
from msd_core.workspace.contents.predictions import prediction_table, rule_at, with_predictions
from msd_core.workspace.modelling.loading import using_model


def predict_texts(run: Run, texts: Sequence[str], lambda_: float | None = None) -> pd.DataFrame:
    """A row for each text, with the columns of `predict_file`. The texts are not stored."""
    return prediction_table(predict_typed(run, [texts] if isinstance(texts, str) else texts, lambda_), run)


def predict_typed(run: Run, texts: Sequence[str], lambda_: float | None = None) -> pd.DataFrame:
    """The prepared texts, with the columns of `load_predictions`."""
    return _predict(run, typed_posts(texts, _redacts(run)), lambda_, None)


def predict_file(
    workspace: Workspace,
    run: Run,
    file: File,
    lambda_: float | None = None,
    options: ImportOptions | None = None,
    listener: Listener | None = None,
) -> pd.DataFrame:
    """A row for each post in the file, in order. Where `status` is not "ok" it says why there is no answer.

    A post that the run cannot judge keeps its raw scores, but has no probability and no flag.
    """
    options = replace(options or ImportOptions(), redact=_redacts(run))
    posts = read_posts(as_source(file), options, workspace.secret)
    return prediction_table(_predict(run, posts, lambda_, listener), run)


def score_corpus(workspace: Workspace, run: Run, corpus: Corpus, listener: Listener | None = None) -> None:
    """Score another corpus and keep the result, for `load_predictions`."""
    require(workspace, Action.MANAGE, corpus)
    save_scores(workspace, run, corpus, score_stored(run, corpus, load_posts(corpus), listener))


def score_stored(run: Run, corpus: Corpus, posts: pd.DataFrame, listener: Listener | None) -> pd.DataFrame:
    """The scores of some of a corpus's posts."""
    if _redacts(run) and not corpus.report.redacted:
        posts = posts.assign(text=posts["text"].map(prepare_text))
    return raw_scores(run, posts, listener)


def raw_scores(run: Run, posts: pd.DataFrame, listener: Listener | None = None) -> pd.DataFrame:
    """The scores of posts whose text is prepared already."""
    with using_model(run) as classifier:
        return score_posts(classifier, run.targets, posts, Progress(listener))


def _predict(run: Run, posts: pd.DataFrame, lambda_: float | None, listener: Listener | None) -> pd.DataFrame:
    rule_at(run, lambda_)
    rows = with_predictions(posts, raw_scores(run, posts[posts["status"] == OK], listener), run, lambda_)
    return withhold(rows, run, cannot_judge(run, posts))


def _redacts(run: Run) -> bool:
    """New posts are prepared as the run's training posts were."""
    return run.corpus.report.redacted
