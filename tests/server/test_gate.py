"""The gate, on a real server started by a plain `streamlit run app.py` from another folder."""

import re
from urllib.parse import urlsplit

import psutil
import pytest

from tests.browser.probe import probe_dashboard
from tests.server.client import WEBSOCKET_HANDSHAKE, request, sign_in

STREAM = "/_stcore/stream"


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with probe_dashboard(tmp_path_factory.mktemp("probe")) as dashboard:
        yield dashboard


@pytest.fixture
def session(dashboard):
    return sign_in(dashboard)


@pytest.mark.parametrize(
    ("method", "path", "status_when_signed_in"),
    [
        ("GET", "/", 200),
        ("GET", "/compare", 200),
        ("GET", "/favicon.png", 200),
        ("GET", "/_stcore/health", 200),
        ("GET", "/_stcore/host-config", 200),
        ("GET", "/_stcore/metrics", 200),
        ("GET", "/media/posts.csv", 404),
        ("OPTIONS", "/_stcore/upload_file/session/file", 204),
        # Streamlit then wants its own XSRF token as well.
        ("PUT", "/_stcore/upload_file/session/file", 403),
    ],
)
def test_a_route_answers_only_with_a_session(dashboard, session, method, path, status_when_signed_in):
    refused = request(dashboard, path, method=method)
    assert refused.status == 401
    assert b"access link" in refused.body
    assert request(dashboard, path, session, method).status == status_when_signed_in


def test_a_script_bundle_needs_a_session_and_may_be_cached(dashboard, session):
    path = re.search(r"/static/js/[\w.-]+", request(dashboard, "/", session).body.decode())[0]
    assert request(dashboard, path).status == 401
    assert "immutable" in request(dashboard, path, session).headers["Cache-Control"]


def test_the_websocket_needs_a_session(dashboard, session):
    assert request(dashboard, STREAM, WEBSOCKET_HANDSHAKE).status == 403
    assert (
        request(dashboard, STREAM, WEBSOCKET_HANDSHAKE | session | {"Origin": dashboard.origin}).status == 101
    )


@pytest.mark.parametrize("token", ["", "wrong", "%CE%BB", "%FF"])
def test_a_wrong_token_opens_nothing(dashboard, token):
    reply = request(dashboard, f"/?token={token}")
    assert reply.status == 401
    assert "Set-Cookie" not in reply.headers


def test_the_cookie_is_private_and_is_not_the_token(dashboard):
    cookie = request(dashboard, f"/?token={dashboard.token}").headers["Set-Cookie"]
    name = f"msd-session-{urlsplit(dashboard.origin).port}"
    assert cookie.startswith(f"{name}=")
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert dashboard.token not in cookie
    assert request(dashboard, "/", {"Cookie": f"{name}={dashboard.token}"}).status == 401


@pytest.mark.parametrize(
    ("link", "location"),
    [
        ("/?token={}", "/"),
        ("/compare?run=1&token={}&run=2&name=a%26b", "/compare?run=1&run=2&name=a%26b"),
        ("//outside.invalid?token={}", "/outside.invalid"),
        ("/%5Coutside.invalid?token={}", "/%5Coutside.invalid"),
    ],
)
def test_the_link_redirects_to_its_own_page_without_the_token(dashboard, link, location):
    reply = request(dashboard, link.format(dashboard.token))
    assert (reply.status, reply.headers["Location"]) == (303, location)


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "outside.invalid:{}"},
        {"Host": "localhost.outside.invalid:{}"},
        {"Host": "outside.invalid@localhost:{}"},
        {"Origin": "http://outside.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_even_with_a_session(dashboard, session, header):
    headers = session | {
        name: value.format(urlsplit(dashboard.origin).port) for name, value in header.items()
    }
    assert request(dashboard, "/", headers).status == 403
    assert request(dashboard, f"/?token={dashboard.token}", headers).status == 403
    # Streamlit would look up the machine's outside address for a foreign origin, so the gate must come first.
    assert request(dashboard, STREAM, WEBSOCKET_HANDSHAKE | headers).status == 403


def test_the_link_works_through_a_tunnel_on_another_port(dashboard):
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    cookie = request(dashboard, f"/?token={dashboard.token}", tunnel).headers["Set-Cookie"].split(";")[0]
    assert cookie.startswith("msd-session-9000=")
    assert request(dashboard, STREAM, WEBSOCKET_HANDSHAKE | tunnel | {"Cookie": cookie}).status == 101


def test_pages_and_refusals_carry_a_policy_that_names_no_other_host(dashboard, session):
    for reply in (request(dashboard, "/"), request(dashboard, "/", session)):
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'self'")
        assert not re.search(r"http|\*", policy)
        assert reply.headers["Cache-Control"] == "no-store"


def test_it_listens_on_loopback_alone(dashboard):
    listening = [each for each in dashboard.process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
