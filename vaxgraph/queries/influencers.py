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

# The graph stores ranks down to here. Below, a few new tweets would renumber nearly everyone.
STORED_RANKS = 500

DEGREES = ["degree", "in_degree", "out_degree", "interactions"]
_COLUMNS = {"month": pl.String, "user_id": pl.String, **dict.fromkeys(DEGREES, pl.Int64)}


def degrees(context: Context, part: Slice) -> pl.DataFrame:
    return context.read("degrees", replace(part, retweets=True), _COLUMNS)


def pageranks(context: Context, part: Slice) -> pl.DataFrame:
    """Each month's PageRank, with damping 0.85. A tie's weight is its strength."""
    import igraph

    tables = [
        pl.Schema({"month": pl.String, "user_id": pl.String, "pagerank": pl.Float64}).to_frame()
    ]
    for (month,), own in (
        ties(context, part, monthly=True).sort("source", "target").group_by("month")
    ):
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


def influencers(
    context: Context, part: Slice, top: int = 40, by: str = "degree", view: str = "users"
) -> Result:
    context.require_authors()
    require_positive("top", top)
    require_choice("ranking", by, RANKINGS)
    require_choice("view", view, INFLUENCER_VIEWS)
    months = context.periods(part, "month").group_by("period").agg(pl.col("has_data").any())
    # One user beyond the cut shows whether the cut falls inside a tie.
    stored = by == "degree" and replace(part, months=None) == Slice() and top < STORED_RANKS
    if stored and months.height:
        columns = {**_COLUMNS, "rank": pl.Int64, "class": pl.String}
        names = months["period"].to_list()
        leaders = context.read("ranked", part, columns, top=top + 1, ranked_months=names)
    else:
        classes = user_classes(context, part.on_any_subject()).select("month", "user_id", "class")
        users = degrees(context, part)
        if by == "pagerank":
            users = users.join(pageranks(context, part), ["month", "user_id"])
        leaders = ranked(users.filter(pl.col(by) > 0), by).filter(pl.col("rank") <= top + 1)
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
