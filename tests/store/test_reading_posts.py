import hashlib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msd_core.store import corpora
from msd_core.store.workspace import open_workspace
from msd_core.workspace.contents.corpora import build_demo

rows = st.tuples(
    st.text(" a,\"'\n\té🙂\\", max_size=6), st.sampled_from([0, 1, None]), st.integers(0, 10**12)
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(rows, max_size=5))
def test_a_fingerprint_is_the_hash_of_the_posts_as_csv(listed):
    posts = pd.DataFrame(listed, columns=["text", "label", "group"])
    posts = posts.astype({"text": "str", "label": "Int8", "group": "int64"})
    expected = hashlib.sha256(posts.to_csv(index=False, lineterminator="\n").encode()).hexdigest()[:16]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpora, "_HASHED_POSTS", 2)
        assert corpora._fingerprint(posts.assign(post_id="left out")) == expected


def test_posts_come_back_with_their_rows_and_metadata(tmp_path):
    workspace, demo = open_workspace(tmp_path), build_demo()
    posts = demo.posts.iloc[[1, 2, 7]]
    bare = posts.loc[:, ~posts.columns.str.startswith("meta:")]
    for name, saved in {"whole": posts, "bare": bare}.items():
        corpus = corpora.save_corpus(workspace, name, saved, demo.report)
        pd.testing.assert_frame_equal(corpora.load_posts(corpus, metadata=True), saved)
        pd.testing.assert_frame_equal(corpora.load_posts(corpus), bare)
