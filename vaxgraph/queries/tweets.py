"""The tweets behind a tie, a class or a coordinated group."""

from dataclasses import dataclass, replace

import polars as pl

from vaxgraph.core.errors import InputError, require_choice, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CLASSES
from vaxgraph.queries.classes import class_notes, is_monthly, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.coordination.groups import Rule
from vaxgraph.queries.coordination.tables import evidence_of
from vaxgraph.queries.series import no_data_notes

_TEXTS = ["stance", "stance_source", "text"]


@dataclass(frozen=True)
class Behind:
    """Which tweets are wanted. `user` and `user_class` narrow the authors of any of them."""

    user: str | None
    to: str | None
    user_class: str | None
    by: str
    group: str | None
    rule: Rule


def tweets_behind(context: Context, part: Slice, asked: Behind, limit: int | None) -> Result:
    context.require_authors()
    require_positive("limit", limit)
    monthly = is_monthly(asked.by)
    chosen = _chosen(context, part, asked)
    tweets = (
        context.tweets.select("id", "created_at", *_TEXTS, user_id="author_id")
        .join(chosen.lazy(), "id")
        .collect(engine="streaming")
    )
    if asked.user_class is not None:
        require_choice("class", asked.user_class, CLASSES)
        members = user_classes(context, part, monthly=monthly).filter(
            pl.col("class") == asked.user_class
        )
        tweets = tweets.join(members, ["user_id", "month"] if monthly else "user_id", "semi")
    shown = context.with_handles(tweets.sort("created_at", "id").slice(0, limit))
    why = [name for name in ("kind", "signals") if name in chosen]
    notes = class_notes(context, part) if asked.to is None else no_data_notes(context, part)
    if tweets.height > shown.height:
        notes += (f"These are the first {shown.height:,} of {tweets.height:,} tweets.",)
    elif tweets.is_empty():
        notes += ("No relevant tweet fits.",)
    return Result(shown.select("id", "created_at", "user_id", "handle", *why, *_TEXTS), notes)


def _chosen(context: Context, part: Slice, asked: Behind) -> pl.DataFrame:
    """id and month, and for a tie or a group the reason."""
    columns = dict.fromkeys(["id", "month"], pl.String)
    author = None if asked.user is None else find_user(context, asked.user)
    if asked.to is None:
        tweets = context.read("authored_tweets", part, columns, author=author)
    else:
        target, columns["kind"] = find_user(context, asked.to), pl.String
        tweets = context.read(
            "tie_tweets", replace(part, retweets=True), columns, author=author, target=target
        )
    if asked.group is None:
        return tweets
    return tweets.join(evidence_of(context, part, asked.rule, asked.group), "id")


def find_user(context: Context, name: str) -> str:
    """The id of the user with this id or, failing that, this handle."""
    name = str(name).strip()
    for match in (pl.col("id") == name, pl.col("handle") == name.removeprefix("@").lower()):
        ids = context.users.filter(match).select("id").sort("id").collect()["id"].to_list()
        if len(ids) > 1:
            raise InputError(
                f"Several users go by {name}: {', '.join(ids)}. Give one of these ids."
            )
        if ids:
            return str(ids[0])
    raise InputError(f"This study has no user {name}. Give a user id or the latest handle.")
