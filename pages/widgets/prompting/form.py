"""Choose a model, its shots and its prompt, with a plain line on each choice."""

from dataclasses import replace

import streamlit as st

from msd_core.models.prompted.address import KEY_VARIABLE, URL_VARIABLE
from msd_core.models.prompted.pace import Pace
from msd_core.models.prompted.prompt import ENTAILMENT_MODEL, EXAMPLES, INSTRUCTION_MODEL, POST, Backend
from msd_core.models.prompted.templates import QUESTIONS
from msd_core.schema import TEST, VALIDATION
from msd_core.store.records import Corpus
from msd_core.workspace.modelling.evaluating import ALL
from msd_core.workspace.prompting.orders import MOST_AT_ONCE, PromptRequest, usual_question
from pages.widgets.prompting.fields import FIELDS
from pages.widgets.runs.making import RUN_NAME

_KINDS = {
    Backend.INSTRUCTION: ("Instruction model", "On this machine. Reads a prompt and examples."),
    Backend.ENTAILMENT: ("Entailment model", "On this machine. Tests a statement against a post."),
    Backend.ENDPOINT: ("Endpoint", "Ollama, vLLM, OpenAI or the like. Gives its reasons."),
}
_MODELS = {Backend.INSTRUCTION: INSTRUCTION_MODEL, Backend.ENTAILMENT: ENTAILMENT_MODEL}
_SPLITS = {TEST: "Test posts", VALIDATION: "Validation posts", ALL: "All posts"}
_OLLAMA = "http://localhost:11434/v1"


def choose_prompt(corpus: Corpus) -> PromptRequest:
    backend = st.radio(
        "Kind of model",
        _KINDS,
        format_func=lambda kind: _KINDS[kind][0],
        captions=[line for _, line in _KINDS.values()],
        horizontal=True,
        key="prompt_kind",
        persist_state="session",
    )
    settings, wording = st.columns([2, 3], gap="medium")
    with settings:
        request = _choose_model(backend, corpus)
        if backend is not Backend.ENTAILMENT:
            request = _choose_shots(request, corpus)
        request = _choose_posts(request, corpus)
    with wording:
        request = replace(request, template=_choose_template(backend, corpus))
    with settings.popover("Advanced", icon=":material/tune:"), st.container(width=620):
        return _choose_advanced(request, backend)


def _choose_model(backend: Backend, corpus: Corpus) -> PromptRequest:
    remote, url = backend is Backend.ENDPOINT, None
    if remote:
        url = st.text_input(
            "Address",
            _OLLAMA,
            help=f"OpenAI's is `https://api.openai.com/v1`. A key is read from `{KEY_VARIABLE}` where the "
            f"dashboard was started. It goes only to this machine, or to the host in `{URL_VARIABLE}`, "
            "which by default is OpenAI.",
            key="prompt_url",
            persist_state="session",
        )
    model = st.text_input(
        "Model",
        _MODELS.get(backend, ""),
        placeholder="Such as llama3.2 or gpt-4o" if remote else None,
        help=None if remote else "A Hugging Face name, which is downloaded the first time, or a folder.",
        key=f"prompt_model_{backend}",
        persist_state="session",
    )
    return PromptRequest(model, corpus.name, backend=backend, base_url=url)


def _choose_shots(request: PromptRequest, corpus: Corpus) -> PromptRequest:
    left, right = st.columns(2)
    labelled = bool(corpus.report.splits["train"])
    shots = left.number_input(
        FIELDS["shots"],
        0,
        value=3 * labelled,
        help="Labelled training posts that the model sees as examples. The paper uses 0, 3 and 10.",
        key=f"prompt_shots_{labelled}",
        persist_state="session",
    )
    nearest = right.selectbox(
        "Which examples",
        [False, True],
        format_func=lambda near: "Nearest to each post" if near else "Balanced draw",
        help="A balanced draw gives every post the same examples, half of them with stress. Nearest "
        "posts are those most alike in wording, and are slower on this machine.",
        disabled=not shots,
        key="prompt_nearest",
        persist_state="session",
    )
    return replace(request, shots=shots, nearest=bool(shots and nearest))


def _choose_posts(request: PromptRequest, corpus: Corpus) -> PromptRequest:
    left, right = st.columns(2)
    splits = [split for split in _SPLITS if corpus.report.splits.get(split, True)]
    split = left.selectbox(
        "Ask about", splits, format_func=_SPLITS.__getitem__, key="prompt_split", persist_state="session"
    )
    limit = right.number_input(
        "Most posts",
        1,
        value=None,
        placeholder="All of them",
        help="A fixed sample, which is the same for every run.",
        key="prompt_limit",
        persist_state="session",
    )
    return replace(request, split=split, limit=limit)


def _choose_template(backend: Backend, corpus: Corpus) -> str:
    question = st.selectbox(
        "Look for",
        QUESTIONS,
        list(QUESTIONS).index(usual_question(corpus)),
        format_func=lambda name: QUESTIONS[name].title,
        help="What the corpus's labels mark. It sets the wording below, which you can edit.",
        key=f"prompt_question_{corpus.id}",
        persist_state="session",
    )
    entails = backend is Backend.ENTAILMENT
    template = st.text_area(
        "Statement" if entails else "Prompt",
        QUESTIONS[question].template(backend),
        height="content",
        key=f"prompt_template_{backend}_{question}",
        persist_state="session",
    )
    st.caption(
        "A post is flagged as far as it bears this statement out."
        if entails
        else f"`{POST}` stands for each post, and `{EXAMPLES}` for the examples. Yes must mean stress."
    )
    return template


def _choose_advanced(request: PromptRequest, backend: Backend) -> PromptRequest:
    first, second, third = st.columns(3)
    name = first.text_input("Run name", placeholder="Automatic", key=RUN_NAME)
    seed = second.number_input("Seed", 0, 2**32 - 1, help="It picks the examples.", key="prompt_seed")
    request = replace(request, name=name.strip() or None, seed=seed)
    if backend is not Backend.ENDPOINT:
        threshold = third.number_input(
            "Threshold",
            0.01,
            0.99,
            value=None,
            placeholder="Automatic",
            help="Small models lean to one answer. By default the threshold flags as large a share of "
            "validation posts as has stress in train. At 0.5 the model is taken at its word.",
            key="prompt_threshold",
        )
        return replace(request, threshold=threshold)
    usual = Pace()
    max_tokens = third.number_input(
        "Longest answer",
        1,
        value=None,
        placeholder="Automatic",
        help="In tokens. A reasoning model needs thousands.",
    )
    pace = Pace(
        concurrency=first.number_input("Requests at a time", 1, MOST_AT_ONCE, usual.concurrency),
        per_minute=second.number_input("Requests a minute", 1, value=None, placeholder="No limit"),
        timeout=third.number_input("Seconds to wait", 1, 3600, int(usual.timeout)),
    )
    return replace(request, max_tokens=max_tokens, pace=pace)
