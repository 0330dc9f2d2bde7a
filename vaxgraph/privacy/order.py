"""An order of rows that says nothing of real ids or exact times."""

import polars as pl

from vaxgraph.core.vocabulary import RANKINGS
from vaxgraph.privacy.policy import Rule, is_personal

_LARGEST_FIRST = ("users", "degree", "interactions", "weight", "tweets")
_KEYED = (Rule.VALUE, Rule.RATER, Rule.COMMUNITY)


def reordered(table: pl.DataFrame, given: pl.Schema, rules: dict[str, Rule]) -> pl.DataFrame:
    """Sort a pseudonymised table by nothing but what it shows, if its order could tell more."""
    keyed = [name for name in table.columns if rules.get(name) in _KEYED]
    if table.height < 2 or not (keyed or is_personal(given)):
        return table
    if {"month", "rank", "user_id", "degree", "interactions"} <= set(table.columns):
        return _reranked(table)
    # Periods keep their order, since `before` precedes `after`.
    keys = [pl.col("period").rle_id()] if "period" in table else []
    keys += [pl.col(name) for name in ("month", "topic") if name in table]
    if is_personal(given):
        for name in ("community", "group"):
            if name in table:
                size = pl.len().over("period", name) if "period" in table else pl.len().over(name)
                keys += [-size.cast(pl.Int64), pl.col(name)]
    if is_personal(given) or "community" in table:
        keys += [-pl.col(name).cast(pl.Int64) for name in _LARGEST_FIRST if name in table]
    shown = [pl.col(name) for name in (*keyed, *table.columns)]
    return table.sort([*keys, *shown], nulls_last=True)


def _reranked(table: pl.DataFrame) -> pl.DataFrame:
    """Users who are equal by the ranking were ranked by id. Pseudonyms decide now."""

    def ranked(*by: str) -> pl.DataFrame:
        first = list(dict.fromkeys([*by, "degree", "interactions"]))
        descending = [False, *[True] * len(first)]
        return table.sort("month", *first, descending=descending, maintain_order=True)

    table = table.sort("month", "rank")
    ranks = table["rank"]
    deciding = [by for by in RANKINGS if by in table and ranked(by)["rank"].equals(ranks)]
    table = table.sort("user_id")
    return ranked(*deciding).with_columns(ranks)
