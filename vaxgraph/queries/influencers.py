"""Each month's users, ranked by how many others they are tied to."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.errors import require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries.classes import CLASS, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import no_data_notes

# The graph stores ranks down to here. Below, a few new tweets would renumber nearly everyone.
STORED_RANKS = 500

DEGREES = ["degree", "in_degree", "out_degree", "interactions"]
_COLUMNS = {"month": pl.String, "user_id": pl.String, **dict.fromkeys(DEGREES, pl.Int64)}


def degrees(context: Context, part: Slice) -> pl.DataFrame:
    return context.read("degrees", replace(part, retweets=True), _COLUMNS)


def ranked(users: pl.DataFrame) -> pl.DataFrame:
    """Rank each month by degree, then by interactions, then by id as text."""
    return users.sort(
        "month", "degree", "interactions", "user_id", descending=[False, True, True, False]
    ).with_columns(rank=pl.int_range(1, pl.len() + 1).over("month"))


def influencers(context: Context, part: Slice, top: int = 40) -> Result:
    context.require_authors()
    require_positive("top", top)
    months = context.periods(part, "month").group_by("period").agg(pl.col("has_data").any())
    # One user beyond the cut shows whether the cut falls inside a tie.
    if replace(part, months=None) == Slice() and top < STORED_RANKS and months.height:
        columns = {**_COLUMNS, "rank": pl.Int64, "class": pl.String}
        names = months["period"].to_list()
        leaders = context.read("ranked", part, columns, top=top + 1, ranked_months=names)
    else:
        classes = user_classes(context, part.on_any_subject()).select("month", "user_id", "class")
        leaders = ranked(degrees(context, part)).filter(pl.col("rank") <= top + 1)
        leaders = leaders.join(classes, ["month", "user_id"], "left").with_columns(CLASS)
    listed = leaders.filter(pl.col("rank") <= top).sort("month", "rank")
    table = context.with_handles(listed).select(
        "month", "rank", "user_id", "handle", *DEGREES, "class"
    )
    notes = no_data_notes(context, part) or _notes(months, leaders, top)
    return Result(table, notes)


def _notes(months: pl.DataFrame, leaders: pl.DataFrame, top: int) -> tuple[str, ...]:
    at_cut = leaders.filter(pl.col("rank") >= top)
    tied = at_cut.filter(pl.struct("month", "degree").is_duplicated())["month"]
    with_data = months.filter("has_data")["period"]
    cases = {
        "No data for {}.": months.filter(~pl.col("has_data"))["period"],
        "No ties among the relevant tweets of {}.": with_data.filter(
            ~with_data.is_in(leaders["month"].implode())
        ),
        f"The cut after rank {top} falls among users of equal degree in {{}}; "
        "interactions and then ids decided.": tied,
    }
    return tuple(text.format(name_some(found)) for text, found in cases.items() if len(found))


def name_some(values: pl.Series, most: int = 6) -> str:
    """List the first few distinct values.

    >>> name_some(pl.Series(["c", "a", "b", "a"]), most=2)
    'a, b and 1 more'
    """
    names = values.unique().sort().to_list()
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
