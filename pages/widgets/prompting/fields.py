"""The core's messages, naming this page's fields where they name the command's flags."""

import re

from pages.widgets.wording import without_flags

FIELDS = {
    "shots": "Examples (shots)",
    "model": "Model",
    "base-url": "Address",
    "max-tokens": "Longest answer",
    "concurrency": "Requests at a time",
    "per-minute": "Requests a minute",
    "timeout": "Seconds to wait",
    "answer": "Answer column",
    "reason": "Reason column",
}
_FLAG = re.compile(rf"(?<= )--({'|'.join(FIELDS)})\b")


def in_fields(problem: object) -> str:
    return _FLAG.sub(lambda flag: f"“{FIELDS[flag[1]]}”", without_flags(str(problem)))
