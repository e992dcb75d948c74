"""A workspace with a corpus, two imperfect runs and some coders, and a way to code without a browser."""

from dataclasses import dataclass
from itertools import count

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.coding.codebooks import load_codebook
from msd_core.workspace.coding.saving import Move, submit
from msd_core.workspace.contents.corpora import import_corpus
from msd_core.workspace.modelling.training import TrainingRequest, train
from tests.tiny import toy_posts

_SEQUENCE = count(1)


@dataclass
class Team:
    owner: Workspace
    corpus: Corpus
    run: Run
    other_run: Run

    def add(self, name, role="coder"):
        """The workspace as a new member sees it, and their token."""
        token = add_person(self.owner, name, role, [self.corpus])
        return acting_as(self.owner, list_people(self.owner)[-1]), token


def make_team(workspace, name="toy", suffix=""):
    """480 labelled posts, one label in five of them flipped, and 120 unlabelled. Authors write four each."""
    posts = toy_posts(600).drop(columns="concealment").astype({"label": "Int8"})
    posts["text"] += f"{suffix} n" + posts.index.astype(str)
    posts.loc[::5, "label"] = 1 - posts["label"]
    posts.loc[480:, "label"] = None
    # Half of the unlabelled posts share an author with labelled ones.
    posts["author"] = [f"writer{n // 4 if n < 540 else 2 * (n - 540)}" for n in posts.index]
    source = Source("posts.csv", posts.to_csv(index=False).encode())
    corpus = import_corpus(workspace, source, name, options=ImportOptions(redact=False))
    runs = [train(workspace, TrainingRequest(model, name)) for model in ("logreg", "naive-bayes")]
    return Team(workspace, corpus, *runs)


def move(workspace, round_, row, *categories, **fields):
    defaults = {"sender": "test", "sequence": next(_SEQUENCE)}
    defaults["codebook"] = load_codebook(workspace, round_.task).number
    return Move(**defaults | fields, round_id=round_.id, row=row, categories=categories)


def code(workspace, round_, row, *categories, **fields):
    """Returns why it was refused, or an empty string."""
    return submit(workspace, [move(workspace, round_, row, *categories, **fields)])[0].refusal
