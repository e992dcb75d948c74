"""Links, roles and revocation on a real server, the public demo, and serving behind nginx."""

import shutil
import socket
import subprocess
import sys
from copy import copy
from pathlib import Path

import pytest
from playwright.sync_api import expect

from msd_core.corpus.source import Source
from msd_core.store.workspace import open_workspace
from msd_core.workspace.access.activity import read_log
from msd_core.workspace.access.people import add_person, revoke_person
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.contents.runs import rename_run
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.browser.acting import press
from tests.browser.dashboard import Dashboard
from tests.browser.probe import idle_dashboard, without_models
from tests.server.client import WEBSOCKET_HANDSHAKE, request, sign_in
from tests.tiny import toy_posts

MSD = (sys.executable, "-c", "from msd_core.cli.main import main; main()", "serve", "--no-browser")
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = open_workspace(tmp_path_factory.mktemp("team") / "home")
    for name in ("granted", "withheld"):
        import_corpus(workspace, Source("posts.csv", toy_posts(60).to_csv(index=False).encode()), name)
        train(workspace, TrainingRequest("logreg", name))
    rename_run(workspace, train(workspace, TrainingRequest("logreg", "demo")), "a private name")
    return workspace


@pytest.fixture(scope="module")
def dashboard(workspace):
    with idle_dashboard(workspace.home.parent) as dashboard:
        yield dashboard


def offered(tab, label):
    tab.page.get_by_role("combobox", name=label).first.click()
    options = tab.page.get_by_role("option")
    expect(options.first).to_be_visible()
    names = options.all_inner_texts()
    tab.page.keyboard.press("Escape")
    return names


def listed_pages(tab):
    return tab.page.get_by_test_id("stSidebarNav").inner_text()


def test_an_admin_adds_a_viewer_who_sees_their_corpus_alone_until_revoked(workspace, dashboard, open_tab):
    admin = open_tab(dashboard, "team")
    admin.page.get_by_role("textbox", name="Name").fill("![x](http://outside.invalid/x.png)")
    admin.page.get_by_text("Viewer", exact=True).click()
    admin.page.get_by_role("combobox", name="Corpora").click()
    admin.page.get_by_role("option", name="granted").click()
    admin.page.keyboard.press("Escape")
    expect(admin.page.get_by_role("listbox")).to_have_count(0)
    press(admin, "Make their link")
    press(admin, "Save")
    link = admin.page.get_by_test_id("stCode").inner_text().strip()
    assert link.startswith(f"{dashboard.origin}/?token=")
    token = link.rpartition("=")[2]
    assert token.encode() not in (workspace.home / "catalogue.sqlite").read_bytes()

    viewer = open_tab(dashboard.for_member(token), "browse?corpus=2&run=2")
    assert offered(viewer, "Corpus") == ["granted", "demo"]
    assert "withheld" not in str(offered(viewer, "Run")) + viewer.page.inner_text("body")
    assert "Browse" in listed_pages(viewer)
    assert not any(title in listed_pages(viewer) for title in ("Team", "Train", "Rounds"))
    viewer.goto("team")
    expect(viewer.page.get_by_text("Your access does not include this page.")).to_be_visible()

    table = admin.page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(table.get_by_role("button", name="Download")).to_have_count(0)

    press(admin, "Revoke their link")
    admin.page.get_by_role("button", name="Revoke", exact=True).click()
    expect(viewer.page.locator('[data-test-connection-state="CONNECTED"]')).to_have_count(0)
    assert viewer.page.goto(link).status == viewer.page.goto(dashboard.origin).status == 401
    assert read_log(workspace)["detail"][0].startswith("Revoked")
    assert "Traceback" not in dashboard.log


def test_a_browser_cannot_say_who_it_is(workspace, dashboard, open_tab):
    token = add_person(workspace, "viewer-b", "viewer")
    tab = open_tab(dashboard.for_member(token), extra_http_headers={"X-Msd-Person": "1"})
    expect(tab.page.get_by_text("viewer-b · viewer")).to_be_visible()


def test_a_new_link_does_not_revive_the_sessions_of_the_old_one(workspace, dashboard):
    session = sign_in(dashboard.for_member(add_person(workspace, "coder-a", "coder")))
    assert request(dashboard, "/_stcore/stream", session | WEBSOCKET_HANDSHAKE).status == 101
    revoke_person(workspace, "coder-a")
    renewed = sign_in(dashboard.for_member(add_person(workspace, "coder-a", "coder")))
    assert [request(dashboard, "/", each).status for each in (session, renewed)] == [401, 200]


def test_the_public_demo_needs_no_link_shows_the_demo_alone_and_keeps_nothing(workspace, open_tab):
    typed, home = "zebracorn marker that a visitor typed here", workspace.home
    command = [*MSD, "--port", "0", "--public-demo"]
    with Dashboard(home, without_models(home.parent), command) as public:
        assert public.token is None
        tab = open_tab(public, "explain")
        assert not any(title in listed_pages(tab) for title in ("Team", "Train", "Rounds", "Data"))
        tab.navigate("Browse")
        assert offered(tab, "Corpus") == ["demo"]
        assert offered(tab, "Run") == ["demo-logreg"]
        tab.page.get_by_role("tab", name="new post").click()
        tab.page.locator("textarea:visible").fill(typed)
        press(tab, "Score")
        assert request(public, "/_stcore/upload_file/a/b", method="PUT").status == 403
        tab.page.close()
    stored = b"".join(path.read_bytes() for path in (home / "public-demo").rglob("*") if path.is_file())
    assert not any(secret in stored for secret in (b"zebracorn", b"withheld", b"a private name"))
    assert "zebracorn" not in public.log
    assert read_log(open_workspace(home / "public-demo")).empty


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_the_documented_nginx_settings_serve_it_over_tls(workspace, tmp_path, open_tab):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        outer, inner = one.getsockname()[1], two.getsockname()[1]
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    openssl = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=stress.test"
    subprocess.run([*openssl.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    server = (DOCS / "privacy.md").read_text(encoding="utf-8").split("```nginx")[1].split("```")[0]
    for written, here in {
        "listen 443": f"listen 127.0.0.1:{outer}",
        "8501": str(inner),
        "/etc/ssl/stress.pem": str(certificate),
        "/etc/ssl/stress.key": str(key),
    }.items():
        assert written in server
        server = server.replace(written, here)
    folders = "".join(
        f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = tmp_path / "nginx.conf"
    settings.write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {folders} {server} }}"
    )
    url = f"https://stress.test:{outer}"
    nginx = subprocess.Popen(["nginx", "-c", settings, "-e", "stderr"], stderr=subprocess.DEVNULL)
    try:
        command = [*MSD, "--port", str(inner), "--url", url]
        with idle_dashboard(workspace.home.parent, command) as proxied:
            assert proxied.origin == url
            tab = open_tab(proxied, "data", ignore_https_errors=True)
            file = {"name": "posts.csv", "mimeType": "text/csv", "buffer": b"text\n" + b"a post\n" * 200_000}
            tab.page.locator("input[type=file]").first.set_input_files(file)
            expect(tab.page.get_by_text("Check the columns")).to_be_visible()
            (cookie,) = (each for each in tab.page.context.cookies() if each["name"].startswith("msd-"))
            assert cookie["secure"] and cookie["httpOnly"]
            direct = copy(proxied)
            direct.origin = f"http://127.0.0.1:{inner}"
            assert request(direct, "/", {"Host": "stress.test"}).status == 401
            assert request(direct, "/", {"Host": "other.test"}).status == 403
            tab.page.close()
    finally:
        nginx.terminate()
        nginx.wait()
