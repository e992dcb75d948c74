"""The commands about the team: links, roles, restricted corpora and the log."""

from typing import Annotated

import typer

import msd_core
from msd_core.cli.output import Json, columns, notify, show

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that their codes are saved under.")]
_ROLE = typer.Option("--role", metavar="ROLE", help="viewer, coder or admin.")


def _corpora(flag: str, summary: str) -> object:
    return typer.Option(flag, metavar="CORPUS", help=f"{summary} Repeat it for several.")


def add(
    name: Name,
    role: Annotated[str, _ROLE],
    corpus: Annotated[list[str] | None, _corpora("--corpus", "A corpus that they may open.")] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The dashboard's address. By default, where it last ran."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Give someone an access link of their own. It is shown this once."""
    from msd_core.server.addresses import access_link, checked_url, last_url
    from msd_core.workspace.access.people import add_person, find_member

    workspace = msd_core.open_workspace()
    address = checked_url(url) if url else last_url(workspace)
    corpora = [msd_core.find_corpus(workspace, each) for each in corpus or ()]
    link = access_link(address, add_person(workspace, name, role, corpora))
    person = find_member(workspace, name).person
    if not corpora and person.role != "admin":
        notify("They can open only the demo corpus. Give them another with `msd user change NAME --grant`.")
    words = f"Send this link to {person.name} privately. It cannot be shown again.\n\n  {link}"
    show(as_json, {"name": person.name, "role": person.role, "link": link}, words)


def list_all(as_json: Json = False) -> None:
    """List the team, with their roles and corpora."""
    from msd_core.workspace.contents.team import team_table

    table = team_table(msd_core.open_workspace())
    rows = [(each["name"], each["role"], each["link"], ", ".join(each["corpora"])) for each in table]
    show(as_json, {"users": table}, columns([("name", "role", "link", "corpora"), *rows]))


def change(
    name: Name,
    role: Annotated[str | None, _ROLE] = None,
    grant: Annotated[list[str] | None, _corpora("--grant", "Let them open this corpus.")] = None,
    deny: Annotated[list[str] | None, _corpora("--deny", "Take this corpus away.")] = None,
    as_json: Json = False,
) -> None:
    """Change someone's role or corpora. Their link stays as it is."""
    from msd_core.workspace.contents.team import adjust_member, team_table

    workspace = msd_core.open_workspace()
    person = adjust_member(workspace, name, role, grant or [], deny or [])
    now = next(each for each in team_table(workspace) if each["name"] == person.name)
    show(as_json, now, f"{person.name} is now {now['role']}, and can open: {', '.join(now['corpora'])}.")


def revoke(name: Name, as_json: Json = False) -> None:
    """End someone's link and their open tabs. Their codes and feedback stay."""
    from msd_core.workspace.access.people import revoke_person

    person = revoke_person(msd_core.open_workspace(), name)
    show(as_json, {"revoked": person.name, "link": None}, f"{person.name}'s link no longer works.")


def restrict(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="A corpus's name.")],
    lift: Annotated[bool, typer.Option("--lift", help="Lift the restriction instead.")] = False,
    as_json: Json = False,
) -> None:
    """Keep a corpus's posts from other hosts, and its text from exports by anyone but an admin."""
    from msd_core.workspace.contents.corpora import set_restricted

    workspace = msd_core.open_workspace()
    found = msd_core.find_corpus(workspace, corpus)
    set_restricted(workspace, found, not lift)
    words = f"'{found.name}' is {'no longer ' if lift else ''}restricted."
    show(as_json, {"corpus": found.name, "restricted": not lift}, words)


def log(as_json: Json = False) -> None:
    """Show who imported, exported, deleted or sent what, newest first. Times are UTC."""
    from msd_core.workspace.access.activity import read_log

    entries = read_log(msd_core.open_workspace())
    show(as_json, {"log": entries.to_dict("records")}, columns([list(entries), *entries.to_numpy()]))
