"""Who may do what.

A `Corpus` or `Run` record is itself the right to read it, since listing and finding give a person only what
they are granted. Whatever writes, starts a job or exports calls `require`, which asks the catalogue afresh.
"""

from collections.abc import Callable
from enum import StrEnum
from functools import partial

from msd_core.errors import UserError
from msd_core.store.corpora import is_restricted
from msd_core.store.people import Member, member_by_id
from msd_core.store.records import Corpus
from msd_core.store.workspace import VISITOR, Role, Workspace


class Action(StrEnum):
    READ = "read this"
    GIVE_FEEDBACK = "give feedback"
    CODE = "code posts"
    EXPORT_TEXT = "export this corpus's text"
    MANAGE = "do this"


_ALLOWED = {
    Role.VISITOR: {Action.READ, Action.EXPORT_TEXT},
    Role.VIEWER: {Action.READ, Action.EXPORT_TEXT, Action.GIVE_FEEDBACK},
    Role.CODER: {Action.READ, Action.EXPORT_TEXT, Action.GIVE_FEEDBACK, Action.CODE},
    Role.ADMIN: set(Action),
}


_REVOKED = "Your access link was revoked. Ask an admin for a new one."

# Above the longest demo post. Explaining a post takes the one model's time, which all visitors share.
VISITOR_CHARACTERS = 2_000


class NotAllowedError(UserError):
    pass


def may(workspace: Workspace, action: Action, corpus: Corpus | None = None) -> bool:
    return _refusal(workspace, action, corpus) is None


def require(workspace: Workspace, action: Action, corpus: Corpus | None = None) -> None:
    if refusal := _refusal(workspace, action, corpus):
        raise NotAllowedError(refusal)


def check_length(workspace: Workspace, text: str) -> None:
    """Keep one visitor's text from holding up the public demo."""
    if workspace.person == VISITOR and len(text) > VISITOR_CHARACTERS:
        raise NotAllowedError(f"The public demo reads {VISITOR_CHARACTERS:,} characters at most. Shorten it.")


def granted(workspace: Workspace) -> Callable[[Corpus], bool]:
    """A test of which corpora the person may read."""
    if (member := _member(workspace)) is None:
        raise NotAllowedError(_REVOKED)
    return partial(opens, member)


def _refusal(workspace: Workspace, action: Action, corpus: Corpus | None) -> str | None:
    member = _member(workspace)
    if member is None:
        return _REVOKED
    role = member.person.role
    if corpus and not opens(member, corpus):
        return "You have not been given access to this corpus. Ask an admin for it."
    if action not in _ALLOWED[role]:
        if role == Role.VISITOR:
            return "The public demo is read-only."
        return f"A {role} may not {action}. Ask an admin."
    if (
        action == Action.EXPORT_TEXT
        and role != Role.ADMIN
        and (not corpus or is_restricted(workspace, corpus))
    ):
        return "This corpus is restricted, so only an admin may export its text."
    return None


def _member(workspace: Workspace) -> Member | None:
    if workspace.person == VISITOR:
        return Member(VISITOR, None, frozenset())
    member = member_by_id(workspace, workspace.person.id)
    return member if member and member.active else None


def opens(member: Member, corpus: Corpus) -> bool:
    """Everyone may read the fictional demo, and use a run from a bundle, which brings no posts."""
    is_open = corpus.fictional or corpus.stand_in
    return is_open or member.person.role == Role.ADMIN or corpus.id in member.corpus_ids
