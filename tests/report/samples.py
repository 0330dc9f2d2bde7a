"""Findings with known values, awkward names and a gap."""

import random
from datetime import UTC, date, datetime

import polars as pl

from vaxgraph.core.result import PeriodNetwork, Result
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.report.findings import Findings

MARKUP = '</script><img src=x onerror="window.hacked=1"><b>%{x}&amp;'
PERSIAN = "سلامت_ایران"
HANDLES = {0: "first_voice", 1: MARKUP, 2: PERSIAN, 3: None}
INFLUENCERS = 40


def user_id(number):
    return f"77{number:06}55"


def handle(number):
    return HANDLES.get(number, f"person{number}x")


def monthly(starts, tweets, names, total):
    """Shares in the ratio 1:2:3..., and a row of nulls where `tweets` has None."""
    whole = sum(range(1, len(names) + 1))
    rows = []
    for start, count in zip(starts, tweets, strict=True):
        row = {"period": f"{start:%Y-%m}", "start": start, "tweets": count, total: count}
        for part, name in enumerate(names, 1):
            row[name] = None if count is None else count * part // whole
            row[f"{name}_share"] = row[name] / count if count else None
        rows.append({**row, "note": "no data" if count is None else None})
    return pl.DataFrame(rows, infer_schema_length=None)


def network(users, ties, first="2021-01-01", last="2021-02-14", days=45):
    rng = random.Random(users)
    pairs = set()
    while len(pairs) < ties:
        pairs.add(tuple(rng.sample(range(users), 2)))
    people = [(user_id(n), handle(n), CLASSES[n % 5], 5000 // (n + 1)) for n in range(users)]
    links = [(user_id(a), user_id(b), 1 + (a + b) % 4) for a, b in sorted(pairs)]
    return PeriodNetwork(
        first,
        last,
        days,
        pl.DataFrame(
            people, {"user_id": str, "handle": str, "class": str, "interactions": int}, orient="row"
        ),
        pl.DataFrame(links, {"source": str, "target": str, "weight": int}, orient="row"),
    )


def make_findings(tweets=(600, 1200, None, 6, 300), users=60, ties=200):
    """A study whose last month is May 2021. The first 40 users are its influencers."""
    ordinals = range(2021 * 12 + 5 - len(tweets), 2021 * 12 + 5)
    starts = [date(ordinal // 12, ordinal % 12 + 1, 1) for ordinal in ordinals]
    ranked = [
        {
            "month": f"{start:%Y-%m}",
            "rank": n + 1,
            "user_id": user_id(n),
            "handle": handle(n),
            **dict.fromkeys(["degree", "in_degree", "out_degree", "interactions"], count - n),
            "class": CLASSES[n % 5],
        }
        for start, count in zip(starts, tweets, strict=True)
        for n in range(min(count or 0, INFLUENCERS))
    ]
    status = {"tweets": 12345, "relevant": 2106, "authors": 321, "users": 654}
    status |= {"first": datetime(2021, 1, 1, tzinfo=UTC), "last": datetime(2021, 5, 31, tzinfo=UTC)}
    measures = {
        "measure": ["in_degree", "density", "clustering", "path_length", "homophily"],
        "before": [25.884, 0.1071, 0.0, 2.07, None],
        "after": [21.52, 0.00021, 0.23, 2.41, -0.097],
        "note": [None, None, None, None, "before: only one class"],
    }
    classes = monthly(starts, tweets, CLASSES, "users").rename({"period": "month"})
    return Findings(
        status=Result(pl.DataFrame([status]), ("A note on the status.",)),
        stance=Result(monthly(starts, tweets, STANCES, "labelled"), ("Macro-F1 is 0.56.", MARKUP)),
        classes=Result(classes, ("این یادداشت فارسی است (Pfizer).",)),
        influencers=Result(pl.DataFrame(ranked), ("A note on the influencers.",)),
        comparison=Result(pl.DataFrame(measures), ("A note on the comparison.",)),
        networks=(network(users, ties), network(users - 5, ties, "2021-02-15", "2021-05-31", 106)),
        split="2021-02-15",
        split_day=date(2021, 2, 15),
        settings={"model": "ngrams-1", MARKUP: MARKUP},
    )
