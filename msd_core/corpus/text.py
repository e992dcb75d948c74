"""The one preparation of text, shared by import, prediction and matching."""

import hashlib
import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from msd_core.corpus.redaction import RULES, redact_text

# Reddit escapes twice ("&amp;#x200B;"). Only whole entities count: "R&D" and "&copy=1" are text.
_ENTITY = re.compile(r"&(?:amp;)*(amp|gt|lt|quot|apos|nbsp|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")

Replacement = Callable[[re.Match[str]], str]

CLEANING: tuple[tuple[re.Pattern[str], Replacement], ...] = (
    (_ENTITY, lambda entity: html.unescape(f"&{entity[1]};")),
    (re.compile("\r\n?"), lambda _: "\n"),
    (re.compile("\xa0"), lambda _: " "),
    (_INVISIBLE, lambda _: ""),
)
# Cleaning leaves alone a text with no entity, no margin, and only Latin letters, punctuation and emoji.
_UNCLEAN = (
    r"&[a-z#]|^\s|\s$"
    r"|[^\t\n -~\x{a1}-\x{2ff}\x{200d}\x{2010}-\x{2027}\x{2600}-\x{27bf}\x{fe0f}\x{1f000}-\x{1faff}]"
)
_ASCII_LOWER = bytes(range(256)).lower()
_ASCII_SPACE = bytes(code for code in range(128) if chr(code).isspace())


def prepare_text(text: str, redact: bool = True) -> str:
    """Undo escaping, drop invisible characters and redact. Preparing twice changes nothing."""
    return prepare_and_count(text, redact, Counter())


def prepare_and_count(text: str, redact: bool, redactions: Counter[str]) -> str:
    # One step can uncover work for another, such as a zero-width space inside an entity.
    while True:
        prepared = _clean(text)
        if redact:
            prepared = redact_text(prepared, redactions)
        if prepared == text:
            return text
        text = prepared


def prepare_texts(texts: pd.Series, redact: bool, redactions: Counter[str]) -> pd.Series:
    """`prepare_and_count` for a column. For each step, Arrow finds the few texts that it could change."""
    rules = RULES if redact else ()
    steps: list[tuple[str, Callable[[str], str]]] = [
        (_UNCLEAN, _clean),
        *((rule.screen, partial(rule.apply, counts=redactions)) for rule in rules),
    ]
    column = pa.chunked_array([pa.array(texts, pa.large_string())]).combine_chunks()
    due = pc.match_substring_regex(column, "|".join(screen for screen, _ in steps))
    prepared = column.filter(due)
    unsettled = pc.is_valid(prepared)
    while len(before := prepared.filter(unsettled)):
        after = before
        for screen, step in steps:
            chosen = pc.match_substring_regex(after, screen)
            stepped = pa.array(map(step, after.filter(chosen).to_pylist()), pa.large_string())
            after = pc.replace_with_mask(after, chosen, stepped)
        prepared = pc.replace_with_mask(prepared, unsettled, after)
        unsettled = pc.replace_with_mask(unsettled, unsettled, pc.not_equal(before, after))
    return pd.Series(pd.array(pc.replace_with_mask(column, due, prepared), dtype="str"), texts.index)


def _clean(text: str) -> str:
    for pattern, replacement in CLEANING:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", text).strip()


def text_keys(texts: Iterable[str]) -> NDArray[np.uint64]:
    """A hash of each text that ignores case, white space and curly quotes. It is stored: never change it."""
    digests = b"".join(hashlib.blake2b(_fold(text), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<u8").astype(np.uint64)


def _fold(text: str) -> bytes:
    text = text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')
    if text.isascii():
        return text.encode().translate(_ASCII_LOWER, _ASCII_SPACE)
    return "".join(text.casefold().split()).encode(errors="replace")
