import pandas as pd
import pytest
from playwright.sync_api import expect

from msd_core.corpus.source import Source
from msd_core.workspace.background.starting import PROMPTING, list_jobs
from msd_core.workspace.contents.corpora import find_corpus, import_corpus
from msd_core.workspace.contents.runs import list_runs
from tests.browser.acting import enter, press, upload
from tests.browser.probe import idle_dashboard
from tests.prompting.stub import Stub, completion, rightly
from tests.tiny import toy_posts

HOSTILE = "![x](//outside.invalid/a.png) <img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with idle_dashboard(tmp_path_factory.mktemp("prompt")) as dashboard:
        yield dashboard


def hostile_corpus(workspace, name):
    posts = toy_posts(80)
    posts["text"] += [f" {number} {HOSTILE}" for number in posts.index]
    return import_corpus(workspace, Source("a.csv", posts.to_csv(index=False).encode()), f"{name} {HOSTILE}")


def choose_endpoint(tab, url, model=HOSTILE):
    tab.page.get_by_text("Endpoint", exact=True).click()
    tab.wait()
    enter(tab, "Address", url)
    enter(tab, "Model", model)


def test_preview_try_and_run_an_endpoint(dashboard, workspace, open_tab):
    corpus = hostile_corpus(workspace, "Asked")
    tab = open_tab(dashboard, f"prompt?corpus={corpus.id}")
    page = tab.page
    expect(page.get_by_text("This corpus has none yet.")).to_be_visible()
    with Stub() as stub:
        stub.respond = lambda body: completion(HOSTILE) if body in stub.requests[:9:8] else rightly(body)
        choose_endpoint(tab, stub.url)
        page.get_by_text("Preview: what the model reads").click()
        expect(page.get_by_test_id("stCode").first).to_contain_text("Examples:")
        assert not stub.requests

        press(tab, "Try on 8 validation posts")
        expect(page.get_by_text("on 7 of 8 validation posts, and abstains on 1")).to_be_visible()
        expect(page.get_by_text(f"The model wrote: {HOSTILE}")).to_be_visible()

        press(tab, "Start the run")
        expect(page.get_by_text("It has 1 abstention (unreadable: 1)")).to_be_visible(timeout=120_000)
    assert len(stub.requests) == 8 + corpus.report.splits["test"]
    page.get_by_text("Details", exact=True).click()
    expect(page.get_by_text("Abstentions as errors")).to_be_visible()
    job = next(job for job in list_jobs(workspace) if job.kind == PROMPTING)
    assert "minority" not in str(job.request).lower()


def test_another_host_needs_the_restriction_lifted_and_a_yes(dashboard, workspace, open_tab):
    corpus = hostile_corpus(workspace, "Kept")
    tab = open_tab(dashboard, f"prompt?corpus={corpus.id}", color_scheme="dark")
    page, jobs = tab.page, len(list_jobs(workspace))
    choose_endpoint(tab, "https://llm.invalid/v1")
    expect(page.get_by_role("button", name="Start the run")).to_be_disabled()
    expect(page.get_by_role("button", name="Try on 8")).to_be_disabled()

    press(tab, "Lift the restriction")
    expect(page.get_by_role("button", name="Lift it")).to_be_disabled()
    page.get_by_text("data agreement allows that").click()
    press(tab, "Lift it")
    expect(page.get_by_role("button", name="Start the run")).to_be_enabled()
    assert not find_corpus(workspace, corpus.name).restricted

    press(tab, "Start the run")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("12 posts and 3 labelled training posts as examples to llm.invalid")
    expect(dialog).to_contain_text("onerror")
    press(tab, "Keep them here")
    assert len(list_jobs(workspace)) == jobs

    # An Ollama cloud model counts as another host, so the yes can be given to a stub on loopback.
    with Stub() as stub:
        choose_endpoint(tab, stub.url, "big-cloud")
        press(tab, "Try on 8")
        expect(dialog).to_contain_text("8 posts and 3 labelled training posts as examples to ollama.com")
        assert not stub.requests
        press(tab, "Yes, send them")
        expect(page.get_by_text("on 8 of 8 validation posts")).to_be_visible()
        press(tab, "Start the run")
        expect(dialog).to_contain_text("12 posts")
        assert len(stub.requests) == 8
        press(tab, "Yes, send them")
        expect(page.get_by_role("link", name="Code its errors")).to_be_visible(timeout=120_000)
    assert len(stub.requests) == 8 + 12


def test_upload_answers_and_start_the_demos_run(dashboard, workspace, open_tab):
    corpus = hostile_corpus(workspace, "Uploaded")
    tab = open_tab(dashboard, f"prompt?corpus={corpus.id}")
    tab.page.get_by_role("tab", name="Import answers").click()
    answers = pd.DataFrame({"id": ["post-1", "post-2", "post-999"], "answer": ["Yes.", "No stress", "1"]})
    upload(tab, "chat.csv", answers.to_csv(index=False))
    press(tab, "Import the answers")
    expect(tab.page.get_by_text("1 row of the file could not be used")).to_be_visible()
    assert list_runs(workspace)[0].facts.matched == 2

    tab.goto(f"prompt?corpus={find_corpus(workspace, 'demo').id}")
    press(tab, "Make a few-shot run")
    job = list_jobs(workspace)[-1]
    assert (job.kind, job.title) == (PROMPTING, "Prompting demo-smollm2-135m-instruct-3-shot")
