"""Read the lists that tables keep in one cell: JSON, Python literals or joined words."""

import re

import polars as pl

from vaxgraph.ingest.values import MISSING

_NOTHING = [*MISSING, "False"]
_WORD = r"""[^\s,;|'"\[\]{}()]+"""
_LINK = r"""https?://[^\s'"|]*[^\s'"|,;\]}]"""


def _members(cells: pl.Expr, keys: str, value: str) -> pl.Expr:
    """List the values that the objects in each cell have under one of some keys."""
    # Spelling out every start lets the matcher skip ahead to them.
    forms = ("'{}':", '"{}":', "({}=", " {}=")
    starts = "|".join(re.escape(form.format(key)) for key in keys.split() for form in forms)
    found = cells.str.extract_all(rf"""(?:{starts}) ?['"]?{value}""")
    rest = pl.element().str.strip_chars_start(f"'\"({keys} ").str.slice(1)
    return found.list.eval(rest.str.strip_chars_start("'\" "))


def _listed(cells: pl.Expr, keys: str, member: str, word: str) -> pl.Expr:
    # R writes a list as c("a", "b").
    cells = cells.str.strip_prefix("c(")
    plain = ~cells.str.contains(r"^\[?(?:[{\]]|[A-Za-z]+\()") & ~cells.is_in(_NOTHING)
    objects = _members(pl.when(~plain).then(cells), keys, member)
    return pl.when(plain).then(cells).str.extract_all(word).fill_null(objects)


def handles(cells: pl.Expr) -> pl.Expr:
    return _listed(cells, "screen_name username", "[A-Za-z0-9_]+", _WORD)


def user_ids(cells: pl.Expr) -> pl.Expr:
    return _members(cells, "id user_id", "[0-9]+")


def words(cells: pl.Expr) -> pl.Expr:
    return pl.when(~cells.is_in(_NOTHING)).then(cells.str.strip_prefix("c(")).str.extract_all(_WORD)


def hashtags(cells: pl.Series) -> pl.Expr:
    # Python and JSON may spell letters, and the Persian half-space, as escapes.
    escaped = cells.filter(cells.str.contains("\\u", literal=True))
    if len(escaped):
        escaped = escaped.unique()
        plain = [
            cell.encode("raw_unicode_escape")
            .decode("raw_unicode_escape", "replace")
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "replace")
            for cell in escaped
        ]
        cells = cells.replace(escaped, plain)
    tag = r"""[^\s,;|'"\[\]{}()#]+"""
    return _listed(pl.lit(cells), "tag text", tag, tag)


def links(cells: pl.Expr) -> pl.Expr:
    cells = cells.str.replace_many(["\\/", ",http", ";http"], ["/", " http", " http"])
    return _listed(cells, "expanded_url", _LINK, _LINK)
