"""Single requests to a test's own server, with no redirect followed and no cookie remembered."""

from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.browser.dashboard import PATIENCE_SECONDS

WEBSOCKET_HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes


def request(dashboard, path, headers=None, method="GET"):
    connection = HTTPConnection(urlsplit(dashboard.origin).netloc, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


def sign_in(dashboard):
    """The header that a browser sends once it has opened the link."""
    return {"Cookie": request(dashboard, f"/?token={dashboard.token}").headers["Set-Cookie"].split(";")[0]}
