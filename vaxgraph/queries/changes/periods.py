"""Periods described as the Persian study did, and again on equal terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import igraph
import numpy as np
import polars as pl

from vaxgraph.core.result import PeriodNetwork
from vaxgraph.queries import measures
from vaxgraph.queries.changes.question import Question, Span
from vaxgraph.queries.classes import CLASS, user_classes
from vaxgraph.queries.verdicts.evidence import LEAST_TIES

ENDS = ("source", "target")


@dataclass(frozen=True)
class Period:
    network: PeriodNetwork
    threshold: int
    interactions: int  # of all users, also those under the threshold
    groups: pl.Series  # each user's class or attribute, or null
    measures: dict[str, measures.Measure]

    def size(self) -> dict[str, str | int]:
        return {
            "first": self.network.first_day,
            "last": self.network.last_day,
            "days": self.network.days,
            "users": self.network.users.height,
            "ties": self.network.ties.height,
            "interactions": self.interactions,
        }


def whole_periods(question: Question) -> list[Period]:
    spans = question.periods
    return _describe(question, spans, [span.of(question.interactions) for span in spans])


def equal_periods(question: Question, sides: tuple[Span, Span], same_users: bool) -> list[Period]:
    """Equally long windows on both sides of a date, thinned to as many tweets as the smaller."""
    split, length = sides[1].first, timedelta(min(side.days for side in sides))
    spans = [Span(split - length, split), Span(split, split + length)]
    tables = [span.of(question.interactions) for span in spans]
    if same_users:
        earlier, later = (pl.concat(table[end] for end in ENDS).unique() for table in tables)
        tables = [_among(table, earlier.filter(earlier.is_in(later.implode()))) for table in tables]
    tweets = [table["tweet"].unique(maintain_order=True) for table in tables]
    rng, least = np.random.default_rng(question.seed), min(map(len, tweets))
    thinned = [
        table.filter(pl.col("tweet").is_in(ids.filter(rng.permutation(len(ids)) < least).implode()))
        for table, ids in zip(tables, tweets, strict=True)
    ]
    return _describe(question, spans, thinned, least_ties=LEAST_TIES)


def _describe(
    question: Question, spans: Sequence[Span], tables: Sequence[pl.DataFrame], least_ties: int = 1
) -> list[Period]:
    counts = [
        pl.concat(table[end] for end in ENDS).rename("user_id").value_counts(name="interactions")
        for table in tables
    ]
    most = question.context.settings.network_users
    threshold = question.threshold or max(_threshold(users, most) for users in counts)
    periods = []
    for span, table, users in zip(spans, tables, counts, strict=True):
        network = _network(question, span, table, users.filter(pl.col("interactions") >= threshold))
        groups = network.users["class"].replace("unclassified", None)
        if question.groups:
            known = network.users.join(question.groups[1], "user_id", "left", maintain_order="left")
            groups = known["group"]
        measured = _measure(network, groups, question.seed, least_ties)
        periods.append(Period(network, threshold, table.height, groups, measured))
    return periods


def _threshold(activity: pl.DataFrame, most_users: int) -> int:
    """The smallest threshold that leaves at most so many users."""
    counts = activity["interactions"].sort(descending=True)
    return int(counts[most_users]) + 1 if len(counts) > most_users else 1


def _among(table: pl.DataFrame, users: pl.Series) -> pl.DataFrame:
    return table.filter(pl.col(end).is_in(users.implode()) for end in ENDS)


def _network(
    question: Question, span: Span, table: pl.DataFrame, users: pl.DataFrame
) -> PeriodNetwork:
    part = replace(question.part.on_any_subject(), since=span.first, until=span.end)
    classes = user_classes(question.context, part, monthly=False)
    users = question.context.with_handles(users.join(classes, "user_id", "left").sort("user_id"))
    ties = _among(table, users["user_id"]).group_by(ENDS).agg(weight=pl.len().cast(pl.Int64))
    return PeriodNetwork(
        first_day=span.first.isoformat(),
        last_day=span.last.isoformat(),
        days=span.days,
        users=users.select("user_id", "handle", CLASS, pl.col("interactions").cast(pl.Int64)),
        ties=ties.sort(ENDS),
    )


def places(network: PeriodNetwork) -> list[pl.Series]:
    """The row of each tie's source among the users, and of its target."""
    return [network.users["user_id"].search_sorted(network.ties[end]) for end in ENDS]


def _measure(
    network: PeriodNetwork, groups: pl.Series, seed: int, least_ties: int
) -> dict[str, measures.Measure]:
    ties = list(zip(*places(network), strict=True))
    graph = igraph.Graph(network.users.height, ties, directed=True)
    return {
        "in_degree": measures.in_degree(graph),
        "density": measures.density(graph),
        "clustering": measures.clustering(graph),
        "path_length": measures.path_length(graph, seed),
        "homophily": measures.homophily(graph, groups.to_list(), least_ties),
    }
