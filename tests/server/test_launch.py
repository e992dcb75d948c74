import os
import signal
import socket
import stat
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from msd_core.errors import UserError
from msd_core.server.launch import serve
from msd_core.server.link import opened_in_browser
from tests.browser.dashboard import PATIENCE_SECONDS, Dashboard
from tests.browser.probe import without_models
from tests.server.client import WEBSOCKET_HANDSHAKE, request, sign_in

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and file modes")


@posix_only
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_it_finds_a_free_port_prints_one_link_and_stops_cleanly(tmp_path, how):
    start = "from msd_core.server.launch import serve; serve(None, '127.0.0.1', False)"
    with ExitStack() as stack:
        # If this fails, something else holds the default port, which serves as well.
        with suppress(OSError):
            stack.enter_context(socket.create_server(("127.0.0.1", 8501)))
        dashboard = stack.enter_context(
            Dashboard(
                tmp_path / "home", without_models(tmp_path), [sys.executable, "-c", start], cwd=tmp_path
            )
        )
        assert urlsplit(dashboard.origin).port > 8501
        assert request(dashboard, "/", sign_in(dashboard)).status == 200
        assert (
            request(dashboard, f"/_stcore/stream?token={dashboard.token}", WEBSOCKET_HANDSHAKE).status == 403
        )
        assert dashboard.stop(how) == 0

    assert dashboard.log.count("http") == dashboard.log.count(dashboard.token) == 1
    assert "Traceback" not in dashboard.log


def test_a_port_that_was_asked_for_and_is_taken_is_a_user_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="in use"):
        serve(taken.getsockname()[1], "127.0.0.1", browser=False)


@pytest.mark.parametrize(("port", "host", "flag"), [(70000, "127.0.0.1", "--port"), (None, "", "--host")])
def test_an_impossible_address_names_its_flag(port, host, flag):
    with pytest.raises(UserError, match=flag):
        serve(port, host, browser=False)


@posix_only
def test_the_browser_is_given_a_private_file_and_not_the_token(monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with opened_in_browser("http://127.0.0.1:8501/?token=secret"):
        argument = opened.get(timeout=PATIENCE_SECONDS)
        page = Path(url2pathname(urlsplit(argument).path))
        assert "secret" not in argument
        assert "url=http://127.0.0.1:8501/?token=secret" in page.read_text()
        assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert not page.exists()
