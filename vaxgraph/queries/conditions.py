"""What a slice asks of a tweet, in the graph and in the study's table of all tweets."""

from collections.abc import Iterator

import polars as pl

from vaxgraph.core.slice import Slice


def conditions(part: Slice) -> Iterator[tuple[str, pl.Expr]]:
    """Each one in Cypher, and over the columns that `Context.collected` provides."""
    if part.since:
        yield "t.day >= $since", pl.col("day") >= part.since.isoformat()
    if part.until:
        yield "t.day < $until", pl.col("day") < part.until.isoformat()
    if part.months is not None:
        yield "t.month IN $months", pl.col("month").is_in(part.months)
    if part.lang:
        yield "t.lang = $lang", pl.col("lang") == part.lang
    if part.stance:
        yield "t.stance = $stance", pl.col("stance") == part.stance
    if part.theme:
        yield "$theme IN t.themes", pl.col("themes").list.contains(part.theme)
    if part.brand:
        yield "$brand IN t.brands", pl.col("brands").list.contains(part.brand)
    if part.topic is not None:
        yield "EXISTS { MATCH (t)-[:IN_TOPIC]->(:Topic {topic: $topic}) }", pl.col("in_topic")
    if not part.retweets:
        yield "NOT t.retweet", ~pl.col("retweet")
    if part.drop_repeated:
        yield "NOT t.repeated_text", ~pl.col("repeated_text")
    if part.drop_one_word:
        yield "NOT coalesce(t.one_word, false)", ~pl.col("one_word").fill_null(False)
    if part.drop_coordinated:
        yield "t.author_coordinated IS NULL", pl.col("author_coordinated").is_null()
