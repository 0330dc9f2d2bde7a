"""Removing one person from a study for good."""

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.pipeline.files import replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.identity import UNDATED
from vaxgraph.pipeline.purge import finish_purge, purge_marker
from vaxgraph.pipeline.records import write_part
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tombstones import TOMBSTONES, Tombstones


def forget(folder: StudyFolder, user: str) -> Result:
    with folder.writing():
        pipeline = Pipeline(folder)
        state = pipeline.update("corpus")
        again = pl.Series([user, user.strip().removeprefix("@").lower()])
        person = _find(state, user)
        if person is None and pipeline.forgotten.among(again, "user", "handle", "bare").is_empty():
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
    if found.height > 1:
        ids = ", ".join(found["id"].sort())
        raise InputError(
            f"Several users have held the handle {name}: {ids}. Give one of these ids."
        )
    return (found["id"][0], found["handle"][0]) if found.height else None


def _forget(
    pipeline: Pipeline, state: State, user: str, handle: str | None
) -> tuple[dict[str, int], list[str]]:
    folder, tweets = pipeline.folder, state.table("tweets").with_row_index("row")
    posts = tweets.filter(author_id=user).select("row", "id").collect()
    ties = state.table("ties").filter(
        (pl.col("target") == user) | pl.col("row").is_in(posts["row"].implode())
    )
    retweets = tweets.join(ties.filter(kind="retweet", target=user), "row", "semi")
    retweet_ids = retweets.select("id").collect()["id"]
    spans = state.table("handles").filter(id=user).select("handle", "first", "last").collect()
    stones = [
        pl.DataFrame({"kind": "user", "value": [user]}),
        pl.DataFrame({"kind": "tweet", "value": pl.concat([posts["id"], retweet_ids])}),
        spans.select("first", "last", kind=pl.lit("handle"), value="handle"),
    ]
    if handle and spans.is_empty():
        stones.append(
            pl.DataFrame({"kind": "bare", "value": [handle], "first": UNDATED, "last": UNDATED})
        )
    counts = {"posts": posts.height, "retweets": len(retweet_ids), "ties": ties.collect().height}
    _bury(folder, pipeline.forgotten, pl.concat(stones, how="diagonal_relaxed"))
    handles = {*spans["handle"], *([handle] if handle else [])}
    counts["texts_naming_them"] = left = _count_naming(Pipeline(folder), handles)
    return counts, [
        f"Removed {counts['posts']:,} posts, {counts['retweets']:,} retweets of them, the profile "
        "and the report. Later loads leave this user out.",
        f"What remains: their handle in the text of {left:,} posts by others, salted digests that "
        "recognise them, and whatever is outside this folder, such as your original files and any "
        "Neo4j server that the study is not connected to now.",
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
