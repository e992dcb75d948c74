"""Ask a model about a corpus's posts: as a preview, a try-out or a run."""

import time
from dataclasses import replace

import pandas as pd

from msd_core.errors import UserError
from msd_core.evaluation.predictions import BARE_LABELS, Rule, decide
from msd_core.models.fitting import score_posts
from msd_core.models.progress import Listener, Progress, Stage
from msd_core.models.prompted.prompt import Backend, Messages
from msd_core.models.prompted.threshold import matching_threshold
from msd_core.schema import LABEL, OK, TRAIN, VALIDATION
from msd_core.store.records import PromptedFacts, Run
from msd_core.store.runs import save_run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.blinding import visible
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.modelling.loading import loading_lock
from msd_core.workspace.prompting.orders import PromptOrder, PromptRequest, sample_posts, settle_prompt
from msd_core.workspace.prompting.outside_runs import answered_facts
from msd_core.workspace.prompting.sending import as_sent, ask_endpoint, authorise

# How many validation posts set a local model's threshold and calibration. A small run takes fewer.
_FEWEST_FOR_THRESHOLD, _MOST_FOR_THRESHOLD = 24, 100
_STAND_IN = "(a post goes here)"


def prompt_run(
    workspace: Workspace, request: PromptRequest, listener: Listener | None = None, consent: bool = False
) -> Run:
    """Make the run in this process. Posts go to another host only with `consent`: see `describe_sending`."""
    order = settle_prompt(workspace, request)
    authorise(workspace, order, consent)
    return carry_out_prompt(workspace, order, listener)


def carry_out_prompt(workspace: Workspace, order: PromptOrder, listener: Listener | None = None) -> Run:
    """For an order that `authorise` has passed."""
    started = time.monotonic()
    scores, rule = _ask(workspace, order, listener)
    if order.prompt.nearest:
        picked = order.shots().pick(load_posts(order.corpus).loc[scores.index, "text"].tolist())
        scores["shot_rows"] = [[shot.row for shot in shots] for shots in picked]
    facts = PromptedFacts(
        **answered_facts(order.corpus, scores, rule, time.monotonic() - started),
        prompt=order.prompt,
        shot_rows=order.shot_rows(),
        split=order.split,
        limit=order.limit,
    )
    return save_run(workspace, order.name, order.corpus, facts, scores)


def try_out(order: PromptOrder, count: int) -> PromptOrder:
    """The same prompt for a few validation posts. A prompt that is tuned on test posts flatters itself."""
    if count < 1:
        raise UserError("The value of --try must be 1 or more.")
    if sample_posts(order.corpus, VALIDATION, None).empty:
        raise UserError("This corpus has no validation posts to try a prompt on. Import one with labels.")
    return replace(order, split=VALIDATION, limit=count)


def try_prompt(
    workspace: Workspace, order: PromptOrder, listener: Listener | None = None, consent: bool = False
) -> pd.DataFrame:
    """The posts of a `try_out` order, with `flagged`, `status` and any `answer`. No run is made."""
    authorise(workspace, order, consent)
    scores, rule = _ask(workspace, order, listener)
    posts = order.posts()
    decided = decide(scores, rule, load_posts(order.corpus).join(scores), [LABEL])
    return visible(workspace, posts.join(scores).join(decided))


def preview_prompt(workspace: Workspace, order: PromptOrder) -> Messages:
    """What the model reads for one validation post, less any shot that the person is to label blind."""
    texts = visible(workspace, sample_posts(order.corpus, VALIDATION, _FEWEST_FOR_THRESHOLD))["text"]
    text = next(iter(texts), _STAND_IN)
    if order.prompt.backend is Backend.ENTAILMENT:
        return [
            {"role": "premise", "content": text},
            {"role": "hypothesis", "content": order.prompt.template},
        ]
    shots = order.shots().pick([text])[0]
    shown = visible(workspace, load_posts(order.corpus).loc[[shot.row for shot in shots]]).index
    return as_sent(order, [shot for shot in shots if shot.row in shown], text)


def _ask(workspace: Workspace, order: PromptOrder, listener: Listener | None) -> tuple[pd.DataFrame, Rule]:
    progress = Progress(listener)
    if order.prompt.backend is Backend.ENDPOINT:
        progress.report(Stage.SCORING, 0)
        return ask_endpoint(workspace, order, progress), BARE_LABELS

    progress.report(Stage.LOADING, 0)
    from msd_core.models.prompted.local.classifier import PromptedClassifier

    shots, asked = order.shots(), order.posts()
    with loading_lock:
        classifier = PromptedClassifier(order.prompt, shots)
    classifier.check_fit(asked["text"].tolist())
    progress.report(Stage.LOADING, 1)
    wanted = min(max(len(asked), _FEWEST_FOR_THRESHOLD), _MOST_FOR_THRESHOLD)
    validation, posts = sample_posts(order.corpus, VALIDATION, wanted).index, load_posts(order.corpus)
    scores = score_posts(classifier, (LABEL,), posts.loc[asked.index.union(validation)], progress)
    scores["status"] = scores.get("status", OK)
    threshold = order.threshold or matching_threshold(
        scores.loc[validation, "p_text"], posts.loc[posts["split"] == TRAIN, LABEL]
    )
    return scores, Rule(threshold=threshold)
