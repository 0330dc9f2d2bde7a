"""Themes: keyword lists, each for anti tweets, pro tweets or both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.terms import TermGroups, read_toml, term_groups

DEFAULT_THEMES = Path(__file__).with_name("themes.toml")

_SHARED = "both"
_SIDES = ("anti", "pro")


@dataclass(frozen=True)
class Themes:
    """The themes of one file, in its order.

    >>> from vaxgraph.nlp.text import fold
    >>> texts = fold(pl.Series(["My mum was forced to take it"] * 2))
    >>> load_themes(DEFAULT_THEMES).match(texts, pl.Series(["anti", None])).to_list()
    [['family', 'mandatory_vaccination'], ['family']]
    """

    terms: TermGroups
    applies_to: Mapping[str, str]

    @property
    def names(self) -> tuple[str, ...]:
        return self.terms.names

    def for_stance(self, stance: str | None) -> tuple[str, ...]:
        """Name the themes that a tweet can have. Neutral and unlabelled ones get the shared."""
        return tuple(name for name in self.names if self.applies_to[name] in (_SHARED, stance))

    def match(self, folded: pl.Series, stances: pl.Series) -> pl.Series:
        """List each folded text's themes, among those that its stance allows."""

        def allowed(stance: str | None) -> pl.Expr:
            names = pl.Series(self.for_stance(stance), dtype=pl.String).implode()
            return pl.col("found").list.filter(pl.element().is_in(names))

        themes = allowed(None)
        for side in _SIDES:
            themes = pl.when(pl.col("stance") == side).then(allowed(side)).otherwise(themes)
        rows = pl.DataFrame({"found": self.terms.match(folded), "stance": stances.cast(pl.String)})
        return rows.select(themes=themes).to_series()


def load_themes(path: Path) -> Themes:
    """Read a file laid out like `DEFAULT_THEMES`."""
    tables = read_toml(path)
    for name, table in tables.items():
        _check(path, name, table)
    return Themes(
        term_groups(path, {name: table["terms"] for name, table in tables.items()}),
        {name: table["applies_to"] for name, table in tables.items()},
    )


def _check(path: Path, name: str, table: object) -> None:
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise InputError(
            f"{path}: {name!r} cannot name a theme. Use a to z, digits and _, as in [side_effects]."
        )
    if not isinstance(table, dict) or table.keys() != {"applies_to", "terms"}:
        raise InputError(
            f"{path}: {name!r} is not laid out as a theme. Write the heading [{name}] and under it"
            ' just these two entries: applies_to = "both" and terms = ["word", "stem*"].'
        )
    if table["applies_to"] not in (_SHARED, *_SIDES):
        raise InputError(
            f"{path}: {name!r} applies to {table['applies_to']!r}."
            ' Set applies_to to "both", "anti" or "pro".'
        )
