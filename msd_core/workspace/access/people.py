"""Give people access links, roles and corpora, and take them away."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from msd_core.errors import UserError
from msd_core.store.names import clean_name, name_key
from msd_core.store.people import Member, all_members, hash_token, member_by_id, save_member
from msd_core.store.records import Corpus
from msd_core.store.workspace import OWNER, VISITOR, Person, Role, Workspace
from msd_core.workspace.access.activity import Event, record
from msd_core.workspace.access.permissions import Action, require

ROLES = (Role.VIEWER, Role.CODER, Role.ADMIN)


def acting_as(workspace: Workspace, person: Person) -> Workspace:
    return replace(workspace, person=person)


def signed_in_as(workspace: Workspace, person_id: int) -> Workspace:
    """The workspace as the person whom the access gate has let in sees it."""
    member = member_by_id(workspace, person_id)
    theirs = acting_as(workspace, member.person if member else VISITOR)
    require(theirs, Action.READ)
    return theirs


def list_people(workspace: Workspace, revoked: bool = False) -> list[Person]:
    """The owner first. Those whose links were revoked only on request."""
    return [member.person for member in all_members(workspace) if revoked or member.active]


def list_members(workspace: Workspace) -> list[Member]:
    """Everyone who has had a link, with their grants."""
    require(workspace, Action.MANAGE)
    return [member for member in all_members(workspace) if member.person != OWNER]


def find_member(workspace: Workspace, name: str) -> Member:
    if member := _named(workspace, name):
        return member
    raise UserError(f"Nobody is named '{name}'. `msd user list` shows who is.")


def add_person(workspace: Workspace, name: str, role: Role | str, corpora: Sequence[Corpus] = ()) -> str:
    """Returns the token of their link, which is not kept. Someone revoked comes back with their codes."""
    name, role = clean_name(name), _role(role)
    member = _named(workspace, name)
    if member and member.active:
        raise UserError(
            f"'{member.person.name}' has a link already. Choose another name, or revoke that link first."
        )
    token = secrets.token_urlsafe(32)
    person_id, corpus_ids = member.person.id if member else None, [corpus.id for corpus in corpora]
    save_member(workspace, person_id, corpus_ids, name=name, role=role, token_hash=hash_token(token))
    record(workspace, Event.ACCESS, None, f"Added {name} as {role}{_with(corpora)}")
    return token


def change_person(workspace: Workspace, name: str, role: Role | str, corpora: Sequence[Corpus]) -> None:
    """Their link stays as it is."""
    person, role = find_member(workspace, name).person, _role(role)
    save_member(workspace, person.id, [corpus.id for corpus in corpora], role=role)
    record(workspace, Event.ACCESS, None, f"Made {person.name} {role}{_with(corpora)}")


def revoke_person(workspace: Workspace, name: str) -> Person:
    """End their link and their open tabs. Their codes and feedback stay."""
    person = find_member(workspace, name).person
    record(workspace, Event.ACCESS, None, f"Revoked {person.name}")
    save_member(workspace, person.id, token_hash=None)
    return person


def _named(workspace: Workspace, name: str) -> Member | None:
    members = list_members(workspace)
    if name_key(name) == OWNER.name:
        raise UserError("'owner' is whoever starts the dashboard, and cannot be changed. Use another name.")
    return next((member for member in members if name_key(member.person.name) == name_key(name)), None)


def _role(role: Role | str) -> Role:
    if role.lower() not in ROLES:
        raise UserError(f"There is no role named '{role}'. Choose from: {', '.join(ROLES)}.")
    return Role(role.lower())


def _with(corpora: Sequence[Corpus]) -> str:
    return f", with access to {', '.join(corpus.name for corpus in corpora)}" if corpora else ""
