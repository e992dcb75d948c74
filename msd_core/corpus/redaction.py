"""Placeholders for what could identify a person, and keyed pseudonyms for authors."""

import hmac
import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class _Rule:
    kind: str
    placeholder: str
    # A cheap search that every match also satisfies. Most posts need no more than this.
    # Arrow runs it too, on whole columns, so it keeps to the syntax that RE2 shares with `re`.
    hint: re.Pattern[str]
    pattern: re.Pattern[str]

    @property
    def screen(self) -> str:
        """The hint for Arrow, whose own digits are ASCII alone."""
        return "(?i:" + self.hint.pattern.replace(r"\d", r"\p{Nd}") + ")"

    def apply(self, text: str, counts: Counter[str]) -> str:
        text, replaced = self.pattern.subn(self.placeholder, text)
        counts[self.kind] += replaced
        return text


_LINK_TAIL = r"(?:[^\s<>\"()\[\]]|\([^\s()]{0,200}\))*(?<![.,;:!?'*’”])"
# Endings that are words as well count only in lower case and before a path: "It/its" may follow a full stop.
_LINK = rf"""
    (?:https?|ftp)://(?=\w){_LINK_TAIL}
  | (?<![\w@.-])www\.(?=\w){_LINK_TAIL}
  | (?<![\w/])/?r/\w+/(?:comments|s)/(?=\w){_LINK_TAIL}
  | (?<![\w@.-])(?:[a-z0-9-]{{1,63}}\.){{1,5}}
    (?: (?: com|org|net|edu|gov|uk|io|gg|tv|ly|ee|fm|gl|ca|de|fr|nl|au|nz|eu|ie|xyz|lgbt
          | (?-i:be|me|it(?!/its)|co|us|app|social|info|link|page|blog|bio) )/(?=[\w@]){_LINK_TAIL}
      | (?: (?:com|org|edu|gov|co|ac|nhs)\.(?:uk|au|nz)|com|org|edu|gov|(?-i:net)
          | (?<=carrd\.)co|(?<=bsky\.)social|(?<=github\.)io )(?![\w@]) )
"""
# Reddit's editor writes "_" as "\_". A capital after the last stop starts a sentence, as in "f@g.He said".
_EMAIL = r"""
    (?<![\w.+\\-])@?(?:[\w.+-]|\\_|(?<=\w)'(?=\w)){1,200}@[\w-]+(?:\.[\w-]+)*
    \.(?:Com|Org|Net|Edu|Gov|(?![A-Z][a-z])[^\W\d_]{2,})
"""
_HANDLE = r"""
    (?<!\w)/?(?:u|(?<=/)user)\\?/(?:[\w-]|\\_){3,}
  | (?<![\w@])@
    (?! (?: \d+(?:[ap]m?|ish|mg|ml|kg|lbs?|k|yo|st|nd|rd|th)?
          | home|work|school|church|night|noon|midnight|least|all|everyone|here
          | ss|ssholes? )\b(?!\\_|\.[a-z]) )
    (?:\w|\\_)+(?:[.-](?:\w|\\_)+)*
  | (?<![\w.#/-])[a-z][\w.]{1,31}\#\d{4}(?!\w)
"""
_CUES = "|".join(
    f"(?<={cue} )"
    for cue in ("call", "text", "ring", "me at", "me on", "number is", "phone", "phone:", "tel:", "whatsapp")
).replace(" ", "[ ]")
# Only the shapes that phone numbers take, so that years, dates, sums and doses stay.
_PHONE = rf"""
    (?<![\w$€£+])
    (?: (?<!\d[.-])(?!\d00[ .-]\d\d0[ .-]\d\d00)
        (?:1[ .-]?)?(?:\(\d{{3}}\)[ .–-]?\d{{3}}[ .–-]?|\d{{3}}(?:[ .–-]|[ ]-[ ])\d{{3}}(?:[ .–-]|[ ]-[ ]))
        \d{{4}}(?:[ ]?(?:x|ext\.?[ ]?)\d{{1,5}})?(?!\w|[.-]\d)
      | (?<!\d[.,/-])
        (?: (?:\+|\((?=\+\d{{1,3}}\))\+|(?<!\d[ ])00)[1-9](?:[ .()–-]{{0,2}}\d){{8,14}}
          | 1?[2-9]\d\d-?[2-9]\d{{6}}
          | (?=(?:[ ()-]{{0,2}}\d){{10}})(?!\d\d-(?:19|20)\d\d[ -](?:19|20))
            (?:\(0[1-9]\d{{0,3}}\)|0[1-9]\d{{0,3}})[ -]?\d{{3,4}}[ -]?\d{{3,4}}
          | 0[1-9](?P<gap>[ .-])\d\d(?:(?P=gap)\d\d){{3}}
          | (?=\d)(?:{_CUES})(?!\d\d?[.-]\d\d?[.-]|(?:19|20)\d\d[ .-])\d(?:[ .-]?\d){{6,12}} )
        (?!\w|[.,/-]\d) )
"""
_FLAGS = re.VERBOSE | re.IGNORECASE
# `re` takes Turkish İ and ı for cases of i, and RE2 does not.
_LINK_HINT = r"://|www\.|/comments/|/s/|\.(?:[a-zİı]{2,6}/|co|org|net|edu|gov|(?:ac|nhs)\.|soc[iİı]al|[iİı]o)"
_HANDLE_HINT = r"@|(?:^|[^a-z0-9_])u\\?/|/user|#\d"

# Links come first, since one can hold an email or a handle.
RULES = (
    _Rule("links", "[link]", re.compile(_LINK_HINT, re.IGNORECASE), re.compile(_LINK, _FLAGS)),
    _Rule("emails", "[email]", re.compile("@"), re.compile(_EMAIL, re.VERBOSE)),
    _Rule("handles", "[user]", re.compile(_HANDLE_HINT, re.IGNORECASE), re.compile(_HANDLE, _FLAGS)),
    _Rule("phones", "[phone]", re.compile(r"\d(?:[ .()–-]{0,3}\d){6}"), re.compile(_PHONE, _FLAGS)),
)
AUTHORS = "authors"
KINDS = (*(rule.kind for rule in RULES), AUTHORS)

_PLAIN_ID = r"[A-Za-z0-9_#-]+|[0-9.]+"
_PSEUDONYM = re.compile(r"author-[0-9a-f]{16}")


def redact_text(text: str, counts: Counter[str]) -> str:
    for rule in RULES:
        if rule.hint.search(text):
            text = rule.apply(text, counts)
    return text


def pseudonym(name: str, secret: bytes) -> str:
    """The same for every spelling of one account. A pseudonym is its own, so that exports import back."""
    if _PSEUDONYM.fullmatch(name):
        return name
    account = re.sub(r"^(?:/?u/|@)", "", name.strip().casefold())
    return "author-" + _keyed(account, secret)


def hidden_id(given: str, secret: bytes) -> str:
    """An id as it is stored: itself, unless it is a link, an email, a handle or a phone number."""
    # Many an ordinary id is ten digits long, or has a suffix such as "#2024".
    if re.fullmatch(_PLAIN_ID, given) or redact_text(given, Counter()) == given:
        return given
    return "id-" + _keyed(given, secret)


def hide_ids(ids: pd.Series, secret: bytes) -> pd.Series:
    unusual = ids.notna() & ~ids.str.fullmatch(_PLAIN_ID, na=False)
    return ids.mask(unusual, ids[unusual].map(lambda given: hidden_id(given, secret))).astype("str")


def _keyed(value: str, secret: bytes) -> str:
    return hmac.digest(secret, value.encode(), "sha256")[:8].hex()


def pseudonymise(names: pd.Series, secret: bytes, counts: Counter[str]) -> pd.Series:
    pseudonyms = {name: pseudonym(name, secret) for name in names.dropna().unique()}
    counts[AUTHORS] += len({new for old, new in pseudonyms.items() if new != old})
    return names.map(pseudonyms).astype("str")
