"""The workbench and the pages around it, used as coders would. Every post and most names are hostile."""

import random
import re
from functools import partial

import pandas as pd
import pytest
from playwright.sync_api import expect

from msd_core.store.codes import history, latest
from msd_core.store.rounds import own_rows
from msd_core.store.workspace import open_workspace
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import close_round, delete_round, list_rounds, own_rounds, start_round
from msd_core.workspace.contents.corpora import find_corpus, load_posts
from tests.browser.acting import choose, press
from tests.browser.dashboard import Tab
from tests.browser.probe import idle_dashboard
from tests.team import code, make_team

HOSTILE = "![](//outside.invalid/a) <img src=//outside.invalid/b onerror=alert(1)>"


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with idle_dashboard(tmp_path_factory.mktemp("coding")) as dashboard:
        yield dashboard


@pytest.fixture(scope="module")
def team(dashboard):
    workspace = open_workspace(dashboard.home)
    return make_team(workspace, HOSTILE, suffix=f" 🌈 {HOSTILE}")


@pytest.fixture
def sign_in(browser, dashboard):
    tabs = []

    def sign_in(token, path, before=lambda page: None):
        tabs.append(tab := Tab(browser.new_context(viewport={"width": 1440, "height": 1000}), dashboard))
        before(tab.page)
        tab.page.goto(f"{dashboard.origin}/{path}?token={token}")
        tab.wait()
        return tab

    yield sign_in
    for tab in tabs:
        tab.page.context.close()
        tab.assert_clean()


def keys(tab, *names):
    for name in names:
        tab.page.keyboard.press(name)


def saved(tab):
    expect(tab.page.locator("#saved")).to_have_text("All saved")


def showing(tab, row):
    expect(tab.page.locator(".bench")).to_have_attribute("data-row", str(row))


def view(tab, name):
    tab.page.get_by_role("radio", name=name, exact=True).click()
    tab.wait()


def stored(team, round_):
    return {one.row: one.code for one in latest(team.owner, round_)}


def test_a_lone_researcher_goes_from_a_run_to_its_error_table(team, dashboard, sign_in):
    tab = sign_in(dashboard.token, "errors")
    page = tab.page
    expect(page.get_by_text("No error has a settled code yet")).to_be_visible()
    page.get_by_role("link", name="Code a run's errors").click()
    tab.wait()
    press(tab, "this run's")
    (round_,) = own_rounds(team.owner)
    row = int(page.locator(".bench").get_attribute("data-row"))
    text = load_posts(team.corpus)["text"][row]
    expect(page.locator("#text")).to_have_text(text)
    expect(page.locator("#tags")).to_contain_text("Gold label")

    keys(tab, "3", "5", "w", "ArrowRight", "Shift+ArrowRight", "Space", "Escape", "n")
    page.keyboard.type("rc 12 sup")
    keys(tab, "Enter", "p")
    page.keyboard.insert_text(text)
    keys(tab, "Enter")
    expect(page.locator("#quoting")).to_be_visible()
    page.locator("#paraphrase").fill(f"<b>Gist</b> {HOSTILE[:8]}")
    # The last word lies past a character that JavaScript counts as two.
    page.locator("#text span").last.click()
    saved(tab)
    kept = stored(team, round_)[row]
    assert (kept.categories, kept.note) == (("sarcasm", "implicit_stigma"), "rc 12 sup")
    assert [text[start:end] for start, end in kept.spans] == [" ".join(text.split()[1:3]), text.split()[-1]]

    tab.navigate("Codebooks")
    choose(tab, "Category", "Sarcasm or irony")
    page.get_by_label("Name", exact=True).fill(HOSTILE)
    press(tab, "Save the category")
    expect(page.locator(".msd-category", has_text=HOSTILE)).to_be_visible()
    tab.wait()
    tab.navigate("Error analysis")
    counted = page.locator(".msd-errors tr", has_text=HOSTILE)
    expect(counted).to_contain_text("1 (100%)")
    expect(counted).to_contain_text("<b>Gist</b>")
    page.get_by_role("tab", name="Which run fixes what").click()
    expect(page.locator(".js-plotly-plot")).to_contain_text("0 of 1")
    page.get_by_role("tab", name="Posts").click()
    expect(page.locator(".msd-text")).to_have_text([text])

    # A link that names another run offers its errors, though a round is still open.
    tab.goto(f"code?corpus={team.corpus.id}&run={team.run.id}")
    press(tab, "this run's")
    keys(tab, "1", "Enter")
    expect(page.locator("#tally")).to_have_text("1 coded")
    assert [one.run_id for one in own_rounds(team.owner)] == [team.run.id, team.other_run.id]
    for one in own_rounds(team.owner):
        close_round(team.owner, one)


def test_no_page_sends_a_blind_coder_a_post_that_they_are_to_label(team, sign_in, request):
    coder, token = team.add("coder-d")
    hidden, sent = set(), set()
    for queue, limit in ((Queue.AUDIT, 100), (Queue.LABEL_ERRORS, None), (Queue.RANDOM, 100)):
        drawn = draw(team.owner, team.corpus, queue, limit=limit)
        request.addfinalizer(
            partial(delete_round, team.owner, start_round(team.owner, drawn, [coder.person]))
        )
        hidden |= set(drawn.rows)

    def listen(socket):
        # Each post ends in its row. JSON and HTML escape what comes before it.
        socket.on("framereceived", lambda frame: sent.update(map(int, re.findall(rb"[>;] n(\d+)", frame))))

    tab = sign_in(token, "browse", lambda page: page.on("websocket", listen))
    press(tab, "Export without text")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Save the file").click()
    exported = set(pd.read_csv(download.value.path())["post_id"].astype(str))
    posts = load_posts(team.corpus)
    assert exported and not exported & set(posts.loc[list(hidden), "post_id"])
    keys(tab, "Escape")
    for title in ("Graph", "Words", "Compare"):
        tab.navigate(title)
    tab.page.get_by_role("tab", name="Disagreements").click()
    tab.wait()
    tab.page.goto(f"{tab.dashboard.origin}/explain?corpus={team.corpus.id}&post={min(hidden)}")
    expect(tab.page.get_by_text("assigned to you for blind labelling")).to_be_visible()
    assert sent and not sent & hidden


def test_unsent_keys_stay_their_typists_when_the_browser_opens_another_link(team, dashboard, sign_in):
    (first, token), (second, other_token) = team.add("coder-e"), team.add("coder-f")
    drawn = draw(team.owner, team.corpus, Queue.ERRORS, team.run, 3, again=True)
    round_, sockets = start_round(team.owner, drawn, [first.person, second.person]), []

    def relay(socket):
        sockets.append((socket, server := socket.connect_to_server()))
        socket.on_message(lambda message: (socket, server) in sockets and server.send(message))

    def coded():
        return [(one.person_id, one.row, one.code.categories) for one in history(team.owner, round_)]

    tab = sign_in(token, "code", lambda page: page.route_web_socket("**/_stcore/stream*", relay))
    showing(tab, drawn.rows[0])
    ends = sockets.pop()
    keys(tab, "3", "Enter")
    tab.page.context.request.get(f"{dashboard.origin}/?token={other_token}")
    for end in ends:
        end.close()
    expect(tab.page.get_by_text("coder-f · coder")).to_be_visible()
    tab.wait()
    showing(tab, drawn.rows[0])
    keys(tab, "7")
    saved(tab)
    theirs = (second.person.id, drawn.rows[0], ("other",))
    assert coded() == [theirs]

    tab.page.goto(f"{dashboard.origin}/code?token={token}")
    expect(tab.page.locator("#tally")).to_have_text("1 coded")
    assert coded() == [theirs, (first.person.id, drawn.rows[0], ("sarcasm",))]
    close_round(team.owner, round_)


def test_fast_typing_survives_a_dead_line_and_a_reload(team, sign_in):
    coder, token = team.add("coder-c")
    drawn = draw(team.owner, team.corpus, Queue.RANDOM, limit=115)
    round_, rows = start_round(team.owner, drawn, [coder.person]), drawn.rows
    line = {"up": True, "down": True}

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: line["up"] and server.send(message))
        server.on_message(lambda message: line["down"] and socket.send(message))

    tab = sign_in(token, "code", lambda page: page.route_web_socket("**/_stcore/stream*", relay))
    showing(tab, rows[0])
    expect(tab.page.locator("#tags")).to_be_hidden()
    meanings = {
        "1": {"stress"},
        "2": {"no_stress"},
        "58": {"stress", "concealment", "coping"},
        "372": {"no_stress", "dysphoria"},
        "411": {"stress"},
        "15u": {"stress"},
    }
    typed = dict(zip(rows, random.Random(0).choices(list(meanings), k=len(rows)), strict=True))

    def type_codes(rows):
        tab.page.keyboard.type("".join(typed[row] + "\n" for row in rows))

    type_codes(rows[:10])
    saved(tab)
    # First the answers are lost, so that the server gets everything again, and then the actions themselves.
    line["down"] = False
    type_codes(rows[10:20])
    line["up"] = False
    type_codes(rows[20:111])
    expect(tab.page.locator("#pause")).to_contain_text("Fetching")
    tab.page.keyboard.type("6\n6")
    expect(tab.page.locator("#saved")).to_contain_text("kept in this tab")

    # Leaving asks first, and the tab's watcher says no.
    with tab.page.expect_event("dialog"):
        tab.page.evaluate("setTimeout(() => location.reload())")
    assert tab.dialogs.pop() == ""
    tab.page.context.remove_listener("dialog", tab._dismiss)
    tab.page.on("dialog", lambda dialog: dialog.accept())
    line.update(up=True, down=True)
    tab.page.reload()
    showing(tab, rows[111])
    type_codes(rows[111:114])
    keys(tab, "s")
    expect(tab.page.locator("#pause")).to_contain_text("1 post skipped")
    keys(tab, "1", "u")
    showing(tab, rows[114])
    type_codes(rows[114:])
    expect(tab.page.locator("#pause")).to_contain_text("All done")
    assert {row: set(code.categories) for row, code in stored(team, round_).items()} == {
        row: meanings[own] for row, own in typed.items()
    }
    assert len(history(team.owner, round_)) == len("".join(typed.values())) + 2

    close_round(team.owner, round_)
    keys(tab, "ArrowLeft", "7")
    expect(tab.page.locator("#refusal")).to_contain_text("1 action could not be saved")


def test_two_coders_labels_are_adjudicated_into_a_new_version(team, dashboard, sign_in):
    names = [f"coder-a {HOSTILE}", "coder-b"]
    (first, _), (_, token) = map(team.add, names)
    admin = sign_in(dashboard.token, "rounds")
    page = admin.page
    if list_rounds(team.owner):
        view(admin, "New round")
    page.get_by_text("Label posts", exact=True).click()
    admin.wait()
    choose(admin, "Queue", "Likely label errors in train")
    page.get_by_label("Most posts").fill("3")
    page.get_by_role("button", name="Clear all").click()
    for name in names:
        page.get_by_role("combobox", name="Coders").fill(name[:7])
        page.get_by_role("option", name=name).click()
        admin.wait()
    keys(admin, "Escape")
    press(admin, "Start the round")

    round_ = list_rounds(team.owner)[-1]
    labels = [("stress", "concealment"), ("no_stress",), ("stress",)]
    for row, categories in zip(own_rows(first, round_), labels, strict=True):
        code(first, round_, row, *categories)
    tab = sign_in(token, "code")
    expect(tab.page.locator("#place")).to_have_text("Post 1 of 3")
    expect(tab.page.locator("#others")).to_be_hidden()
    tab.page.keyboard.type("5\n2\n2\n")
    expect(tab.page.locator("#pause")).to_contain_text("All done")
    tab.navigate("Rounds")
    view(tab, "Agreement")
    expect(tab.page.get_by_text("This round is blind")).to_be_visible()

    view(admin, "Agreement")
    # Three "stress" and three not, with one clash: 1 − 5 × 1 / (3 × 3).
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("0.44")
    view(admin, "Adjudicate")
    expect(page.locator("#others li")).to_have_text(
        [f"{names[0]}: Minority stress", "coder-b: No minority stress"]
    )
    row = int(page.locator(".bench").get_attribute("data-row"))
    keys(admin, "4", "Enter")
    expect(page.locator("#pause")).to_contain_text("Every disagreement is settled")

    view(admin, "Progress")
    press(admin, "Download the codes")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the file").click()
    table = pd.read_csv(download.value.path())
    assert table.loc[table["kind"] == "code", "coder"].tolist() == names * 3
    assert table.loc[table["kind"] == "outcome", ["status", "categories"]].to_numpy().tolist() == [
        ["agreed", "Minority stress; Concealment"],
        ["agreed", "No minority stress"],
        ["adjudicated", "Minority stress; Expected rejection"],
    ]
    keys(admin, "Escape")
    press(admin, "Close the round")
    press(admin, "Close it")
    page.get_by_role("link", name="Put the labels in the corpus").click()
    press(admin, "Make version 2")
    expect(page.get_by_text("Version 2 is made")).to_be_visible()
    post = load_posts(find_corpus(team.owner, HOSTILE)).loc[row]
    assert post[["label", "expected_rejection", "concealment", "split"]].tolist() == [1, 1, 0, "train"]
