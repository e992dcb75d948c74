"""Find identity terms in English text, and put another in their place with the grammar kept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from msd_core.corpus.cores import matching
from msd_core.explain.identity_terms import Term, Terms, spelling


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_BE = _any_of("am im is are was were be been being as not feel felt probably maybe also both")
_DETERMINER = _any_of("a an the another every any only")
_LINKING = _any_of(
    "and but or so because since until though if when who that i in on at for with from myself too now "
    "is was has had would can will"
)
_PEOPLE = _any_of(
    "person people folks? m[ae]n wom[ae]n guys? girls? boys? kids? friends? co-?workers? colleagues? "
    "couples? partners? brothers? sisters? ally allies community relationships? meetups? pride flags?"
)
_AFTER_BE = re.compile(rf"(?:\b{_BE}|['’](?:m|s|re))\s+\Z", re.I)
_AFTER_DETERMINER = re.compile(rf"\b{_DETERMINER}\s+\Z", re.I)
_NEAR_DETERMINER = re.compile(rf"\b{_DETERMINER}\s+(?:[\w-]+\s+){{0,2}}\Z", re.I)
_ARTICLE = re.compile(r"(?<![\w'’-])(an?)(\s+[\"“‘'(*_]*)\Z", re.I)
_SENTENCE_START = re.compile(r"(?:\A|[.!?]\s|\n)[\s\"“‘'(*_]*\Z")
_PHRASE_END = re.compile(rf"\s*(?:\Z|[.,;:!?)…\n])|['’]s\b|\s+{_LINKING}\b", re.I)
_BEFORE_PEOPLE = re.compile(rf"\s+{_PEOPLE}\b", re.I)
_JOINT = re.compile(r" *[,/&]? *(?:(?:and|or) +)?", re.I)
_VOWEL_SOUND = re.compile(r"(?!uni|us[eu]|eu|one\b)[aeiou]|hon[eo]|heir|hour", re.I)
_VOWEL_LETTERS = "AEFHILMNORSX"
_CONTEXT = 60


@dataclass(frozen=True)
class Mention:
    """One term, or several in a row, such as "gay and trans people", which are swapped as one."""

    start: int
    end: int
    terms: Terms
    plural: bool


class Finder:
    def __init__(self, terms: Terms) -> None:
        forms = [(form, term) for term in terms for form in (*term.plurals, term.word)]
        self._terms = terms
        self._forms = {spelling(form): (term, form != term.word) for form, term in forms}
        # Branching on the first letter spares the search most forms at each word. The longest form wins.
        ordered = sorted((form for form, _ in forms), key=lambda form: (form[0].lower(), -len(form)))
        either = "|".join(
            f"{letter}(?:{'|'.join(_loosely(form[1:]) for form in group)})"
            for letter, group in groupby(ordered, key=lambda form: form[0].lower())
        )
        # "Anti-gay" mentions an identity, and "bi-weekly" does not.
        self._pattern = re.compile(rf"(?<![^\W_])(?:{either})(?!-?[^\W_])", re.I)
        # Arrow's engine is many times faster but cannot look around, so it only rules texts out.
        self._sieve = f"(?:^|[^a-z0-9])(?:{either})(?:[^a-z0-9]|$)"

    def find(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        for match in self._pattern.finditer(text):
            # The pattern's idea of case is wider than `spelling`'s: it takes "ſ" for "s".
            if not (form := self._forms.get(spelling(match[0]))):
                continue
            term, plural = form
            start, terms = match.start(), Terms([term])
            last = found[-1] if found else None
            if last and last.terms[0].control == term.control and _JOINT.fullmatch(text, last.end, start):
                start, terms = last.start, (*found.pop().terms, term)
            found.append(Mention(start, match.end(), terms, plural))
        return [mention for mention in found if _is_identity(text, mention)]

    def identities(self, texts: pd.Series) -> pd.DataFrame:
        """A column for each identity, in the list's order, true for the texts that mention it."""
        likely = texts[matching(texts.astype("str"), self._sieve)]
        found = [
            {term.identity for each in self.find(text) for term in each.terms} for text in likely.tolist()
        ]
        names = dict.fromkeys(term.identity for term in self._terms)
        marks = {name: [name in mentioned for mentioned in found] for name in names}
        return pd.DataFrame(marks, likely.index, dtype=bool).reindex(texts.index, fill_value=False)


def swap(text: str, mentions: Iterable[Mention], term: Term) -> str:
    """`text` with `term` for each of its queer `mentions`; or, if it has none, for each control."""
    mentions = list(mentions)
    chosen = [mention for mention in mentions if not mention.terms[0].control] or mentions
    pieces, position = [], 0
    for mention in chosen:
        if mention.terms == (term,):
            continue
        form = term.plurals[0] if mention.plural else term.noun if _is_noun(text, mention) else term.word
        before = text[position : mention.start]
        if article := _ARTICLE.search(before):
            fitting = _article(form).upper() if text.isupper() else article[1][0] + _article(form)[1:]
            before = before[: article.start()] + fitting + article[2]
        pieces += [before, _in_case(form, text, mention)]
        position = mention.end
    return "".join([*pieces, text[position:]])


def _loosely(form: str) -> str:
    """A pattern that takes either apostrophe, and a space, a hyphen or nothing between words."""
    return "[ -]?".join(re.sub("['’]", "['’]", re.escape(part)) for part in re.split("[ -]", form))


def _before(text: str, mention: Mention) -> str:
    return text[max(0, mention.start - _CONTEXT) : mention.start]


def _is_identity(text: str, mention: Mention) -> bool:
    """A word with other meanings counts beside another term, before a word for people, or in "I'm ace."."""
    if len(mention.terms) > 1 or not mention.terms[0].ambiguous:
        return True
    if _BEFORE_PEOPLE.match(text, mention.end) or text[: mention.end].lower().endswith("people"):
        return True
    return bool(_AFTER_BE.search(_before(text, mention)) and _PHRASE_END.match(text, mention.end))


def _is_noun(text: str, mention: Mention) -> bool:
    last, before = mention.terms[-1], _before(text, mention)
    if last.noun == last.word and " " in last.word:
        return True
    if not _PHRASE_END.match(text, mention.end) or _AFTER_BE.search(before):
        return False
    if last.noun == last.word:
        return bool(_NEAR_DETERMINER.search(before))
    # In "a gay, married man" the comma ends nothing.
    return bool(_AFTER_DETERMINER.search(before)) and not text.startswith((",", " and", " or"), mention.end)


def _article(form: str) -> str:
    spelt_out = form[:2].isupper()
    return "an" if (form[0] in _VOWEL_LETTERS if spelt_out else _VOWEL_SOUND.match(form)) else "a"


def _in_case(form: str, text: str, mention: Mention) -> str:
    written, listed = text[mention.start : mention.end], mention.terms[0].word
    # The capitals of "LGBT" or "Two-Spirit" are the term's own, and say nothing of the writer's.
    if text.isupper() or (written.isupper() and not listed.isupper()):
        return form.upper()
    if written[0].isupper() and (listed[0].islower() or _SENTENCE_START.search(_before(text, mention))):
        return form[0].upper() + form[1:]
    return form
