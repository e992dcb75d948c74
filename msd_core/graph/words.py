"""The project's one idea of a word."""

import re

# Keeps "don't" and "non-binary" whole. There is no stop list: "not", "out" and "they" matter here.
WORD = re.compile(r"\w+(?:['’-]\w+)*")


def words(text: str) -> list[str]:
    """The words of a text in order, in lower case and with straight apostrophes."""
    return WORD.findall(text.lower().replace("’", "'"))


def phrases(sequence: list[str], length: int) -> set[tuple[str, ...]]:
    """Every run of so many words in a row."""
    return {tuple(sequence[start : start + length]) for start in range(len(sequence) - length + 1)}
