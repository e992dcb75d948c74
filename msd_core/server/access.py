"""The access link's token, and the browser sessions that it opens."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# Browsers send a host's cookies to every port on it, so a session left behind should not last long.
IDLE_SECONDS = 2 * 60 * 60


@dataclass
class Session:
    last_used: float
    open_connections: int = 0


class Access:
    """One server's token and sessions. Both live in memory alone, so a restart ends them."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.token = secrets.token_urlsafe(32)
        self._clock = clock
        self._sessions: dict[str, Session] = {}

    def sign_in(self, token: str) -> str | None:
        """Return the id of a new session, or None for a wrong token."""
        if not secrets.compare_digest(token.encode(), self.token.encode()):
            return None
        self._sessions = {key: session for key, session in self._sessions.items() if self._is_live(session)}
        session_id = secrets.token_urlsafe(32)
        self._sessions[session_id] = Session(self._clock())
        return session_id

    def find(self, session_id: str) -> Session | None:
        session = self._sessions.get(session_id)
        return session if session and self._is_live(session) else None

    @contextmanager
    def using(self, session: Session) -> Iterator[None]:
        """Keep a session alive through a request, or through an open tab's WebSocket."""
        session.open_connections += 1
        try:
            yield
        finally:
            session.open_connections -= 1
            session.last_used = self._clock()

    def _is_live(self, session: Session) -> bool:
        return session.open_connections > 0 or self._clock() - session.last_used < IDLE_SECONDS
