"""A table of generated tweets, its altered copies, and each file that is written from it."""

from pathlib import Path
from string import ascii_lowercase

import polars as pl

from vaxgraph.demo import generate

_TWEET_IDS = ("id", "conversation_id", "reply_to_id", "retweet_of_id")
_USER_IDS = ("user_id", "reply_to_user_id", "retweet_of_user_id")
_HANDLES = ("handle", "reply_to_handle", "retweet_of_handle")
_HUB_ID, _HUB_HANDLE = 99_999_999, "health_ministry"
_FIRST_STRANGER, _IDS_IN_A_COPY = 5 * 10**9, 10**10
# Twice the window of `coordination`, so that a tweet and its copy never match.
_SECONDS_BETWEEN_COPIES = 120
_RETWEET, _REPLY = (pl.col(name).is_not_null() for name in ("retweet_of_id", "reply_to_id"))


def write_table(path: Path, tweets: int, relevant: float, kind: str, labelled: bool) -> None:
    # Over half of the generated tweets are Persian.
    demo = generate(tweets * (2 if kind == "persian" else 1), seed=11, relevant_share=relevant)
    posts = demo.posts
    if kind == "persian":
        posts = posts.filter(lang="fa").sample(tweets, seed=0).sort("created_at")

    def handle(user: pl.Expr) -> pl.Expr:
        return user.replace_strict(demo.users["id"], demo.users["handle"], default=None)

    table = posts.select(
        pl.col(*_TWEET_IDS, *_USER_IDS).cast(pl.Int64),
        *("handle", "name", "created_at", "text", "lang", "likes", *["stance"] * labelled),
        reply_to_handle=handle(pl.col("reply_to_user_id")),
        retweet_of_handle=handle(pl.col("retweet_of_user_id")),
        mentions=pl.col("mentions").list.eval(handle(pl.element())),
        mention_ids=pl.col("mentions").cast(pl.List(pl.Int64)),
    )
    if kind == "hub":
        table = _with_hub(table)
    elif kind == "strangers":
        table = _by_strangers(table)
    table.write_parquet(path, compression="lz4", row_group_size=50_000)


def _with_hub(table: pl.DataFrame) -> pl.DataFrame:
    def with_one(column: str, value: pl.Expr) -> pl.Expr:
        return pl.when(_RETWEET).then(column).otherwise(pl.concat_list(column, value))

    return table.with_columns(
        pl.col("text") + f" @{_HUB_HANDLE}",
        with_one("mentions", pl.lit(_HUB_HANDLE)),
        with_one("mention_ids", pl.lit(_HUB_ID, pl.Int64)),
    )


def _by_strangers(table: pl.DataFrame) -> pl.DataFrame:
    """A user keeps their first tweet, and so their mentions. Each other goes to a new user."""
    first, row = pl.col("user_id").is_first_distinct(), pl.int_range(pl.len())
    table = table.with_columns(
        pl.when(first).then("user_id").otherwise(row + _FIRST_STRANGER),
        pl.when(first).then("handle").otherwise(pl.format("new_0_{}", row)),
    )
    for role in ("reply_to", "retweet_of"):
        names = {"id": f"{role}_id", "user_id": f"{role}_user_id", "handle": f"{role}_handle"}
        table = table.update(table.select(*names).rename(names), on=f"{role}_id")
    opening = pl.coalesce("RT @" + pl.col("retweet_of_handle"), "@" + pl.col("reply_to_handle"))
    rest = pl.col("text").str.replace(r"^(?:RT )?@[a-z0-9_]+", "")
    return table.with_columns(text=pl.coalesce(opening + rest, "text"))


def altered(table: Path, copy: int = 0, users: int | None = None) -> pl.LazyFrame:
    """The same debate under other ids, among the users of this copy or of the copy `users`.

    Each text ends in the copy's number, which changes neither its language nor its keywords, and
    outlasts folding. So no annotation of one copy serves another.
    """
    users = copy if users is None else users
    # A handle's number makes it distinct, so its first letter is free to name the copy.
    letter, seconds = ascii_lowercase[users], copy * _SECONDS_BETWEEN_COPIES
    changes = {f"@{old}": f"@{letter}" for old in ascii_lowercase} | {"/story/": f"/{copy}/"}

    def renamed(handle: pl.Expr) -> pl.Expr:
        return letter + handle.str.slice(1)

    return pl.scan_parquet(table).with_columns(
        # Above its 22 lowest bits an id holds the time, whose milliseconds name the copy.
        pl.col(*_TWEET_IDS) + ((seconds * 1000 + copy) << 22),
        pl.col("created_at") + pl.duration(seconds=seconds),
        pl.col(*_USER_IDS, "mention_ids") + users * _IDS_IN_A_COPY,
        *(renamed(pl.col(name)).alias(name) for name in _HANDLES),
        pl.col("mentions").list.eval(renamed(pl.element())),
        pl.col("text").str.replace_many(changes) + f" {100 + copy}",
    )


def _joined(lists: pl.Expr, separator: str) -> pl.Expr:
    return lists.cast(pl.List(pl.String)).list.join(separator).replace("", None)


def _plain(tweets: pl.LazyFrame) -> pl.LazyFrame:
    return tweets.with_columns(
        _joined(pl.col("mentions", "mention_ids"), " "),
        pl.col("created_at").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
    )


def write_copy(path: Path, table: Path, copy: int) -> None:
    _plain(altered(table, copy)).sink_csv(path)


def write_files(folder: Path, table: Path, copy: int, files: int) -> None:
    folder.mkdir(exist_ok=True)
    tweets = _plain(altered(table, copy)).collect()
    for number, some in enumerate(tweets.iter_slices(-(-tweets.height // files))):
        some.write_csv(folder / f"{number:04}.csv")


def write_more(path: Path, table: Path, copy: int, tweets: int, scattered: bool) -> None:
    """From all months if `scattered`, and else the latest."""
    every = pl.scan_parquet(table).select(pl.len()).collect().item()
    rows = altered(table, copy, users=0)
    rows = rows.gather_every(max(every // tweets, 1)) if scattered else rows
    _plain(rows.tail(tweets)).sink_csv(path)


def _addressed(reply: str, retweet: str, mentioned: str) -> pl.Expr:
    """As Twitter lists mentions: the user who is answered or retweeted comes first."""
    return pl.concat_list(pl.coalesce(reply, retweet), mentioned).list.drop_nulls()


_ADDRESSED_IDS = _addressed("reply_to_user_id", "retweet_of_user_id", "mention_ids")
_ADDRESSED_HANDLES = _addressed("reply_to_handle", "retweet_of_handle", "mentions")


def write_twarc(folder: Path, table: Path) -> None:
    """Flattened API v2 tweets, a file for each month, with only what twarc-network reads."""

    def user(number: pl.Expr, handle: pl.Expr, **more: pl.Expr) -> pl.Expr:
        return pl.struct(id=number.cast(pl.String), username=handle, **more)

    def parent(field: str) -> pl.Expr:
        return pl.coalesce(f"reply_to_{field}", f"retweet_of_{field}")

    folder.mkdir(exist_ok=True)
    tweets = altered(table).collect()
    mention = user(pl.col("number"), pl.col("handle"), start=pl.when(_RETWEET).then(3).otherwise(0))
    mentions = (
        tweets.select("id", "retweet_of_id", number=_ADDRESSED_IDS, handle=_ADDRESSED_HANDLES)
        .filter(pl.col("number").list.len() > 0)
        .explode("number", "handle")
        .select("id", addressed=mention)
        .group_by("id")
        .agg("addressed")
    )
    reference = pl.struct(
        type=pl.when(_RETWEET).then(pl.lit("retweeted")).otherwise(pl.lit("replied_to")),
        id=parent("id").cast(pl.String),
        author=user(parent("user_id"), parent("handle")),
    )
    rows = tweets.join(mentions, "id", "left", maintain_order="left").select(
        pl.col("id").cast(pl.String),
        pl.col("created_at").dt.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "text",
        author=user(pl.col("user_id"), pl.col("handle")),
        entities=pl.when(pl.col("addressed").is_not_null()).then(pl.struct(mentions="addressed")),
        referenced_tweets=pl.when(_RETWEET | _REPLY).then(pl.concat_list(reference)),
    )
    # The API leaves out what a tweet lacks, and the peer fails on a null.
    optional = ("entities", "referenced_tweets")
    for (month,), own in rows.group_by(pl.col("created_at").str.head(7).alias("month")):
        with (folder / f"{month}.jsonl").open("wb") as file:
            for lacks, some in own.group_by(pl.col(optional).is_null().name.prefix("no_")):
                absent = (name for name, lacking in zip(optional, lacks, strict=True) if lacking)
                some.drop(absent).write_ndjson(file)


def write_twitwi(path: Path, table: Path) -> None:
    """The columns that twitter-explorer loads, and the text."""
    nothing = ("quoted_id", "quoted_user", "quoted_user_id", "hashtags", "collected_via")
    altered(table).select(
        *("id", "text", "lang", "user_id"),
        timestamp_utc=pl.col("created_at").dt.epoch("s"),
        user_screen_name="handle",
        user_name="name",
        user_followers=0,
        user_friends=0,
        to_username="reply_to_handle",
        to_userid="reply_to_user_id",
        to_tweetid="reply_to_id",
        retweeted_id="retweet_of_id",
        retweeted_user="retweet_of_handle",
        retweeted_user_id="retweet_of_user_id",
        mentioned_names=_joined(_ADDRESSED_HANDLES, "|"),
        mentioned_ids=_joined(_ADDRESSED_IDS, "|"),
        **dict.fromkeys(nothing, pl.lit(None, pl.String)),
    ).sink_csv(path)


def write_ties(path: Path, table: Path) -> None:
    """One row for each interaction, as Raphtory loads edges."""
    tweets, kept = altered(table), (pl.col("created_at").dt.epoch("ms"), "lang", "user_id")
    mentions = tweets.select(*kept, target="mention_ids", kind=pl.lit("mention")).explode("target")
    replies = tweets.select(*kept, target="reply_to_user_id", kind=pl.lit("reply"))
    ties = pl.concat([mentions, replies]).drop_nulls().sort("created_at")
    ties.cast({"user_id": pl.UInt64, "target": pl.UInt64}).sink_parquet(path)
