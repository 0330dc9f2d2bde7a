"""Taking out of a note or a message whatever has the form of an identifier.

No word is looked up among the users. Someone has the handle `model`, and to put their pseudonym
in its place would tell every reader whose that is. So a note must never hold a bare handle.
"""

import re

WITHHELD = "(withheld)"

_OUR_FILES = r"(?:study|keywords|brands|themes|engine|secret)\.toml|report\.html"
_EXTENSIONS = "[ct]sv|txt|jsonl?|ndjson|js|xlsx?|parquet|zip|gz|bz2|xz|zst|tar|toml|html?"
_FORMS = {
    "link": r"(?:\w+://|www\.|\b[\w.-]+\.[a-z]{2,}/)\S*[^\s.,;:)]",
    "path": r"(?<![^\s('\"`])(?:~?/|\.\.?/|[A-Za-z]:\\)[^\s'\"`]*[^\s.,;:)'\"`]",
    "file": rf"(?<![^\s('\"`])(?!(?:{_OUR_FILES})\b)[^\s('\"`]+\.(?:{_EXTENSIONS})\b",
    "handle or address": r"[\w.+-]*@\w(?:[\w.:@-]*\w)?",
    "id of an author who has only a name": r"\bname:[^,;.]+",
    # Counts are written with commas, so a longer run of digits is an id.
    "id": r"(?<![\w.])(?<!seed )\d{6,}(?!\w|\.\d)",
}
_IDENTIFIER = re.compile("|".join(_FORMS.values()), re.IGNORECASE)
_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")


def scrubbed(text: str) -> str:
    return _IDENTIFIER.sub(WITHHELD, _TIME.sub("", text))
