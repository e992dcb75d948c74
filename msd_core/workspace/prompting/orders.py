"""Check and settle a request for a prompted run."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import pandas as pd

from msd_core.corpus.text import prepare_text
from msd_core.errors import UserError
from msd_core.models.prompted.address import default_url, parse_address
from msd_core.models.prompted.pace import Pace
from msd_core.models.prompted.prompt import (
    Backend,
    Prompt,
    check_template,
    guess_backend,
    local_source,
    usual_max_tokens,
)
from msd_core.models.prompted.shots import Shots, draw_rows
from msd_core.models.prompted.templates import QUESTIONS, fitting_question
from msd_core.schema import LABEL, TEST
from msd_core.store.names import LONGEST_NAME
from msd_core.store.records import Corpus
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import Action, require
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from msd_core.workspace.contents.runs import check_run_name
from msd_core.workspace.modelling.evaluating import of_split

MOST_AT_ONCE = 64


@dataclass(frozen=True)
class PromptRequest:
    model: str
    corpus: str
    shots: int = 0
    nearest: bool = False
    seed: int = 0
    template: str | None = None  # The text, or the name of one of `QUESTIONS`. See `usual_question`.
    split: str = TEST
    limit: int | None = None
    name: str | None = None
    backend: str | None = None  # By default, told from `base_url` and the model's name.
    threshold: float | None = None  # Of a local model. By default it is set on validation posts.
    base_url: str | None = None
    max_tokens: int | None = None  # By default, what the model needs.
    pace: Pace = field(default_factory=Pace)


@dataclass(frozen=True)
class PromptOrder:
    """A request that means the same whenever it is carried out."""

    corpus: Corpus
    prompt: Prompt
    name: str
    split: str
    limit: int | None
    threshold: float | None
    pace: Pace

    def posts(self) -> pd.DataFrame:
        return sample_posts(self.corpus, self.split, self.limit)

    def count(self) -> int:
        return len(_sample_rows(self.corpus, self.split, self.limit))

    def shot_rows(self) -> tuple[int, ...]:
        return draw_rows(load_posts(self.corpus)[["split", LABEL, "text_key"]], self.prompt)

    def shots(self) -> Shots:
        return Shots(load_posts(self.corpus), self.prompt, self.shot_rows())


def settle_prompt(workspace: Workspace, request: PromptRequest) -> PromptOrder:
    corpus = find_corpus(workspace, request.corpus)
    require(workspace, Action.MANAGE, corpus)
    _check_numbers(request)
    prompt = _prompt(request, usual_question(corpus) if request.template is None else request.template)
    name = _default_name(corpus, prompt) if request.name is None else check_run_name(workspace, request.name)
    order = PromptOrder(corpus, prompt, name, request.split, request.limit, request.threshold, request.pace)
    if not order.count():
        raise UserError(f"The corpus '{corpus.name}' has no {request.split} posts. Try --split all.")
    order.shot_rows()
    return order


@lru_cache(maxsize=16)
def usual_question(corpus: Corpus) -> str:
    """Which of `QUESTIONS` a corpus is asked, unless the request says."""
    return fitting_question(load_posts(corpus))


def sample_posts(corpus: Corpus, split: str, limit: int | None) -> pd.DataFrame:
    """A split's posts, or a sample with its share of stress.

    The sample depends on the texts alone, so every run gets the same one, and a larger contains a smaller.
    """
    return load_posts(corpus).loc[_sample_rows(corpus, split, limit)]


@lru_cache(maxsize=16)
def _sample_rows(corpus: Corpus, split: str, limit: int | None) -> pd.Index:
    posts = load_posts(corpus)
    posts = posts.loc[of_split(posts, split), [LABEL, "text_key"]]
    if limit is None or posts.empty:
        return posts.index
    by_class = posts.groupby(LABEL, dropna=False)["text_key"]
    place = (by_class.rank(method="first") - 0.5) / by_class.transform("size")
    return place.nsmallest(limit).index.sort_values()


def _prompt(request: PromptRequest, wording: str) -> Prompt:
    model = request.model.strip()
    if not model or not model.isprintable():
        raise UserError("Name a model, such as roberta-large-mnli.")
    if request.backend not in (None, *Backend):
        raise UserError(f"There is no back end named '{request.backend}'. Choose from: {', '.join(Backend)}.")
    backend = Backend(
        request.backend or (guess_backend(model) if request.base_url is None else Backend.ENDPOINT)
    )
    remote = backend is Backend.ENDPOINT
    if request.base_url is not None and not remote:
        raise UserError(f"The {backend} back end runs on this machine. Leave out --base-url.")
    if request.threshold is not None and remote:
        raise UserError("An endpoint gives bare labels, which have no threshold. Leave out --threshold.")
    if request.nearest and not request.shots:
        raise UserError("Say how many of the nearest posts to show, with --shots.")
    question = QUESTIONS.get(wording)
    template = question.template(backend) if question else prepare_text(wording)
    check_template(template, backend, request.shots)
    # An empty address is a script's unset variable, and must not come to mean OpenAI.
    url = default_url() if request.base_url is None else request.base_url
    return Prompt(
        backend=backend,
        model=model if remote else local_source(model),
        template=template,
        shots=request.shots,
        nearest=request.nearest,
        seed=request.seed,
        base_url=parse_address(url).url if remote else None,
        max_tokens=(request.max_tokens or usual_max_tokens(model)) if remote else None,
    )


def _check_numbers(request: PromptRequest) -> None:
    pace = request.pace
    rules = {
        "--shots must be 0 or more": request.shots >= 0,
        "--seed must be 0 or more": request.seed >= 0,
        "--limit must be 1 or more": request.limit is None or request.limit >= 1,
        "--threshold must be between 0 and 1": request.threshold is None or 0 < request.threshold < 1,
        "--max-tokens must be 1 or more": request.max_tokens is None or request.max_tokens >= 1,
        f"--concurrency must be from 1 to {MOST_AT_ONCE}": 1 <= pace.concurrency <= MOST_AT_ONCE,
        "--per-minute must be 1 or more": pace.per_minute is None or pace.per_minute >= 1,
        "--timeout must be above 0 and at most 3,600 seconds": 0 < pace.timeout <= 3600,
        "--retries must be 0 or more": pace.retries >= 0,
    }
    if broken := [rule for rule, holds in rules.items() if not holds]:
        raise UserError(f"The value of {broken[0]}.")


def _default_name(corpus: Corpus, prompt: Prompt) -> str:
    model = re.sub(r"[\s:]+", "-", Path(prompt.model).name.lower())[: LONGEST_NAME // 3]
    return (
        f"{corpus.name[: LONGEST_NAME // 2]}-{model}-{prompt.shots}-{'nearest' if prompt.nearest else 'shot'}"
    )
