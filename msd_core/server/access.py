"""Access links, and the browser sessions that they open."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msd_core.store.files.caches import last_erasure
from msd_core.store.people import Member, hash_token, member_by_token
from msd_core.store.workspace import OWNER, Workspace

# Browsers send a host's cookies to every port on it, so a session left behind should not last long.
IDLE_SECONDS = 2 * 60 * 60


@dataclass
class Session:
    person_id: int
    token_hash: str  # Of the link that opened it, with which it ends.
    last_used: float
    open_connections: int = 0


class Access:
    """One server's sessions and its owner's token, which a restart ends. Members' links outlive it."""

    def __init__(self, workspace: Workspace, clock: Callable[[], float] = time.monotonic) -> None:
        self.token = secrets.token_urlsafe(32)
        self._workspace = workspace
        self._clock = clock
        self._sessions: dict[str, Session] = {}

    def sign_in(self, token: str) -> str | None:
        """Return the id of a new session, or None for a wrong token."""
        token_hash = hash_token(token)
        if (holder := self._holder(token_hash)) is None:
            return None
        for key, session in list(self._sessions.items()):
            if not self._is_live(session):
                self._sessions.pop(key, None)
        session_id = secrets.token_urlsafe(32)
        self._sessions[session_id] = Session(holder.person.id, token_hash, self._clock())
        return session_id

    def find(self, session_id: str) -> Session | None:
        session = self._sessions.get(session_id)
        return session if session and self._is_live(session) and self._holder(session.token_hash) else None

    def standing(self, session: Session) -> tuple[Member, bytes] | None:
        """What decides which posts a session may see. None once its link is revoked."""
        holder = self._holder(session.token_hash)
        return (holder, last_erasure(self._workspace.home)) if holder else None

    @contextmanager
    def using(self, session: Session) -> Iterator[None]:
        """Keep a session alive through a request, or through an open tab's WebSocket."""
        session.open_connections += 1
        try:
            yield
        finally:
            session.open_connections -= 1
            session.last_used = self._clock()

    def _holder(self, token_hash: str) -> Member | None:
        if secrets.compare_digest(token_hash, hash_token(self.token)):
            return Member(OWNER, None, frozenset())
        return member_by_token(self._workspace, token_hash)

    def _is_live(self, session: Session) -> bool:
        return session.open_connections > 0 or self._clock() - session.last_used < IDLE_SECONDS
