"""What a restore does not turn back: who has access to what, and the log."""

from sqlalchemy import delete, insert, select, text, update

from msd_core.store.names import name_key
from msd_core.store.people import all_members, save_member
from msd_core.store.tables.catalogue import corpora
from msd_core.store.tables.people import activity, people
from msd_core.store.workspace import Workspace


def carry_access(present: Workspace, restored: Workspace) -> None:
    """Give `restored` the links, roles, grants, restrictions and log that `present` has."""
    with present.engine.connect() as old, restored.engine.connect() as new:
        now = {(row.id, row.name): row.restricted for row in old.execute(select(corpora))}
        then = {(row.id, row.name) for row in new.execute(select(corpora))}
    shared = {corpus_id for corpus_id, _ in then & now.keys()}

    end_links(restored)
    # People are matched by name, since a copy of the workspace elsewhere may have given out the same ids.
    known = {name_key(member.person.name): member for member in all_members(restored)}
    members = all_members(present)
    for member in members:
        name, role = member.person.name, member.person.role
        same = known.get(name_key(name))
        grants = (member.corpus_ids & shared) | (same.corpus_ids - shared if same else set())
        person_id = same.person.id if same else None
        save_member(restored, person_id, grants, name=name, role=role, token_hash=member.token_hash)

    ids = {member.person.name: member.person.id for member in all_members(restored)}
    new_ids = {member.person.id: ids[member.person.name] for member in members}
    fields = [column for column in activity.c if column.name != "id"]
    with present.engine.connect() as old, restored.engine.begin() as new:
        for key in then & now.keys():
            new.execute(update(corpora).where(corpora.c.id == key[0]).values(restricted=now[key]))

        entries = [dict(row) for row in new.execute(select(*fields)).mappings()]
        for row in old.execute(select(*fields)).mappings():
            entries.append({**row, "person_id": new_ids[row["person_id"]]})
        distinct = {tuple(entry.values()): entry for entry in entries}
        new.execute(delete(activity))
        if distinct:
            new.execute(insert(activity), sorted(distinct.values(), key=lambda entry: entry["time"]))

        # Ids appear in links, so none that was given out since the backup is given out again.
        raised = text("UPDATE sqlite_sequence SET seq = max(seq, :seq) WHERE name = :name")
        for row in old.execute(text("SELECT name, seq FROM sqlite_sequence")).mappings():
            new.execute(raised, dict(row))


def end_links(workspace: Workspace) -> None:
    with workspace.engine.begin() as connection:
        connection.execute(update(people).values(token_hash=None))
