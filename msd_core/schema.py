"""The names that every layer shares: targets, splits and the columns of a corpus.

A corpus is a frame with one row a post and these columns, all of them always present:

- `post_id`: the post's unique key (str).
- `text`: the prepared text (str).
- `text_key`: a hash that copies of one text share (uint64).
- `label`: 1 for stress, 0 for none, missing where unlabelled (Int8).
- `label_source`: "human", "machine", or missing where the file does not say (str).
- `split`: one of `SPLITS`, or `UNASSIGNED` for an unlabelled post (str).
- `group`: posts that share a text, thread or author share a group (int64).
- `thread`, `author`, `community`: missing where unknown (str).

After them come one Int8 column for each of the `FACTORS` that the file labels, and the file's other columns,
each named `METADATA_PREFIX` + its header.
"""

LABEL = "label"

FACTORS = {
    "prejudice_events": "Prejudice events",
    "expected_rejection": "Expected rejection",
    "concealment": "Concealment",
    "internalised_stigma": "Internalised stigma",
    "dysphoria": "Dysphoria",
    "coping": "Coping",
}
FACTOR_MEANINGS = {
    "prejudice_events": "Discrimination, harassment or violence for being LGBTQ+",
    "expected_rejection": "Bracing to be rejected or harmed for being LGBTQ+",
    "concealment": "Hiding one's identity to stay safe or accepted",
    "internalised_stigma": "Shame or self-blame about one's own identity",
    "dysphoria": "Distress where gender identity and sex assigned at birth differ",
    "coping": "Ways of handling stigma, such as seeking support",
}

# The factors of which any one makes a post minority stress. Dysphoria and coping stand apart.
COMPOSITE = ("prejudice_events", "expected_rejection", "concealment", "internalised_stigma")

TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")
UNASSIGNED = "unassigned"

METADATA_PREFIX = "meta:"

# The status of a post that has a prediction. Any other status says why it has none.
OK = "ok"
NOT_SCORED = "not scored"
ABSTAINED = "abstained"  # Followed by a colon and the kind of abstention.
CANNOT_JUDGE = "cannot judge"  # Followed by a colon and the reason.

# The share of validation posts on which a distilled run must flag as its teacher does.
DEFAULT_AGREEMENT = 0.95
