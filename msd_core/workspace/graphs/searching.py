"""Find the nodes that a search of the graph means."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from msd_core.corpus.cores import matching
from msd_core.corpus.text import prepare_text
from msd_core.graph.atlas import Atlas
from msd_core.graph.links import is_link
from msd_core.graph.neighbourhoods import FIGURE_POSTS, POST, WORD, node_id
from msd_core.graph.words import words
from msd_core.store.workspace import Workspace
from msd_core.workspace.browsing.listing import search_pattern
from msd_core.workspace.graphs.building import GraphSource, load_atlas, visible_posts

_MOST_GUESSES = 3


@dataclass(frozen=True)
class Found:
    nodes: tuple[str, ...]
    note: str = ""  # Plain text, which may quote the graph's words.


def search_graph(workspace: Workspace, source: GraphSource, search: str) -> Found:
    """In turn: a post's id, a word or a list of them with commas, a phrase in a post, and similar words."""
    atlas, posts = load_atlas(source), visible_posts(workspace, source)
    if len(rows := posts.index[posts["post_id"] == search.strip()]):
        return Found((node_id(POST, rows[0]),))

    search = prepare_text(search, source.corpus.report.redacted)
    terms = list(dict.fromkeys(words(search)))
    known = tuple(node_id(WORD, int(word)) for word in atlas.words.get_indexer(pd.Index(terms)) if word >= 0)
    if known and len(known) == len(terms) and all(len(words(part)) < 2 for part in search.split(",")):
        return Found(known[:FIGURE_POSTS])

    if search and len(rows := posts.index[matching(posts["text"], search_pattern(search))]):
        shown = rows[:FIGURE_POSTS]
        note = f"Posts with that text: {len(rows):,}."
        if len(shown) < len(rows):
            note += f" The first {len(shown)} are drawn."
        return Found(tuple(node_id(POST, row) for row in shown), note)

    if known:
        return Found(known[:FIGURE_POSTS], "No post has that text, so its words in the graph are drawn.")
    guesses = _similar_words(atlas, terms[0]) if terms else []
    advice = f"Similar words in the graph: {', '.join(guesses)}." if guesses else "Try another word."
    return Found((), f"No word or post matches that search. {advice}")


def _similar_words(atlas: Atlas, term: str) -> list[str]:
    commonest_first = atlas.words[np.argsort(atlas.graph.vocabulary.idf, kind="stable")]
    alike = [word for word in commonest_first if word[0] == term[0] and not is_link(word)]
    return get_close_matches(term, alike, _MOST_GUESSES, cutoff=0.75)
