"""Read the lists that tables keep in one cell: JSON, Python literals or joined words."""

import polars as pl

from vaxgraph.ingest.values import MISSING

_BEFORE_VALUE = r"""['"]?(?:: ?|=)u?['"]?"""
_WORD = r"""[^\s,;|'"\[\]{}()]+"""
_LINK = r"""https?://[^\s'"|]*[^\s'"|,;\]}]"""


def _filled(cells: pl.Series) -> pl.Series:
    return cells.set(cells.is_in([*MISSING, "[]", "{}", "False"]), None)


def _holds_objects(cells: pl.Series) -> pl.Series:
    return cells.str.contains(r"^\[?(?:\{|[A-Za-z]+\()").fill_null(False)


def _members(cells: pl.Series, keys: str, value: str) -> pl.Series:
    """List the values that the objects in each cell have under one of some keys."""
    found = cells.str.extract_all(rf"""['"( ](?:{keys}){_BEFORE_VALUE}{value}""")
    return found.list.eval(pl.element().str.replace(rf"^.(?:{keys}){_BEFORE_VALUE}", ""))


def _listed(cells: pl.Series, keys: str, member: str, word: str) -> pl.Series:
    cells = _filled(cells)
    objects = _holds_objects(cells)
    words = cells.set(objects, None).str.extract_all(word)
    return _members(cells, keys, member).zip_with(objects, words) if objects.any() else words


def people(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Return the handles and the ids in each cell."""
    handles = _listed(cells, "screen_name|username", "[A-Za-z0-9_]+", _WORD)
    return handles, _members(cells, "id|user_id", "[0-9]+")


def words(cells: pl.Series) -> pl.Series:
    return _filled(cells).str.extract_all(_WORD)


def hashtags(cells: pl.Series) -> pl.Series:
    # Python and JSON may spell letters, and the Persian half-space, as escapes.
    escaped = cells.filter(cells.str.contains("\\u", literal=True)).unique()
    if len(escaped):
        plain = [
            cell.encode("raw_unicode_escape")
            .decode("raw_unicode_escape", "replace")
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "replace")
            for cell in escaped
        ]
        cells = cells.replace(escaped, plain)
    tag = r"""[^\s,;|'"\[\]{}()#]+"""
    return _listed(cells, "tag|text", tag, tag)


def links(cells: pl.Series) -> pl.Series:
    cells = cells.str.replace_many(["\\/", ",http", ";http"], ["/", " http", " http"])
    return _listed(cells, "expanded_url", _LINK, _LINK)
