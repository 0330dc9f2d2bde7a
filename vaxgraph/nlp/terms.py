"""Named groups of terms, matched against folded texts, and the files that users keep them in.

A term is never a regular expression. Case and punctuation do not count.

    pfizer          the whole word
    side effect     these words in a row, also run together as in #sideeffect
    vaccin*         any word that starts so
    *vaccin*        any word that holds this
    -ad astra       never a text that holds this, whatever the group's other terms find

A Persian word also matches its plural and, from four letters up, its common endings.
"""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.text import PERSIAN_LETTERS, fold

_PLURAL = "ها"
_ENDINGS = "ی یی ای ا و ه م ت ش ام ات اش یم یش مان تان شان مون تون شون تر تری ترین"
# An ending turns many shorter words into other words: مرد (died) into مردم (people).
_SHORTEST_WITH_ENDINGS = 4
# Each gap doubles a phrase's spellings, so longer phrases match only as written.
_MOST_OPTIONAL_GAPS = 4
_NOT_A_TERM = re.compile(r"[|\\^\[\]{}]|[^*]\*+[^*]|\.\*")


class TermGroups:
    """Finds which groups have a term in each text.

    >>> brands = TermGroups({"pfizer": ["pfizer*"], "janssen": ["johnson & johnson"]})
    >>> brands.match(fold(pl.Series(["#PfizerGang", "Boris Johnson"]))).to_list()
    [['pfizer'], []]
    """

    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self.names = tuple(groups)
        entries = [(i, term.strip()) for i, terms in enumerate(groups.values()) for term in terms]
        written = pl.Series([term for _, term in entries], dtype=pl.String)
        # Where a term has a half-space, writers may or may not leave a space.
        gapped = fold(written.str.replace_all("\u200c", "_", literal=True))
        rows = []
        for (group, term), plain, parts in zip(entries, fold(written), gapped, strict=True):
            if not plain or _NOT_A_TERM.search(term.lstrip("-")):
                raise InputError(
                    f"{term!r} under {self.names[group]!r} is not a term. Write a word or a phrase,"
                    " with * only at its start or end, and with no @handle, link or regex."
                )
            excludes = term.startswith("-")
            patterns = _patterns(term.lstrip("-"), plain, re.split("[ _]", parts))
            rows += [(found, group, excludes) for found in patterns]
        schema = {"pattern": pl.String, "group": pl.UInt32, "excludes": pl.Boolean}
        self._patterns = pl.DataFrame(rows, schema=schema, orient="row").unique()
        # From sorted patterns, each batch's matcher is built and runs twice as fast.
        self._searched = self._patterns["pattern"].unique().sort().implode()

    def match(self, folded: pl.Series) -> pl.Series:
        """List the groups found in each folded text, in the order of `names`."""
        text = pl.col("text")
        spaced = text.str.replace_all("_", " ", literal=True)
        # A hashtag is read both ways, so that "astrazeneca" finds #AstraZeneca.
        joined = pl.when(text.str.contains("_", literal=True)).then(
            text.str.replace_all("_", "", literal=True)
        )
        padded = pl.format(" {} | {} ", spaced, joined.fill_null(""))
        rows = pl.DataFrame({"text": folded.cast(pl.String).fill_null("")}).with_row_index("row")
        found = (
            rows.select("row", pattern=padded.str.extract_many(self._searched, overlapping=True))
            .explode("pattern")
            .join(self._patterns, on="pattern")
            .group_by("row", "group")
            .agg(pl.col("excludes").any())
            .filter(~pl.col("excludes"))
            .sort("row", "group")
            .select("row", name=pl.lit(pl.Series(self.names, dtype=pl.String)).gather("group"))
            .group_by("row")
            .agg("name")
        )
        names = rows.select("row").join(found, on="row", how="left", maintain_order="left")["name"]
        return names.fill_null([]).alias(folded.name)


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file that a user edits."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Restore the file.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put each term in straight double quotes,"
            " with commas between terms and [ ] around the list."
        ) from error


def term_list(path: Path, name: str, value: object) -> list[str]:
    """Check that the entry `name` of the file at `path` is a list of terms."""
    if not isinstance(value, list) or not all(isinstance(term, str) for term in value):
        raise InputError(
            f'{path}: {name!r} must be a list of quoted terms, as in {name} = ["word", "stem*"].'
        )
    return value


def term_groups(path: Path, groups: Mapping[str, object]) -> TermGroups:
    """Build groups from entries of the file at `path`, which any error then names."""
    lists = tuple((name, tuple(term_list(path, name, value))) for name, value in groups.items())
    try:
        return _compiled(lists)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@lru_cache(maxsize=16)
def _compiled(lists: tuple[tuple[str, tuple[str, ...]], ...]) -> TermGroups:
    return TermGroups(dict(lists))


def _patterns(term: str, folded: str, parts: list[str]) -> Iterator[str]:
    """Yield each string that counts as the term inside a text padded with spaces."""
    start = "" if term.startswith("*") else " "
    ends = [""] if term.endswith("*") else _ends(folded)
    gaps = (" ", "") if len(parts) - 1 <= _MOST_OPTIONAL_GAPS else (" ",)
    for chosen in itertools.product(gaps, repeat=len(parts) - 1):
        body = "".join(part + gap for part, gap in zip(parts, (*chosen, ""), strict=True))
        yield from (start + body + end for end in ends)
    yield from (start + folded + end for end in ends)


def _ends(folded: str) -> list[str]:
    if folded[-1] not in PERSIAN_LETTERS:
        return [" "]
    long_enough = len(folded.split()[-1]) >= _SHORTEST_WITH_ENDINGS
    return [" ", _PLURAL, *(f"{ending} " for ending in _ENDINGS.split() if long_enough)]
