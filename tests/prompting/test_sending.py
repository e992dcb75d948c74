"""The guards on other hosts. Every request here ends in a mock transport."""

import json
from dataclasses import replace
from functools import partial

import httpx2
import pytest

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.errors import UserError
from msd_core.models.prompted import endpoint
from msd_core.models.prompted.address import parse_address
from msd_core.models.prompted.pace import Pace
from msd_core.store.workspace import Role
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.access.permissions import NotAllowedError
from msd_core.workspace.background.starting import list_jobs, start_prompting
from msd_core.workspace.contents.corpora import import_corpus, set_restricted
from msd_core.workspace.prompting.asking import prompt_run, try_out, try_prompt
from msd_core.workspace.prompting.orders import PromptRequest, settle_prompt
from msd_core.workspace.prompting.outside_runs import import_answers
from msd_core.workspace.prompting.sending import RestrictedError, describe_sending, destination
from tests.prompting.stub import rightly

REMOTE = PromptRequest("some-model", "toy", shots=3, limit=5, base_url="https://llm.invalid/v1")


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    requests = []

    def handle(request):
        requests.append(request)
        return httpx2.Response(200, json=rightly(json.loads(request.content)).body)

    monkeypatch.setattr(
        endpoint, "http_client", partial(endpoint.http_client, transport=httpx2.MockTransport(handle))
    )
    monkeypatch.setattr(
        "msd_core.workspace.background.starting.launch", lambda *_: pytest.fail("A job was started.")
    )
    return requests


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"model": "gpt-4o", "base_url": None},
        {"backend": "endpoint", "base_url": None},
        {"base_url": "http://localhost.invalid/v1"},
        {"base_url": "http://127.0.0.1.invalid/v1"},
        {"model": "big:120b-cloud", "base_url": "http://localhost:11434/v1"},
    ],
)
def test_no_post_of_a_restricted_corpus_leaves_even_with_consent(
    workspace, corpus, sent, monkeypatch, changes
):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://other.invalid/v1")
    request = replace(REMOTE, **changes)
    order = settle_prompt(workspace, request)
    for attempt in (
        partial(prompt_run, workspace, request),
        partial(try_prompt, workspace, try_out(order, 2)),
        partial(start_prompting, workspace, order),
    ):
        with pytest.raises(RestrictedError):
            attempt(consent=True)
    assert not sent
    assert not list_jobs(workspace)


def test_what_would_leave_is_shown_and_needs_a_yes(workspace, corpus, sent):
    set_restricted(workspace, corpus, False)
    order = settle_prompt(workspace, REMOTE)
    sending = describe_sending(workspace, order)
    for attempt in (
        partial(prompt_run, workspace, REMOTE),
        partial(try_prompt, workspace, try_out(order, 2)),
        partial(start_prompting, workspace, order),
    ):
        with pytest.raises(UserError, match="Nothing was sent"):
            attempt()
    assert not sent

    prompt_run(workspace, REMOTE, consent=True)
    contents = [message["content"] for request in sent for message in json.loads(request.content)["messages"]]
    assert (sending.host, sending.posts, sending.shots) == (sent[0].url.host, len(sent), 3)
    assert sending.tokens == round(len("".join(contents)) / 4)
    assert any(sending.sample in content for content in contents[1::2])
    assert read_log(workspace)["detail"][0] == "5 posts and 3 shots to some-model on llm.invalid"
    more = describe_sending(workspace, replace(order, limit=7))
    assert (more.posts, more.answered) == (2, 5)


def test_restricting_a_corpus_stops_a_run_that_is_under_way(workspace, corpus, sent, monkeypatch):
    set_restricted(workspace, corpus, False)
    monkeypatch.setattr(
        "msd_core.workspace.prompting.sending.save_reply", lambda *_: set_restricted(workspace, corpus, True)
    )
    with pytest.raises(UserError, match="is restricted"):
        prompt_run(workspace, replace(REMOTE, pace=Pace(concurrency=1)), consent=True)
    assert len(sent) == 1


@pytest.mark.parametrize(
    ("owner", "gets_key"),
    [
        ("", False),
        ("https://other.invalid/v1", False),
        ("http://llm.invalid/v1", False),
        ("https://LLM.invalid:443/", True),
    ],
)
def test_the_key_and_account_go_only_to_the_host_that_they_are_for(
    workspace, corpus, sent, monkeypatch, owner, gets_key
):
    set_restricted(workspace, corpus, False)
    secrets = {"API_KEY": "secret-1", "ORG_ID": "secret-2", "CUSTOM_HEADERS": "x-api-key: secret-3"}
    for name, value in (secrets | {"BASE_URL": owner, "ADMIN_KEY": "admin-4"}).items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    prompt_run(workspace, REMOTE, consent=True)
    headers = " ".join(sent[0].headers.values())
    assert (headers.count("secret-"), "admin-" in headers) == (3 * gets_key, False)


def test_a_local_model_ignores_the_environments_address(workspace, corpus, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://other.invalid/v1")
    for model in ("roberta-large-mnli", "smollm2", "gpt2"):
        assert destination(settle_prompt(workspace, PromptRequest(model, "toy"))) is None


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@llm.invalid/v1",
        "http://localhost:hunter2@llm.invalid/v1",
        "http://llm.invalid\\@localhost/hunter2",
        "https://llm.invalid/v1?key=hunter2",
        "http://localhost:hunter2/v1",
        "ftp://llm.invalid/hunter2",
        "hunter2",
        "",
    ],
)
def test_a_doubtful_address_is_refused_and_not_repeated(workspace, corpus, url):
    with pytest.raises(UserError, match="address") as raised:
        settle_prompt(workspace, replace(REMOTE, base_url=url))
    assert "hunter2" not in str(raised.value)


def test_loopback_is_known_in_each_spelling():
    assert all(
        parse_address(f"http://{host}:8000/v1").loopback for host in ("LOCALHOST", "127.0.0.1", "[::1]")
    )


def test_posts_leave_redacted_even_from_an_unredacted_corpus(workspace, sent):
    file = Source("raw.csv", b"text\nwrite to someone@example.com please")
    set_restricted(
        workspace, import_corpus(workspace, file, "toy", options=ImportOptions(redact=False)), False
    )
    prompt_run(workspace, replace(REMOTE, shots=0, split="all"), consent=True)
    assert b"write to" in sent[0].content
    assert b"example.com" not in sent[0].content


def test_only_an_admin_prompts_or_imports(workspace, corpus):
    add_person(workspace, "coder-a", Role.CODER, corpora=[corpus])
    coder = acting_as(
        workspace, next(person for person in list_people(workspace) if person.name == "coder-a")
    )
    order = settle_prompt(workspace, REMOTE)
    for attempt in (
        partial(prompt_run, coder, REMOTE),
        partial(try_prompt, coder, order),
        partial(start_prompting, coder, order),
        partial(import_answers, coder, corpus, Source("a.csv", b"id,answer\np1,1")),
    ):
        with pytest.raises(NotAllowedError):
            attempt()
