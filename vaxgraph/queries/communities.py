"""Leiden communities in each period, matched from one period to the next."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import polars as pl

from vaxgraph.core.errors import InputError, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CLASSES
from vaxgraph.queries.classes import CLASS, is_monthly, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import name_some
from vaxgraph.queries.partitions import followed, leiden
from vaxgraph.queries.series import no_data_notes, period_days
from vaxgraph.queries.stance import label_notes
from vaxgraph.queries.ties import ties

_KEY = ["period", "community"]
_NAMED_USERS, _NAMED_THEMES = 5, 3


@dataclass(frozen=True)
class Search:
    by: str = "month"
    split: date | None = None
    top: int = 20
    resolution: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        require_positive("top", self.top)
        if not 0 < self.resolution < float("inf"):
            raise InputError(f"The resolution must be above 0, not {self.resolution}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be from 0 to {2**31 - 1}, not {self.seed}.")
        if not is_monthly(self.by) and self.split is not None:
            raise InputError("--split makes two periods and --by all makes one. Give only one.")


@dataclass(frozen=True)
class Communities:
    summary: pl.DataFrame
    members: pl.DataFrame
    notes: tuple[str, ...]

    def view(self, name: str) -> Result:
        return Result(self.members if name == "users" else self.summary, self.notes)


def communities(context: Context, part: Slice, search: Search) -> Communities:
    context.require_authors()
    periods, links, classes, themes = _gather(context, part, search)
    found = followed(leiden(links, periods, search.resolution, search.seed))
    every = found.communities.with_columns(
        share=pl.col("users") / pl.col("users").sum().over("period")
    )
    listed = every.filter(pl.int_range(pl.len()).over("period") < search.top)
    members = (
        listed.select(_KEY)
        .with_row_index("place")
        .join(found.members, _KEY)
        .join(classes, ["period", "user_id"], "left")
        .sort("place", "degree", "interactions", "user_id", descending=[False, True, True, False])
    )
    members = context.with_handles(members).select(
        *_KEY, "user_id", "handle", CLASS, "degree", "interactions"
    )
    mix = members.group_by(_KEY).agg(
        *((pl.col("class") == name).sum().cast(pl.Int64).alias(name) for name in CLASSES),
        top_users=pl.coalesce("handle", "user_id").head(_NAMED_USERS),
    )
    summary = (
        listed.join(mix, _KEY, maintain_order="left")
        .join(_top_themes(members, themes), _KEY, "left", maintain_order="left")
        .select(
            *_KEY,
            "users",
            "share",
            *CLASSES,
            "modularity",
            "kept",
            "overlap",
            "top_users",
            "themes",
        )
    )
    notes = [
        f"Leiden on the undirected ties ({', '.join(part.ties)}), weighted by interactions, with "
        f"resolution {search.resolution:g} and seed {search.seed}. A community keeps its number "
        "while it is matched from one period to the next.",
        "Sparse networks have high modularity by chance, so it is no measure of polarisation and "
        "does not compare between periods of different size.",
    ]
    if search.split is not None:
        last = search.split - timedelta(1)
        notes.append(f"`before` ends on {last}, and `after` begins on {search.split}.")
    if rest := every.height - listed.height:
        users = int(every["users"].sum()) - int(listed["users"].sum())
        notes.append(
            f"Only the {search.top:,} largest of each period are listed. Raise --top for the "
            f"other {rest:,}, with {users:,} members."
        )
    if empty := sorted(set(periods) - set(every["period"])):
        notes.append(f"No ties or no data in {name_some(pl.Series(empty))}.")
    notes += [*no_data_notes(context, part), *label_notes(context, part.on_any_subject())]
    return Communities(summary, members, tuple(notes))


def _gather(
    context: Context, part: Slice, search: Search
) -> tuple[list[str], pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The periods in order, and the ties, classes and authors' themes of each."""
    if search.split is None:
        periods = period_days(context, part, search.by)["period"].unique().sort().to_list()
        monthly, slices = is_monthly(search.by), [(pl.col("month"), part)]
    else:
        context.span_around(part, search.split)
        periods, monthly = ["before", "after"], False
        halves = replace(part, until=search.split), replace(part, since=search.split)
        slices = list(zip(map(pl.lit, periods), halves, strict=True))
    columns = {**dict.fromkeys(["month", "user_id", "theme"], pl.String), "tweets": pl.Int64}
    tables = [
        [
            table.with_columns(period=name).drop("month")
            for table in (
                ties(context, own, monthly=monthly),
                user_classes(context, own.on_any_subject(), monthly=monthly),
                context.read("author_themes", own, columns, monthly=monthly),
            )
        ]
        for name, own in slices
    ]
    links, classes, themes = (pl.concat(parts) for parts in zip(*tables, strict=True))
    return periods, links, classes, themes


def _top_themes(members: pl.DataFrame, themes: pl.DataFrame) -> pl.DataFrame:
    return (
        members.join(themes, ["period", "user_id"])
        .group_by(*_KEY, "theme")
        .agg(pl.col("tweets").sum())
        .sort("tweets", "theme", descending=[True, False])
        .group_by(_KEY)
        .agg(themes=pl.col("theme").head(_NAMED_THEMES))
    )
