"""Taking out of a note or a message whatever in it could identify someone."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

WITHHELD = "(withheld)"

_OUR_FILES = r"(?:study|keywords|brands|themes|engine|secret)\.toml|report\.html"
_EXTENSIONS = "[ct]sv|txt|jsonl?|ndjson|js|xlsx?|parquet|zip|gz|bz2|xz|zst|tar|toml|html?"
_GONE = re.compile(
    r"(?:\w+://|www\.|\b[\w.-]+\.[a-z]{2,}/)\S*[^\s.,;:)]"
    r"|(?<![^\s('\"`])(?:~?/|\.\.?/|[A-Za-z]:\\)[^\s'\"`]*[^\s.,;:)'\"`]"
    rf"|(?<![^\s('\"`])(?!(?:{_OUR_FILES})\b)[^\s('\"`]+\.(?:{_EXTENSIONS})\b"
    r"|\bname:[^,;.]+",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")
_TOKEN = re.compile(r"@?\w(?:[\w.:@-]*\w)?")
# Counts are written with commas, so a longer run of digits is an id.
_LONG_NUMBER = re.compile(r"\d{6,}")


def scrubbed(text: str, pseudonyms_of: Callable[[list[str]], Mapping[str, str]]) -> str:
    """`pseudonyms_of` picks the users among some words, which are in lower case or are ids."""
    text = _GONE.sub(WITHHELD, _TIME.sub("", text))
    suspects = [token for token in _TOKEN.findall(text) if _may_name(token)]
    asked = [form for token in suspects for form in (token, _bare(token))]
    known = pseudonyms_of(asked) if asked else {}

    def replace(found: re.Match[str]) -> str:
        token = found[0]
        if not _may_name(token):
            return token
        unknown = WITHHELD if token[0] == "@" or _LONG_NUMBER.fullmatch(token) else token
        return known.get(token) or known.get(_bare(token), unknown)

    return _TOKEN.sub(replace, text)


def _bare(token: str) -> str:
    return token.removeprefix("@").lower()


def _may_name(token: str) -> bool:
    if re.fullmatch(r"[\d.:-]+", token):
        return bool(_LONG_NUMBER.fullmatch(token))
    return token[0] == "@" or token.lower() not in _our_words()


@cache
def _our_words() -> frozenset[str]:
    """The words that our notes are made of. Someone has the handle `model`, and it stays a word."""
    package = Path(__file__).parents[1]
    sources = [
        path
        for layer in ("core", "nlp", "topics", "queries", "pipeline", "export", "report")
        for pattern in ("*.py", "card.json")
        for path in (package / layer).rglob(pattern)
    ]
    text = " ".join(path.read_text("utf-8") for path in sources).lower()
    return frozenset(re.findall(r"[a-z][a-z0-9_]*", text))
