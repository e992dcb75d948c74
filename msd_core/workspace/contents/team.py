"""The team beside the corpora that each member may open."""

from collections.abc import Sequence
from typing import Any

from msd_core.errors import UserError
from msd_core.store.people import Member
from msd_core.store.records import Corpus
from msd_core.store.workspace import Person, Role, Workspace
from msd_core.workspace.access.people import change_person, find_member, list_members
from msd_core.workspace.access.permissions import opens
from msd_core.workspace.contents.corpora import find_corpus, list_corpora


def team_table(workspace: Workspace) -> list[dict[str, Any]]:
    """`name`, `role`, `link` ("active" or "revoked") and the names of their `corpora`."""
    corpora = list_corpora(workspace)
    return [
        {
            "name": member.person.name,
            "role": member.person.role.value,
            "link": "active" if member.active else "revoked",
            "corpora": [corpus.name for corpus in corpora if member.active and opens(member, corpus)],
        }
        for member in list_members(workspace)
    ]


def grantable(workspace: Workspace) -> list[Corpus]:
    """All but the demo, which everyone can open."""
    return [corpus for corpus in list_corpora(workspace) if not corpus.fictional]


def granted_to(workspace: Workspace, member: Member) -> list[Corpus]:
    return [corpus for corpus in grantable(workspace) if corpus.id in member.corpus_ids]


def adjust_member(
    workspace: Workspace, name: str, role: str | None, grant: Sequence[str], deny: Sequence[str]
) -> Person:
    """Change what is given and keep the rest."""
    member = find_member(workspace, name)
    role = role or member.person.role
    denied = [find_corpus(workspace, each) for each in deny]
    if denied and (role.lower() == Role.ADMIN or any(corpus.fictional for corpus in denied)):
        raise UserError("An admin opens every corpus, and everyone opens the demo, so that cannot be denied.")
    wanted = {*granted_to(workspace, member), *(find_corpus(workspace, each) for each in grant)}
    change_person(workspace, name, role, sorted(wanted - set(denied), key=lambda corpus: corpus.id))
    return member.person
