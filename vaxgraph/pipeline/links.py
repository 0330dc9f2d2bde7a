"""Each tweet's author and the users it addresses. What a tie is gets decided here, once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import polars as pl

from vaxgraph.pipeline.identity import FORGOTTEN, ROLE, Directory, ids_without_handles
from vaxgraph.pipeline.names import NameSpool
from vaxgraph.pipeline.tombstones import Tombstones

_PARENTS = {"reply": "reply_to_id", "retweet": "retweet_of_id", "quote": "quote_of_id"}
_DOUBTFUL = pl.col("maybe_cut") | pl.col("handle").str.contains("[.-]")


@dataclass(frozen=True)
class Links:
    authors: pl.Series  # in the order of the tweets
    ties: pl.DataFrame  # row, target, kind, quoted
    directory: Directory


def link(
    tweets: pl.LazyFrame, names: NameSpool, directory: Directory, forgotten: Tombstones
) -> Links:
    """Each step needs what the one before it has learnt from all the tweets."""
    sure = cache(lambda: _sure_handles(names, directory))
    guesses, bare_ids, handles = [], [], []
    for some in names:
        written = _settled(some.written, sure)
        guesses.append(_guess_handles(some.fields, written))
        bare_ids.append(ids_without_handles(some.fields))
        if forgotten:
            handles += [table["platform", "handle"].unique() for table in (some.fields, written)]
    guessed = directory.with_guesses(pl.concat(guesses))
    final = guessed.with_forgotten(pl.concat(handles), forgotten) if forgotten else guessed

    authors, addressed = [], {}
    for some in names:
        written = _without_doubles(_settled(some.written, sure), some.fields, guessed)
        named = pl.concat([some.fields, written.drop("answers")], how="diagonal")
        resolved = final.resolve(named, pl.concat(bare_ids), ["row", "role", "id"]).select(
            "row", "role", "user", certain=pl.col("id").is_not_null()
        )
        resolved = resolved.filter(pl.col("user") != FORGOTTEN)
        authors.append(_in_order(resolved.filter(role="author"), some.rows))
        addressed[some.rows] = resolved.filter(pl.col("role") != "author")

    every = pl.concat(authors, rechunk=True)
    facts = tweets.select("retweet").collect().with_columns(author=every)
    parents = _parents_authors(tweets, every)
    ties = [
        _ties(facts, addressed.pop(rows), parents.filter(_among(rows))) for rows in list(addressed)
    ]
    return Links(every, pl.concat(ties), final)


def _among(rows: range) -> pl.Expr:
    return pl.col("row").is_between(rows.start, rows.stop, "left")


def _in_order(authors: pl.DataFrame, rows: range) -> pl.Series:
    nowhere = pl.repeat(None, len(rows), dtype=pl.UInt32, eager=True)
    own = pl.int_range(authors.height, dtype=pl.UInt32, eager=True)
    return authors["user"].gather(nowhere.scatter(authors["row"] - rows.start, own))


def _sure_handles(names: NameSpool, directory: Directory) -> pl.Series:
    found = [
        table["handle"].unique()
        for some in names
        for table in (some.written.filter(~_DOUBTFUL), some.fields)
    ]
    return pl.concat([*found, directory.pairs["handle"]]).unique()


def _settled(written: pl.DataFrame, sure: Callable[[], pl.Series]) -> pl.DataFrame:
    """Drop the handles that were cut short, and end others at a dot or a hyphen."""
    if written.select(_DOUBTFUL.any()).item():
        handle = pl.col("handle")
        # Twitter's handles end there, but those of other tables need not.
        kept = ~_DOUBTFUL | handle.is_in(sure().implode())
        written = written.with_columns(kept=kept).filter(~pl.col("maybe_cut") | pl.col("kept"))
        shortened = pl.when(~pl.col("kept")).then(handle).str.extract(r"^(\w+)")
        written = written.with_columns(handle=pl.coalesce(shortened, handle)).drop("kept")
    return written.drop("maybe_cut")


def _without_doubles(
    written: pl.DataFrame, fields: pl.DataFrame, directory: Directory
) -> pl.DataFrame:
    """An id that stayed without a handle stands for one of the text's unknown ones: drop that."""
    unnamed = (
        fields.filter(pl.col("handle").is_null(), role="mention")
        .join(directory.pairs, "id", "anti")
        .group_by("row")
        .agg(ids=pl.col("id").n_unique())
    )
    if unnamed.is_empty():
        return written
    unknown = (
        written.join(unnamed, "row", maintain_order="left")
        .join(directory.pairs, ["platform", "handle"], "anti", maintain_order="left")
        .unique(["row", "handle"], maintain_order=True)
    )
    last = unknown.filter(pl.int_range(pl.len(), 0, -1).over("row") <= pl.col("ids"))
    return written.join(last, ["row", "handle"], "anti")


def _guess_handles(fields: pl.DataFrame, written: pl.DataFrame) -> pl.DataFrame:
    """Pair the ids in a tweet's fields with the handles in its text, so nobody counts twice.

    A reply opens with the handle that it answers, and a list of mentions follows the text's order.
    """
    unnamed = fields.filter(pl.col("handle").is_null(), pl.col("role") != "author").drop("handle")
    written = written.filter(pl.col("row").is_in(unnamed["row"].implode()))
    first = written.filter("answers").unique("row", keep="first")
    replies = unnamed.filter(role="reply").join(first.select("row", "handle"), "row")

    def placed(table: pl.DataFrame, column: str) -> pl.DataFrame:
        return table.unique(["row", column], maintain_order=True).with_columns(
            place=pl.int_range(pl.len()).over("row"), among=pl.len().over("row")
        )

    position = ["row", "place", "among"]
    mentions = placed(unnamed.filter(role="mention"), "id").join(
        placed(written, "handle").select(*position, "handle"), position
    )
    return pl.concat([replies, mentions.select(replies.columns)])


def _parents_authors(tweets: pl.LazyFrame, authors: pl.Series) -> pl.DataFrame:
    """The `user` who wrote each loaded tweet that a `row` answers, retweets or quotes."""
    rows = tweets.select("id", *_PARENTS.values()).with_row_index("row")
    wanted = pl.concat(
        rows.select("row", role=pl.lit(role, ROLE), id=parent).drop_nulls()
        for role, parent in _PARENTS.items()
    )
    found = wanted.join(rows.select("id", parent="row"), "id").drop("id").collect()
    return found.select("row", "role", user=authors.gather(found["parent"])).drop_nulls()


def _ties(tweets: pl.DataFrame, named: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    role, row, mentioned = pl.col("role"), pl.col("row"), pl.col("role") == "mention"
    # An id in the field is surest, then the author of the loaded tweet, then a handle.
    others = named.filter(~mentioned)
    candidates = [others.filter("certain"), parents, others.filter(~pl.col("certain"))]
    surest = pl.concat(table["row", "role", "user"] for table in candidates).unique(
        ["row", "role"], keep="first"
    )
    return (
        pl.concat([named.filter(mentioned).drop("certain"), surest])
        .filter(
            pl.col("user").ne_missing(pl.lit(tweets["author"]).gather(row)),
            pl.lit(tweets["retweet"]).gather(row) == (role == "retweet"),
        )
        .with_columns(place=role.to_physical(), quoted=role == "quote")
        .group_by("row", target="user")
        .agg(pl.min("place"), pl.any("quoted"))
        .select(
            "row",
            "target",
            kind=pl.lit(ROLE.categories).gather("place"),
            quoted=pl.when("quoted").then(True),
        )
    )
