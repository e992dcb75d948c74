"""Keep a post's label and predictions from whoever is to label it blind.

A post stays hidden until its round closes, since until then the coder can go back and change their label.
"""

import pandas as pd

from msd_core.corpus.text import prepare_text, text_keys
from msd_core.errors import UserError
from msd_core.store.rounds import blind_keys
from msd_core.store.workspace import Workspace
from msd_core.workspace.access.permissions import check_length


def visible(workspace: Workspace, posts: pd.DataFrame) -> pd.DataFrame:
    """`posts`, which have a `text_key`, less any that the person is to label blind."""
    keys = blind_keys(workspace)
    return posts[~posts["text_key"].isin(keys)] if len(keys) else posts


def check_text(workspace: Workspace, text: str) -> None:
    """Refuse typed text that the person is to label blind, or that is too long for a visitor."""
    check_length(workspace, text)
    keys = blind_keys(workspace)
    if len(keys) and text_keys([prepare_text(text)])[0] in keys:
        raise UserError(
            "This post is assigned to you for blind labelling, so no model's answer is shown for it until "
            "that round is closed."
        )
