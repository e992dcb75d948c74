"""Score new posts with a run's model: typed text, a file, or another corpus."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.posts import typed_posts
from msd_core.corpus.text import prepare_texts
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
from msd_core.workspace.modelling.sharding import Pace, prepare_shard, read_shards


def predict_texts(run: Run, texts: Sequence[str], lambda_: float | None = None) -> pd.DataFrame:
    """A row for each text, with the columns of `predict_file`. The texts are not stored."""
    return prediction_table(predict_typed(run, [texts] if isinstance(texts, str) else texts, lambda_), run)


def predict_typed(run: Run, texts: Sequence[str], lambda_: float | None = None) -> pd.DataFrame:
    """The prepared texts, with the columns of `load_predictions`."""
    return predict_prepared(run, typed_posts(texts, redacts(run)), lambda_, None)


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
    The rows are all held in memory: `predict_to_file` is for a file of any size.
    """
    pace, tables = Pace(listener), []
    for shard in read_shards(run, as_source(file), options or ImportOptions(), pace, lambda notice: None):
        posts = prepare_shard(shard, redacts(run), workspace.secret)
        tables.append(prediction_table(predict_prepared(run, posts, lambda_, pace.within(shard.share)), run))
        pace.finish(shard.share, len(posts), reused=False)
    return pd.concat(tables)


def score_corpus(workspace: Workspace, run: Run, corpus: Corpus, listener: Listener | None = None) -> None:
    """Score another corpus and keep the result, for `load_predictions`."""
    require(workspace, Action.MANAGE, corpus)
    save_scores(workspace, run, corpus, score_stored(run, corpus, load_posts(corpus), listener))


def score_stored(run: Run, corpus: Corpus, posts: pd.DataFrame, listener: Listener | None) -> pd.DataFrame:
    """The scores of some of a corpus's posts."""
    if redacts(run) and not corpus.report.redacted:
        posts = posts.assign(text=prepare_texts(posts["text"], True, Counter()))
    return raw_scores(run, posts, listener)


def raw_scores(run: Run, posts: pd.DataFrame, listener: Listener | None = None) -> pd.DataFrame:
    """The scores of posts whose text is prepared already."""
    with using_model(run) as classifier:
        return score_posts(classifier, run.targets, posts, Progress(listener))


def predict_prepared(
    run: Run, posts: pd.DataFrame, lambda_: float | None, listener: Listener | None
) -> pd.DataFrame:
    rule_at(run, lambda_)
    return judge(run, posts, raw_scores(run, posts[posts["status"] == OK], listener), lambda_)


def judge(run: Run, posts: pd.DataFrame, scores: pd.DataFrame, lambda_: float | None) -> pd.DataFrame:
    """From new posts' raw scores to the columns of `load_predictions`."""
    rows = with_predictions(posts, scores, run, lambda_)
    return withhold(rows, run, cannot_judge(run, posts))


def redacts(run: Run) -> bool:
    """New posts are prepared as the run's training posts were."""
    return run.corpus.report.redacted
