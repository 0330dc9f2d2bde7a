"""Two periods of the network, described side by side."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import igraph
import polars as pl

from vaxgraph.core.errors import require_positive
from vaxgraph.core.result import PeriodNetwork, Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries import measures
from vaxgraph.queries.classes import CLASS, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import no_data_notes
from vaxgraph.queries.stance import label_notes
from vaxgraph.queries.ties import ties

_SIDES = ("before", "after")


@dataclass(frozen=True)
class Comparison:
    result: Result
    networks: tuple[PeriodNetwork, PeriodNetwork]
    threshold: int


def compare(
    context: Context, part: Slice, split: date, threshold: int | None = None, seed: int = 0
) -> Comparison:
    context.require_authors()
    require_positive("threshold", threshold)
    first, last = context.span_around(part, split)
    halves = [replace(part, until=split), replace(part, since=split)]
    all_ties = [ties(context, half, monthly=False) for half in halves]
    activity = [_interactions(table) for table in all_ties]
    if threshold is None:
        threshold = max(_threshold(table, context.settings.network_users) for table in activity)
    spans = [(first, split - timedelta(1)), (split, last)]
    before, after = (
        _network(context, half, span, table, users.filter(pl.col("interactions") >= threshold))
        for half, span, table, users in zip(halves, spans, all_ties, activity, strict=True)
    )
    constants: dict[str, str | int] = {"kind": "description", "threshold": threshold}
    for side, network, table in zip(_SIDES, (before, after), all_ties, strict=True):
        constants |= {
            f"{side}_first": network.first_day,
            f"{side}_last": network.last_day,
            f"{side}_days": network.days,
            f"{side}_users": network.users.height,
            f"{side}_ties": network.ties.height,
            f"{side}_interactions": int(table["weight"].sum()),
        }
    table = _side_by_side(_measure(before, seed), _measure(after, seed)).with_columns(
        verdict=pl.lit(None, pl.String), **{name: pl.lit(v) for name, v in constants.items()}
    )
    notes = (
        f"This table is a description, not a test. The periods are {before.days:,} and "
        f"{after.days:,} days long, and length or volume alone moves these measures.",
        f"Each network keeps the users with at least {threshold:,} interactions in its period "
        f"({', '.join(part.ties)}). Weights count for that threshold and in no measure.",
        *no_data_notes(context, part),
        *label_notes(context, part.on_any_subject()),
    )
    return Comparison(Result(table, notes, ("verdict", *constants)), (before, after), threshold)


def _interactions(table: pl.DataFrame) -> pl.DataFrame:
    ends = pl.concat(table.select("weight", user_id=end) for end in ("source", "target"))
    return ends.group_by("user_id").agg(interactions=pl.col("weight").sum())


def _threshold(activity: pl.DataFrame, most_users: int) -> int:
    """The smallest threshold that leaves at most so many users."""
    counts = activity["interactions"].sort(descending=True)
    return int(counts[most_users]) + 1 if len(counts) > most_users else 1


def _network(
    context: Context, half: Slice, span: tuple[date, date], table: pl.DataFrame, users: pl.DataFrame
) -> PeriodNetwork:
    classes = user_classes(context, half.on_any_subject(), monthly=False)
    users = context.with_handles(users.join(classes, "user_id", "left").sort("user_id"))
    kept = users["user_id"].implode()
    among = table.filter(pl.col("source").is_in(kept), pl.col("target").is_in(kept))
    first, last = span
    return PeriodNetwork(
        first_day=first.isoformat(),
        last_day=last.isoformat(),
        days=(last - first).days + 1,
        users=users.select("user_id", "handle", CLASS, "interactions"),
        ties=among.select("source", "target", "weight").sort("source", "target"),
    )


def _measure(network: PeriodNetwork, seed: int) -> dict[str, measures.Measure]:
    ids = network.users["user_id"]
    ends = [ids.search_sorted(network.ties[end]) for end in ("source", "target")]
    graph = igraph.Graph(len(ids), list(zip(*ends, strict=True)), directed=True)
    classes = network.users["class"].replace("unclassified", None).to_list()
    return {
        "in_degree": measures.in_degree(graph),
        "density": measures.density(graph),
        "clustering": measures.clustering(graph),
        "path_length": measures.path_length(graph, seed),
        "homophily": measures.homophily(graph, classes),
    }


def _side_by_side(
    before: dict[str, measures.Measure], after: dict[str, measures.Measure]
) -> pl.DataFrame:
    rows = []
    for name in before:
        pair = before[name], after[name]
        notes = [f"{side}: {m.note}" for side, m in zip(_SIDES, pair, strict=True) if m.note]
        rows.append((name, pair[0].value, pair[1].value, "; ".join(notes) or None))
    schema = {"measure": pl.String, "before": pl.Float64, "after": pl.Float64, "note": pl.String}
    return pl.DataFrame(rows, schema, orient="row")
