"""A corpus as users see it in a file."""

import pandas as pd

from msd_core import schema


def posts_table(posts: pd.DataFrame) -> pd.DataFrame:
    """Without our internal columns. Metadata loses its prefix, unless it would then clash with ours."""
    first = ["post_id", "text", schema.LABEL, "split"]
    table = posts[first].join(posts.drop(columns=[*first, "text_key", "group"]))
    bare = {name: name.removeprefix(schema.METADATA_PREFIX) for name in table.columns}
    ours = {*table.columns, *schema.FACTORS}
    return table.rename(columns={name: new for name, new in bare.items() if new not in ours})
