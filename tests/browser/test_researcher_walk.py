"""A researcher goes from two files to tables for a paper, by the links that each step offers."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import f1_score

from msd_core.locations import ASSETS
from msd_core.workspace.contents.corpora import find_corpus
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.contents.runs import find_run
from tests.browser.acting import choose, enter, follow, press
from tests.browser.dashboard import PATIENCE_SECONDS
from tests.browser.probe import idle_dashboard
from tests.tiny import tiny_backbone

PATIENT = {"timeout": PATIENCE_SECONDS * 1000}
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
MODELS = {"logreg": "Logistic regression", "naive-bayes": "Naive Bayes", "svm": "SVM"}
# By the codebook's keys: indirect context, idiomatic language and sarcasm. They differ on the last four.
CODES = {"coder-a": "1" * 10 + "2" * 10, "coder-b": "1" * 10 + "2" * 6 + "3" * 4}


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with idle_dashboard(tmp_path_factory.mktemp("researcher")) as dashboard:
        yield dashboard


def tiny_language_model(folder):
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(tiny_backbone(folder))
    tokenizer.add_tokens(["yes", "no"])
    size = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    config = AutoConfig.for_model("llama", vocab_size=len(tokenizer), max_position_embeddings=8192, **size)
    for part in (AutoModelForCausalLM.from_config(config), tokenizer):
        part.save_pretrained(folder / "small")
    return folder / "small"


def for_a_paper(tab, name):
    press(tab, name)
    tab.page.get_by_text("LaTeX, for a paper").click()
    tab.wait()
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Save the file").click()
    tab.page.keyboard.press("Escape")
    tab.wait()
    lines = download.value.path().read_text(encoding="utf-8").splitlines()
    return [line[2:].removesuffix(r" \\").split(" & ") for line in lines if line.startswith("{}")]


def import_posts(tab, folder):
    posts = pd.read_csv(ASSETS / "demo_posts.csv")[["text", "label_minority_stress"]]
    files = {folder / "pilot-train.csv": posts[:300], folder / "pilot-test.csv": posts[300:600]}
    for path, part in files.items():
        part.to_csv(path, index=False)
    tab.page.locator("input[type=file]").set_input_files(list(files))
    expect(tab.page.get_by_role("combobox", name="Test file")).to_have_value("pilot-test.csv")
    tab.wait()
    button = tab.page.get_by_role("button", name="Import", exact=True)
    expect(button).to_be_in_viewport()
    button.click()
    expect(tab.page.get_by_text("Imported 600 posts.")).to_be_visible()


def train_three(tab):
    tab.page.get_by_text("Baseline", exact=True).click()
    tab.wait()
    for title in MODELS.values():
        choose(tab, "Model", title)
        press(tab, "Start training")
    expect(tab.page.get_by_role("link", name="Compare it")).to_have_count(3, **PATIENT)
    expect(tab.page.get_by_text("SVM is trained with these settings")).to_be_in_viewport()


def add_coders(tab):
    for name in CODES:
        tab.page.get_by_role("textbox", name="Name").fill(name)
        press(tab, "Make their link")
    links = tab.page.get_by_test_id("stCode")
    expect(links.first).to_be_in_viewport()
    return [link.strip().rpartition("=")[2] for link in links.all_inner_texts()]


def test_from_two_files_to_tables_for_a_paper(dashboard, workspace, open_tab, tmp_path):
    tab = open_tab(dashboard, **LAPTOP)
    page = tab.page
    follow(tab, "Import your posts")
    import_posts(tab, tmp_path)
    assert find_corpus(workspace, "pilot").report.splits["test"] == 300

    follow(tab, "Train a model on them")
    train_three(tab)
    follow(tab, "Compare the runs")
    printed = {row[0]: row[3][:5] for row in for_a_paper(tab, "Download the table")}
    for model, title in MODELS.items():
        posts = load_predictions(workspace, find_run(workspace, f"pilot-{model}")).query("split == 'test'")
        assert printed[title] == f"{f1_score(posts['label'].astype(int), posts['flagged'].astype(int)):.3f}"

    tab.navigate("Prompt")
    enter(tab, "Model", str(tiny_language_model(tmp_path)))
    enter(tab, "Most posts", "12")
    press(tab, "Start the run")
    expect(page.get_by_text("pilot-small-3-shot", exact=True)).to_be_visible(**PATIENT)
    follow(tab, "Compare it")
    expect(page.get_by_text("n = 12 shared posts")).to_be_visible()
    expect(page.get_by_text("pilot-small-3-shot answered only some of these posts")).to_be_visible()

    follow(tab, "Code a run's errors")
    choose(tab, "Run", "pilot-logreg")
    enter(tab, "Most posts", "20")
    follow(tab, "Code as a team")
    follow(tab, "Add coders")
    tokens = add_coders(tab)
    follow(tab, "Start a round with them")
    press(tab, "Start the round")

    for token, keys in zip(tokens, CODES.values(), strict=True):
        coder = open_tab(dashboard.for_member(token), **LAPTOP)
        follow(coder, "Code your posts")
        expect(coder.page.locator("#place")).to_have_text("Post 1 of 20")
        coder.page.keyboard.type("\n".join(keys) + "\n")
        expect(coder.page.locator("#pause")).to_contain_text("All done")
        expect(coder.page.get_by_role("link", name="See how far the others are")).to_be_visible()
        coder.page.close()

    page.reload()
    follow(tab, "See how well the coders agree")
    expect(page.get_by_test_id("stMetricValue").last).to_have_text("4")
    follow(tab, "Settle the disagreements")
    expect(page.locator("#others li")).to_have_text(
        ["coder-a: Idiomatic language", "coder-b: Sarcasm or irony"]
    )
    page.keyboard.type("2\n3\n3\n3\n")
    follow(tab, "See the error table")
    expect(page.get_by_role("combobox", name="Errors of")).to_have_value("pilot-logreg")

    counts = {row[0]: row[2] for row in for_a_paper(tab, "Download the table") if not row[2].startswith("0")}
    assert counts == {
        "Indirect context": r"10 (50\%)",
        "Idiomatic language": r"7 (35\%)",
        "Sarcasm or irony": r"3 (15\%)",
    }
    # Each coder chose it for the same ten posts.
    agreement = {(row[0], row[2]): row[4] for row in for_a_paper(tab, "Download the agreement")}
    assert agreement["Krippendorff's alpha", "Indirect context"] == "1.00"
