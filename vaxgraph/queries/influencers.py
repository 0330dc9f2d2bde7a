"""Each month's users, ranked by how many others they are tied to."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.errors import require_choice, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import INFLUENCER_VIEWS, RANKINGS
from vaxgraph.queries.classes import CLASS, class_shares, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import no_data_notes
from vaxgraph.queries.stance import label_notes
from vaxgraph.queries.ties import numbered, ties

# Ranks are stored down to here. Below, a few new tweets would renumber nearly everyone.
STORED_RANKS = 500

DEGREES = ["degree", "in_degree", "out_degree", "interactions"]


def degrees(ties: pl.DataFrame) -> pl.DataFrame:
    """Each user's distinct partners and interactions, from each month's weighted ties."""
    pairs = ties.lazy().select("month", "source", "target", "weight")
    answered = pairs.select("month", source="target", target="source")
    # Someone who is addressed and who answers is one partner.
    mutual = pairs.join(answered, ["month", "source", "target"], "semi")

    def count(rows: pl.LazyFrame, end: str, **sums: pl.Expr) -> pl.LazyFrame:
        return rows.group_by("month", user_id=end).agg(**sums)

    many, weight = pl.len().cast(pl.Int64), pl.sum("weight").cast(pl.Int64)
    parts = [
        count(pairs, "source", degree=many, out_degree=many, interactions=weight),
        count(pairs, "target", degree=many, in_degree=many, interactions=weight),
        count(mutual, "source", degree=-many),
    ]
    return (
        pl.concat(parts, how="diagonal")
        .group_by("month", "user_id")
        .agg(pl.sum(*DEGREES))
        .collect()
    )


def pageranks(ties: pl.DataFrame) -> pl.DataFrame:
    """Each month's PageRank, with damping 0.85. A tie's weight is its strength."""
    import igraph

    tables = [
        pl.Schema({"month": pl.String, "user_id": pl.String, "pagerank": pl.Float64}).to_frame()
    ]
    for (month,), own in ties.sort("source", "target").group_by("month"):
        users, edges = numbered(own["source"], own["target"])
        scores = igraph.Graph(len(users), edges, True).pagerank(weights=own["weight"].to_list())
        tables.append(pl.DataFrame({"month": month, "user_id": users, "pagerank": scores}))
    # Beyond that, rounding errors would decide between users who are equal.
    return pl.concat(tables).with_columns(pl.col("pagerank").round_sig_figs(8))


def ranked(users: pl.DataFrame, by: str = "degree") -> pl.DataFrame:
    """Rank each month by a measure, then by degree, then by interactions, then by id as text."""
    measures = list(dict.fromkeys([by, "degree", "interactions"]))
    return users.sort(
        "month", *measures, "user_id", descending=[False, *[True] * len(measures), False]
    ).with_columns(rank=pl.int_range(1, pl.len() + 1).over("month"))


def leading(users: pl.DataFrame, top: int, by: str = "degree") -> pl.DataFrame:
    """The first of `ranked` in each month, without sorting the rest."""
    least = users.group_by("month").agg(least=pl.col(by).top_k(min(top, users.height)).min())
    near = users.join(least, "month").filter(pl.col(by) >= pl.col("least")).drop("least")
    return ranked(near, by).filter(pl.col("rank") <= top)


def months_of(days: pl.DataFrame) -> pl.DataFrame:
    return days.group_by("period").agg(pl.col("has_data").any())


def is_stored(part: Slice, top: int, by: str) -> bool:
    return (
        by == "degree" and replace(part, months=None) == Slice() and top in range(1, STORED_RANKS)
    )


def influencers(
    context: Context, part: Slice, top: int = 40, by: str = "degree", view: str = "users"
) -> Result:
    context.require_authors()
    require_positive("top", top)
    require_choice("ranking", by, RANKINGS)
    require_choice("view", view, INFLUENCER_VIEWS)
    months = months_of(context.periods(part, "month"))
    # One user beyond the cut shows whether the cut falls inside a tie.
    if is_stored(part, top, by):
        wanted = pl.col("month").is_in(months["period"].implode()), pl.col("rank") <= top + 1
        leaders = context.leaders.filter(wanted).drop("handle").collect()
    else:
        classes = user_classes(context, part.on_any_subject()).select("month", "user_id", "class")
        weighted = ties(context, part, monthly=True)
        users = degrees(weighted)
        if by == "pagerank":
            users = users.join(pageranks(weighted), ["month", "user_id"])
        leaders = leading(users.filter(pl.col(by) > 0), top + 1, by)
        leaders = leaders.join(classes, ["month", "user_id"], "left").with_columns(CLASS)
    listed = leaders.filter(pl.col("rank") <= top).sort("month", "rank")
    notes = no_data_notes(context, part) or ranking_notes(months, leaders, top, by)
    if view == "classes":
        shares = class_shares(context.periods(part, "month"), listed)
        return Result(shares, (*notes, *label_notes(context, part.on_any_subject())))
    measures = dict.fromkeys([*DEGREES, by])
    table = context.with_handles(listed).select(
        "month", "rank", "user_id", "handle", *measures, "class"
    )
    return Result(table, notes)


def ranking_notes(
    months: pl.DataFrame, leaders: pl.DataFrame, top: int, by: str
) -> tuple[str, ...]:
    at_cut = leaders.filter(pl.col("rank") >= top)
    tied = at_cut.filter(pl.struct("month", by).is_duplicated())["month"]
    with_data = months.filter("has_data")["period"]
    cases = {
        "No data for {}.": months.filter(~pl.col("has_data"))["period"],
        "No ties among the relevant tweets of {}.": with_data.filter(
            ~with_data.is_in(leaders["month"].implode())
        ),
        cut_note(top, by): tied,
    }
    return tuple(text.format(name_some(found)) for text, found in cases.items() if len(found))


def cut_note(top: int, by: str) -> str:
    """With a place for the months."""
    deciders = ", ".join(name for name in ("degree", "interactions") if name != by)
    return (
        f"The cut after rank {top} falls among users of equal {by} in {{}}; "
        f"{deciders} and then ids decided."
    )


def name_some(values: pl.Series, most: int = 6) -> str:
    """List the first few distinct values.

    >>> name_some(pl.Series(["c", "a", "b", "a"]), most=2)
    'a, b and 1 more'
    """
    names = values.unique().sort().to_list()
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
