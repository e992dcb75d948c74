"""A small corpus with dates, factors and odd posts, a trained run on it, and one imported from elsewhere."""

from dataclasses import dataclass

import pandas as pd

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.store.records import Corpus, Run
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.people import acting_as, add_person, list_people
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.modelling.training import TrainingRequest, train
from msd_core.workspace.prompting.outside_runs import import_answers
from tests.tiny import toy_posts

HOSTILE = "![x](//x.invalid/i) <script>alert(1)</script><img src=//x.invalid/h>"
TELLING = "I was hiding, afraid, hiding and ashamed."
ODD_POSTS = {
    "long": f"Today was about work and my friend. {TELLING} My friend was at home with the work.",
    "short": "so afraid",
    "spanish": "No puedo decirle a mi familia que soy gay porque tengo miedo.",
    "hostile": f"my friend was afraid about the work today and was hiding at home {HOSTILE}",
}


@dataclass
class Clinic:
    owner: Workspace
    corpus: Corpus
    run: Run
    imported: Run

    def add(self, name, role="viewer"):
        """The workspace as a new member sees it, and their token."""
        token = add_person(self.owner, name, role, [self.corpus])
        return acting_as(self.owner, list_people(self.owner)[-1]), token

    def row(self, post_id):
        posts = load_posts(self.corpus)
        return int(posts.index[posts["post_id"] == post_id][0])


def csv(table):
    return Source("posts.csv", table.to_csv(index=False).encode())


def make_clinic(workspace):
    """750 labelled posts, one label in eleven of them flipped, and the unlabelled `ODD_POSTS`."""
    posts = toy_posts(750).assign(id=lambda posts: "p" + posts.index.astype(str))
    posts["text"] += " " + posts.index.astype(str)
    posts.loc[::11, "label"] = 1 - posts["label"]
    posts["dysphoria"] = posts["text"].str.contains("ashamed").astype(int)
    odd = pd.DataFrame({"id": list(ODD_POSTS), "text": list(ODD_POSTS.values())})
    posts = pd.concat([posts, odd], ignore_index=True).convert_dtypes()
    posts["community"] = ["north", "south"] * (len(posts) // 2)
    posts["created"] = [f"{1 + number % 12:02}/{1 + number % 5:02}/2024" for number in posts.index]
    corpus = import_corpus(workspace, csv(posts), "clinic", options=ImportOptions(redact=False))
    run = train(workspace, TrainingRequest("logreg", corpus.name))

    stored = load_posts(corpus)
    asked = stored[(stored["split"] == "test") & (stored["label"] == 1)].head(4)["post_id"]
    answers = pd.DataFrame({"id": asked, "answer": ["yes", "yes", "no", "I cannot help with that."]})
    answers["reason"] = [HOSTILE, "", "", ""]
    return Clinic(workspace, corpus, run, import_answers(workspace, corpus, csv(answers), "elsewhere"))
