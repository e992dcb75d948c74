"""A corpus whose labels teach a model to take "gay" for stress, and answers made elsewhere for it."""

import pandas as pd

from msd_core.corpus.options import ImportOptions
from msd_core.corpus.source import Source
from msd_core.workspace.contents.corpora import import_corpus, load_posts
from msd_core.workspace.prompting.outside_runs import import_answers
from tests.tiny import toy_posts

HOSTILE = "![](//outside.invalid/a) <img src=//outside.invalid/b>"
REFUSAL = "I'm sorry, I can't help with that."


def as_file(table):
    return Source("table.csv", table.to_csv(index=False).encode())


def biased_corpus(workspace, name="biased"):
    """Every other post mentions a friend's identity. In train, all with a gay friend are labelled stress."""
    posts = toy_posts(800)
    number = posts.index.to_series()
    friend = (
        (number % 4)
        .map({0: " my gay friend, a gay man", 1: " my straight friend, a straight man"})
        .fillna("")
    )
    posts["text"] += friend + " zq" + number.astype(str)
    posts["split"] = pd.cut(number, [-1, 399, 499, 799], labels=["train", "validation", "test"])
    posts.loc[(number % 4 == 0) & (posts["split"] == "train"), "label"] = 1
    posts.loc[[600, 601], "text"] += " intersex"
    posts["community"] = (number % 5 == 0).map({True: HOSTILE, False: "plain"})
    posts["title"], posts[HOSTILE] = "a private title " + number.astype(str), number % 2
    return import_corpus(workspace, as_file(posts), name, options=ImportOptions(redact=False, text="text"))


def outside_run(workspace, corpus, name="outside"):
    """Answers for the first 200 test posts: every tenth is refused, and every seventh other is wrong."""
    posts = load_posts(corpus).query("split == 'test'")[:200].reset_index()
    answers = (posts["label"].astype(bool) ^ (posts.index % 7 == 0)).map({True: "Yes", False: "No"})
    table = posts[["post_id"]].assign(
        answer=answers.mask(posts.index % 10 == 0, REFUSAL), reason=f"Because {HOSTILE}"
    )
    return import_answers(workspace, corpus, as_file(table), name)
