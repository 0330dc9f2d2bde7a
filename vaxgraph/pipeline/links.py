"""Each tweet's author and the users it addresses. What a tie is gets decided here, once."""

from dataclasses import dataclass

import polars as pl

from vaxgraph.pipeline.identity import FORGOTTEN, Directory, named_users
from vaxgraph.pipeline.tombstones import Tombstones

# A link such as https://medium.com/@name is matched whole, so its @ is not taken for a mention.
_LINK_OR_HANDLE = r"(?:https?://|www\.)\S*/@\S*|(?-u:\B)@[A-Za-z0-9_]+(?:[.-][A-Za-z0-9_]+)*[@…]?"
_PARENTS = {"reply": "reply_to_id", "retweet": "retweet_of_id", "quote": "quote_of_id"}
# A tweet has one relationship with a user: the first of these that applies.
_PRECEDENCE = pl.Enum(["retweet", "reply", "mention", "quote"])


@dataclass(frozen=True)
class Links:
    authors: pl.Series  # in the order of the tweets
    ties: pl.DataFrame  # row, target, kind, quoted
    directory: Directory


def link(tweets: pl.DataFrame, directory: Directory, forgotten: Tombstones) -> Links:
    tweets = tweets.with_row_index("row")
    fields = named_users(tweets.lazy(), "row").collect()
    written = _handles_in_text(tweets, fields, directory)
    directory = directory.with_guesses(_guess_handles(tweets, fields, written))
    names = pl.concat([fields, _without_doubles(written, fields, directory)], how="diagonal")
    directory = directory.with_forgotten(names, forgotten)
    resolved = (
        directory.resolve(names)
        .filter(pl.col("user") != FORGOTTEN)
        .select("row", "role", "user", certain=pl.col("id").is_not_null())
    )
    authors = resolved.filter(role="author").select("row", author="user")
    tweets = tweets.select("row", "id", "is_retweet", *_PARENTS.values()).join(
        authors, "row", "left", maintain_order="left"
    )
    return Links(tweets["author"], _ties(tweets, resolved), directory)


def _handles_in_text(
    tweets: pl.DataFrame, fields: pl.DataFrame, directory: Directory
) -> pl.DataFrame:
    """Only Twitter's texts are searched: other platforms shorten handles, and list them apart."""
    found = pl.col("found")
    written = (
        tweets.lazy()
        .filter(pl.col("platform") == "twitter", ~pl.col("is_retweet"))
        .filter(pl.col("text").str.contains("@", literal=True))
        .select(
            "row",
            "platform",
            "truncated",
            at="created_at",
            found=pl.col("text").str.extract_all(_LINK_OR_HANDLE),
        )
        .explode("found")
        .filter(found.str.starts_with("@"), ~found.str.ends_with("@"))
        .select(
            "row",
            "platform",
            "at",
            role=pl.lit("mention"),
            handle=found.str.strip_chars("@…").str.to_lowercase(),
            maybe_cut=pl.col("truncated") & found.str.ends_with("…"),
        )
        .collect()
    )
    handle = pl.col("handle")
    doubtful = pl.col("maybe_cut") | handle.str.contains("[.-]")
    if written.select(doubtful.any()).item():
        sure = pl.concat(t["handle"] for t in (written.filter(~doubtful), fields, directory.pairs))
        known = handle.is_in(sure.unique().implode())
        # Twitter's handles end at a dot or a hyphen, but those of other tables need not.
        written = written.filter(~pl.col("maybe_cut") | known).with_columns(
            pl.when(known).then(handle).otherwise(handle.str.extract(r"^(\w+)"))
        )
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


def _guess_handles(
    tweets: pl.DataFrame, fields: pl.DataFrame, written: pl.DataFrame
) -> pl.DataFrame:
    """Pair the ids in a tweet's fields with the handles in its text, so nobody counts twice.

    A reply opens with the handle that it answers, and a list of mentions follows the text's order.
    """
    unnamed = fields.filter(pl.col("handle").is_null(), pl.col("role") != "author").drop("handle")
    written = written.filter(pl.col("row").is_in(unnamed["row"].implode()))
    opening = tweets[written["row"].unique()].filter(
        pl.col("text").str.starts_with("@"),
        pl.col("author_id").ne_missing(pl.col("reply_to_user_id")),
    )
    first = written.unique("row", keep="first").join(opening, "row", "semi")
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


def _ties(tweets: pl.DataFrame, resolved: pl.DataFrame) -> pl.DataFrame:
    addressed = [resolved.filter(role="mention").select("row", "role", "user")]
    for role, parent in _PARENTS.items():
        # An id in the field is surest, then the author of the loaded tweet, then a handle.
        named = resolved.filter(role=role).with_columns(
            doubt=2 - 2 * pl.col("certain").cast(pl.Int32)
        )
        loaded = (
            tweets.select("row", id=parent)
            .drop_nulls()
            .join(tweets.select("id", user="author").drop_nulls(), "id")
            .with_columns(role=pl.lit(role), doubt=pl.lit(1, pl.Int32))
        )
        candidates = pl.concat(
            table.select("row", "role", "user", "doubt") for table in (named, loaded)
        )
        addressed.append(candidates.sort("doubt").unique("row", keep="first").drop("doubt"))
    kind, row = pl.col("role").cast(_PRECEDENCE), pl.col("row")
    return (
        pl.concat(addressed)
        .filter(
            pl.col("user").ne_missing(pl.lit(tweets["author"]).gather(row)),
            pl.lit(tweets["is_retweet"]).gather(row) == (kind == "retweet"),
        )
        .with_columns(place=kind.to_physical(), quoted=kind == "quote")
        .group_by("row", target="user")
        .agg(pl.min("place"), pl.any("quoted"))
        .select(
            "row",
            "target",
            kind=pl.lit(_PRECEDENCE.categories).gather("place"),
            quoted=pl.when("quoted").then(True),
        )
    )
