"""Removing one person from a study for good."""

import re

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.pipeline import models
from vaxgraph.pipeline.files import replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.identity import UNDATED
from vaxgraph.pipeline.label_store import STORED_ID
from vaxgraph.pipeline.purge import finish_purge, purge_marker
from vaxgraph.pipeline.records import write_part
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tombstones import TOMBSTONES, Tombstones, on_platform


def forget(folder: StudyFolder, user: str) -> Result:
    with folder.writing():
        pipeline = Pipeline(folder)
        state = pipeline.update("corpus")
        again = pl.Series([user, user.strip().removeprefix("@").lower()])
        person = _find(state, user)
        if person is None and pipeline.forgotten.among(again, "user", "word").is_empty():
            raise InputError(f"This study has no user {user}. Give a handle or a user id.")
        if person is None:
            counts = dict.fromkeys(["posts", "retweets", "ties", "texts_naming_them"], 0)
            notes = [f"{user} is already forgotten."]
        else:
            counts, notes = _forget(pipeline, state, *person)
        if folder.engine_file.exists() or folder.neo4j.exists():
            from vaxgraph.pipeline.neo4j_control import erase_forgotten

            notes += erase_forgotten(folder)
    return Result(pl.DataFrame([counts]), tuple(notes))


def _find(state: State, user: str) -> tuple[str, str | None] | None:
    """The user's id and present handle."""
    users, name = state.table("users").select("id", "handle"), user.strip()
    found = users.filter(id=name).collect()
    if found.is_empty():
        handle = name.removeprefix("@").lower()
        holders = state.table("handles").filter(handle=handle).collect()["id"].implode()
        found = users.filter((pl.col("handle") == handle) | pl.col("id").is_in(holders)).collect()
    if found.is_empty():
        # An author without a handle has the id name:NAME, or name:NAME|DAY_JOINED.
        shown = pl.col("id").str.extract(r"name:([^|]+)")
        found = users.filter(shown.str.to_lowercase() == name.lower()).collect()
    if found.height > 1:
        ids = ", ".join(found["id"].sort())
        raise InputError(f"Several users go by {name}: {ids}. Give one of these ids.")
    return (found["id"][0], found["handle"][0]) if found.height else None


def _forget(
    pipeline: Pipeline, state: State, user: str, handle: str | None
) -> tuple[dict[str, int], list[str]]:
    folder, tweets = pipeline.folder, state.table("tweets").with_row_index("row")
    posts = tweets.filter(author_id=user).select("row", STORED_ID).collect()
    ties = state.table("ties").filter(
        (pl.col("target") == user) | pl.col("row").is_in(posts["row"].implode())
    )
    retweets = tweets.join(ties.filter(kind="retweet", target=user), "row", "semi")
    retweet_ids = retweets.select(STORED_ID).collect()["id"]
    names = _names(state, user, handle)
    gone = pl.concat([posts["id"], retweet_ids])
    stones = [
        pl.DataFrame({"kind": "user", "value": [user]}),
        pl.DataFrame({"kind": "tweet", "value": gone}),
        *_name_stones(user, names),
    ]
    counts = {"posts": posts.height, "retweets": len(retweet_ids), "ties": ties.collect().height}
    # First, since after a crash the ids of a buried user could not be found again.
    on_models = models.forget_tweets(folder, gone) + pipeline.topics.forgetting_notes()
    _bury(folder, pipeline.forgotten, pl.concat(stones, how="diagonal_relaxed"))
    handles = set(names["handle"])
    counts["texts_naming_them"] = left = _count_naming(Pipeline(folder), handles)
    return counts, [
        f"Removed {counts['posts']:,} posts, {counts['retweets']:,} retweets of them, your labels "
        "on these, the profile and the report. Later loads leave this user out.",
        f"What remains: their handle in the text of {left:,} posts by others, salted digests that "
        "recognise them, and whatever is outside this folder, such as your original files, "
        "sheets and any Neo4j server that the study is not connected to now.",
        *on_models,
    ]


def _names(state: State, user: str, handle: str | None) -> pl.DataFrame:
    """The user's handles, each with its span, and whether it still means them."""
    pairs = state.table("handles").collect()
    if handle and pairs.filter(id=user).is_empty():
        platform = user.partition(":@")[0] if ":@" in user else "twitter"
        bare = {
            "platform": platform,
            "handle": handle,
            "id": user,
            "first": UNDATED,
            "last": UNDATED,
        }
        pairs = pl.concat([pairs, pl.DataFrame([bare | {"bare": True}])], how="diagonal_relaxed")
    else:
        pairs = pairs.with_columns(bare=False)
    latest = pl.col("last") == pl.col("last").max().over("platform", "handle")
    # A table of users means Twitter's holder of a handle, or else the only one.
    meant = (pl.col("platform") == "twitter") | (pl.col("platform").n_unique().over("handle") == 1)
    return pairs.with_columns(latest=latest, listed=latest & meant).filter(id=user)


def _name_stones(user: str, names: pl.DataFrame) -> list[pl.DataFrame]:
    value = on_platform("handle").alias("value")
    # A short id, such as 12, is too common a word to stand for anyone.
    own = re.sub(r"^(?!did:)[a-z]+:|\|.*", "", user.lower())
    words = [*names["handle"], *([own] if len(own) > 5 or "name:" in user else [])]
    return [
        names.select(value, "first", "last", kind=pl.lit("held")),
        names.filter("latest").select(value, kind=pl.lit("handle")),
        names.filter("bare").select(value, kind=pl.lit("bare")),
        names.filter("listed").select(value="handle", kind=pl.lit("listed")),
        pl.DataFrame({"value": words}, {"value": pl.String}).with_columns(kind=pl.lit("word")),
    ]


def _bury(folder: StudyFolder, forgotten: Tombstones, stones: pl.DataFrame) -> None:
    new = stones.with_columns(forgotten.digests(stones["value"])).select(list(TOMBSTONES))
    write_text(purge_marker(folder), "")
    with replacing(forgotten.path, durable=True) as scratch:
        every = pl.concat([forgotten.table, new.cast(TOMBSTONES)])
        write_part(every.sort("digest"), scratch)
    finish_purge(folder)


def _count_naming(pipeline: Pipeline, handles: set[str]) -> int:
    if not handles:
        return 0
    named = pl.col("text").str.contains(rf"(?i)\b({'|'.join(map(pl.escape_regex, handles))})\b")
    posts = pipeline.records.scan("posts").filter(named)
    return int(posts.select(pl.col("id").n_unique()).collect().item())
