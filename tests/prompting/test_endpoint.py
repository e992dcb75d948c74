import itertools
import threading
from collections import Counter
from dataclasses import replace

import pytest

from msd_core.errors import UserError
from msd_core.models.prompted import pace
from msd_core.models.prompted.pace import Pace
from msd_core.store.prompts import load_replies
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.contents.corpora import load_posts
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import delete_run, list_runs
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.prompting.asking import preview_prompt, prompt_run, try_out, try_prompt
from msd_core.workspace.prompting.orders import PromptRequest, settle_prompt
from tests.prompting.stub import Response, Stub, completion, error, post_in, rightly

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def ask(corpus, stub):
    return PromptRequest("some-model", corpus.name, base_url=stub.url)


@pytest.fixture
def test_texts(corpus):
    return load_posts(corpus).query("split == 'test'")["text"].tolist()


def test_a_run_stores_answers_reasons_and_rows_but_no_key_or_shot(
    workspace, corpus, stub, ask, test_texts, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    stub.respond = lambda body: completion(f"{rightly(body).body['choices'][0]['message']['content']} {KEY}")
    run = prompt_run(workspace, replace(ask, shots=3))
    assert sorted(stub.posts) == sorted(test_texts)
    assert (run.facts.test.f1, run.facts.test.roc_auc, run.can_score) == (1, None, False)
    predictions = load_predictions(workspace, run)
    assert set(predictions.query("flagged == 1")["reason"]) == {"The writer is afraid. [key]"}

    shots = predictions.loc[list(run.facts.shot_rows)]
    assert (set(shots["split"]), sorted(shots["label"])) == ({"train"}, [0, 1, 1])
    assert set(predictions.query("trained_on").index) == set(shots.index)
    for shot in shots.itertuples():
        shown = f"Post: {shot.text}\nAnswer: {'Yes' if shot.label else 'No'}"
        assert all(shown in body["messages"][0]["content"] for body in stub.requests)
        assert shot.text.encode() not in (workspace.home / "catalogue.sqlite").read_bytes()
    assert {headers["authorization"] for headers in stub.headers} == {f"Bearer {KEY}"}
    assert not [
        file for file in workspace.home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()
    ]
    assert (
        read_log(workspace)["detail"][0]
        == f"{len(test_texts)} posts and 3 shots to some-model on this machine"
    )


def test_odd_answers_are_abstentions_and_never_no_stress(workspace, stub, ask, test_texts):
    odd = [
        ("refused", completion(None, refusal="I will not.")),
        ("refused", completion("I'm sorry, but I can't help with that.")),
        ("filtered", completion("No", finish="content_filter")),
        ("filtered", error(400, "The prompt triggered the content_filter")),
        ("unreadable", completion("Bananas.")),
        ("unsure", completion("It might be minority stress.")),
        ("cut short", completion("Let me think about", finish="length")),
        ("unreadable", completion(None)),
        ("no answer", Response(body="<html>Gateway</html>")),
        ("rejected by the server", error(400, "data_inspection_failed")),
        ("no answer", error(500)),
        ("too long for the model", error(400, "This model's maximum context length is 8 tokens")),
    ]
    scripted = dict(zip(test_texts, odd, strict=False))
    stub.respond = lambda body: scripted[post_in(body)][1] if post_in(body) in scripted else rightly(body)
    run = prompt_run(workspace, ask)
    got = load_predictions(workspace, run).set_index("text").loc[list(scripted)]
    assert got["status"].tolist() == [f"abstained: {kind}" for kind, _ in odd]
    assert got["flagged"].isna().all()
    measured = evaluate(workspace, run)
    assert measured.abstentions == Counter(kind for kind, _ in odd)
    assert (measured.metrics.accuracy, measured.strict.accuracy) == (
        1,
        pytest.approx(1 - 12 / len(test_texts)),
    )

    stub.requests.clear()
    stub.respond = rightly
    assert evaluate(workspace, prompt_run(workspace, ask)).abstained == 8
    assert sorted(stub.posts) == sorted(test_texts[8:12])


def test_rate_limits_server_errors_and_time_outs_are_retried(workspace, stub, ask, monkeypatch):
    attempts, holds, hold = Counter(), [], pace.Gate.hold
    monkeypatch.setattr(pace.Gate, "hold", lambda gate, seconds: (holds.append(seconds), hold(gate, seconds)))

    def respond(body):
        attempts[post_in(body)] += 1
        attempt = attempts[post_in(body)]
        if attempt == 3:
            stub.closing.wait()
        return {1: error(429, retry_after="0.02"), 2: error(500)}.get(attempt) or rightly(body)

    stub.respond = respond
    run = prompt_run(workspace, replace(ask, limit=4, pace=Pace(timeout=1, retries=9)))
    assert (run.facts.test.n, run.facts.test.accuracy, holds) == (4, 1, [0.02] * 4)


def test_the_gate_spaces_requests_and_holds_them_all(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    gate, entered = pace.Gate(per_minute=30), []
    gate.sleep = lambda seconds: clock.__setitem__(0, clock[0] + seconds)
    for number in range(4):
        gate.hold(7 * (number == 2))
        gate.enter()
        entered.append(clock[0])
    assert entered == [100, 102, 109, 111]


def test_requests_run_together(workspace, stub, ask):
    together = threading.Barrier(3, timeout=60)
    stub.respond = lambda body: (together.wait(), rightly(body))[1]
    assert prompt_run(workspace, replace(ask, limit=6, pace=Pace(concurrency=3, retries=0))).facts.test.n == 6


@pytest.mark.parametrize("interruption", ["server", "keyboard"])
def test_an_interrupted_run_resumes_without_paying_twice(
    workspace, corpus, stub, ask, test_texts, interruption
):
    count, paid = itertools.count(), []

    def respond(body):
        if interruption == "server" and next(count) >= 5 and not resumed:
            return error(429, "insufficient_quota")
        paid.append(post_in(body))
        return rightly(body)

    def listen(update):
        if interruption == "keyboard" and update.fraction > 0.2:
            raise KeyboardInterrupt

    stub.respond, resumed = respond, False
    with pytest.raises(KeyboardInterrupt if interruption == "keyboard" else UserError):
        prompt_run(workspace, ask, listen)
    assert paid
    assert not list_runs(workspace)
    resumed = True
    run = prompt_run(workspace, ask)
    assert (sorted(paid), run.facts.test.n) == (sorted(test_texts), len(test_texts))

    prompt_run(workspace, replace(ask, template="Stress? {post}", limit=1))
    assert len(paid) == len(test_texts) + 1
    delete_run(workspace, run)
    assert not load_replies(workspace, corpus, run.prompt)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, f"Bad key {KEY}"), "does not accept the key"),
        (error(404), "no such model or path"),
        (error(400, "afraid"), "rejects the request"),
        (Response(body={"choices": []}), "keeps failing"),
        (completion("No", finish="error"), "keeps failing"),
        (completion("<think>The post", finish="length"), "Raise --max-tokens"),
        (error(500, "afraid"), "keeps failing"),
        (error(429, retry_after="86400"), "rate limit"),
        (error(400, "context_length_exceeded"), "never cut"),
        (completion("No", prompt_tokens=512), "never cut"),
    ],
)
def test_a_broken_endpoint_makes_no_run(workspace, stub, ask, monkeypatch, response, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    stub.respond = lambda _: response
    with pytest.raises(UserError, match=message) as raised:
        prompt_run(workspace, replace(ask, shots=60, nearest=True, pace=Pace(retries=1)))
    assert KEY not in str(raised.value)
    assert "afraid" not in str(raised.value)
    assert not list_runs(workspace)


def test_a_server_that_has_stopped_is_named(workspace, ask):
    with Stub() as gone:
        pass
    with pytest.raises(UserError, match="cannot be reached"):
        prompt_run(workspace, replace(ask, base_url=gone.url))


def test_a_reasoning_model_is_asked_in_its_own_terms(workspace, stub, ask):
    def respond(body):
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if body["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return error(400, "Unsupported value: 'temperature'") if "temperature" in body else completion("No")

    stub.respond = respond
    assert prompt_run(workspace, replace(ask, model="gpt-5-mini", limit=5)).facts.test.n == 5
    assert set(stub.requests[-1]) == {"model", "messages", "max_completion_tokens"}
    assert stub.requests[-1]["max_completion_tokens"] == 4000
    assert "health research" in stub.requests[-1]["messages"][0]["content"]


def test_a_longer_limit_pays_only_for_the_answers_that_were_cut(workspace, stub, ask, test_texts):
    def respond(body):
        cut = post_in(body) in test_texts[:3] and body["max_tokens"] < 500
        return completion("Let me", finish="length") if cut else rightly(body)

    stub.respond = respond
    runs = [prompt_run(workspace, replace(ask, max_tokens=limit)) for limit in (None, None, 500)]
    assert [evaluate(workspace, run).abstained for run in runs] == [3, 3, 0]
    assert sorted(stub.posts) == sorted(test_texts + test_texts[:3])


def test_posts_that_always_fail_do_not_keep_a_run_from_resuming(workspace, stub, ask, test_texts):
    stub.respond = lambda body: error(413) if post_in(body) in test_texts[:8] else rightly(body)
    ask = replace(ask, pace=Pace(concurrency=1))
    with pytest.raises(UserError, match="never cut"):
        prompt_run(workspace, ask)
    assert evaluate(workspace, prompt_run(workspace, ask)).abstentions == {"too long for the model": 8}


def test_loopback_posts_reach_no_proxy_and_follow_no_redirect(workspace, stub, ask, monkeypatch):
    with Stub() as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert prompt_run(workspace, replace(ask, limit=2)).facts.test.n == 2
        stub.respond = lambda _: error(307, location=f"{other.url}/chat/completions")
        with pytest.raises(UserError, match="never follow a redirect"):
            prompt_run(workspace, ask)
    assert not other.requests


def test_the_preview_is_what_is_sent_and_a_try_out_uses_validation_only(workspace, corpus, stub, ask):
    order = settle_prompt(workspace, replace(ask, shots=2, nearest=True))
    tried = try_prompt(workspace, try_out(order, 100))
    assert set(tried["split"]) == {"validation"}
    assert sorted(stub.posts) == sorted(tried["text"])
    assert (tried["flagged"] == tried["label"]).all()
    assert preview_prompt(workspace, order) in [body["messages"] for body in stub.requests]
    assert not list_runs(workspace)
