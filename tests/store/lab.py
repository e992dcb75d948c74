"""A workspace with something of everything in it, and a search through every byte of one."""

import io
import zipfile
from dataclasses import replace

import pandas as pd
import pyarrow.parquet as parquet
from sqlalchemy import select

from msd_core.corpus.source import Source
from msd_core.store.tables import metadata
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.browsing.feedback import give_verdict, set_note
from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import close_round, start_round
from msd_core.workspace.coding.versions import make_version
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.prompting.outside_runs import import_answers
from tests.team import code
from tests.tiny import toy_posts

# Each is in every post by "secret_writer", or in their ids, and nowhere else.
MARKER, MARKED_ID = "zyxmarker", "zyxid"
# One post in each split, and a second in train, so that the word reaches vocabularies.
MARKED_ROWS = [0, 1, 70, 100]


def lab_posts():
    posts = toy_posts(120)
    posts["text"] += [f" as I noted on day {number}" for number in posts.index]
    posts["id"] = [f"p{number}" for number in posts.index]
    posts["author"] = [f"writer{number}" for number in posts.index]
    posts["split"] = ["train"] * 60 + ["validation"] * 30 + ["test"] * 30
    posts.loc[5::7, "label"] = 1 - posts["label"]
    posts.loc[MARKED_ROWS, "text"] += f" {MARKER} said a very private thing"
    posts.loc[MARKED_ROWS, "id"] = [f"{MARKED_ID}{row}" for row in MARKED_ROWS]
    posts.loc[MARKED_ROWS, "author"] = "secret_writer"
    return posts.assign(remark=posts["text"].str[-45:])


def as_file(frame, name="posts.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def fill(workspace, models=("logreg",)):
    """Notes and answers quote their posts. Returns coder-a's token."""
    corpus = import_corpus(workspace, as_file(lab_posts()), "lab")
    posts = load_posts(corpus)
    assert list(posts.index[posts["text"].str.contains(MARKER)]) == MARKED_ROWS
    runs = [train(workspace, TrainingRequest(model, "lab")) for model in models]
    answers = {"id": posts["post_id"], "answer": posts["label"], "reason": "It says: " + posts["text"]}
    import_answers(workspace, corpus, as_file(pd.DataFrame(answers), "answers.csv"), "outside")

    token = add_person(workspace, "coder-a", "coder", [corpus])
    coder = acting_as(workspace, list_people(workspace)[-1])
    round_ = labelling_round(workspace, corpus, coder.person)
    for row in (0, 2, 3, 100):
        flipped = "no_stress" if posts["label"][row] else "stress"
        assert not code(coder, round_, row, flipped, note=posts["text"][row])
    close_round(workspace, round_)
    for row in (0, 2):
        give_verdict(coder, corpus, row, runs[0], flagged=True, agrees=False)
        set_note(coder, corpus, row, posts["text"][row])
    make_version(workspace, corpus)
    return token


def labelling_round(workspace, corpus, person):
    """Of every post."""
    drawn = replace(draw(workspace, corpus, Queue.RANDOM), rows=load_posts(corpus).index.tolist())
    return start_round(workspace, drawn, [person])


def files_holding(place, *needles):
    """The files at `place` that hold any of `needles`, even inside Parquet or nested archives."""
    paths = [place] if place.is_file() else sorted(place.rglob("*"))
    # Closing a lock file would drop this process's lock on it.
    files = [path for path in paths if path.is_file() and path.suffix != ".lock"]
    return [path for path in files if _holds(path.read_bytes(), [needle.encode() for needle in needles])]


def _holds(content, needles):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(_holds(archive.read(name), needles) for name in archive.namelist()):
                return True
    # A killed writer leaves a file that has no footer, and so cannot be opened.
    elif content.startswith(b"PAR1") and content[4:].endswith(b"PAR1"):
        content += repr(parquet.read_table(io.BytesIO(content)).to_pydict()).encode()
    return any(needle in content for needle in needles)


def rows_of(workspace, but=("activity",)):
    with workspace.engine.connect() as connection:
        tables = [table for table in metadata.sorted_tables if table.name not in but]
        return {table.name: connection.execute(select(table)).all() for table in tables}


def bytes_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def rewrite_zip(source, target, change):
    """`change` gets the members, as a dictionary of names and bytes, to alter in place."""
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return target
