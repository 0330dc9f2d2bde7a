"""The tables that describe periods and test nothing."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from vaxgraph.core.result import Layout, Result
from vaxgraph.core.vocabulary import MEASURES
from vaxgraph.queries.changes.periods import ENDS, Period, equal_periods, places, whole_periods
from vaxgraph.queries.changes.question import Question

KEY = ("split", "measure")
_KIND = "description"
_SIDES = ("before", "after")
_TYPES = {"before": pl.Float64, "after": pl.Float64, "note": pl.String}


def side_by_side(question: Question, pairs: Sequence[Sequence[Period]]) -> Result:
    """A row for each date and measure."""
    rows = []
    for split, pair in zip(question.splits, pairs, strict=True):
        shared: dict[str, Any] = {"kind": _KIND, "threshold": pair[0].threshold}
        for side, period in zip(_SIDES, pair, strict=True):
            shared |= {f"{side}_{name}": value for name, value in period.size().items()}
        shared |= {"split": split.isoformat(), "homophily_by": _homophily_by(question)}
        for name in MEASURES:
            found = dict(zip(_SIDES, (period.measures[name] for period in pair), strict=True))
            note = "; ".join(f"{side}: {each.note}" for side, each in found.items() if each.note)
            values = {side: each.value for side, each in found.items()}
            rows.append({"measure": name, **values, "note": note or None, **shared})
    table = pl.DataFrame(rows, schema_overrides=_TYPES)
    alike = (name for name in shared if table[name].n_unique() == 1)
    return Result(table, constants=tuple(alike), layout=laid_out(question, pairs))


def laid_out(
    question: Question,
    pairs: Sequence[Sequence[Period]],
    columns: Sequence[str] = (),
    prose: Sequence[str] = (),
) -> Layout:
    """Each period's size once, then the measures with any further columns and prose."""
    rows = [
        {"kind": _KIND, **period.size()}
        | {"threshold": period.threshold, "homophily_by": _homophily_by(question)}
        for pair in pairs
        for period in pair
    ]
    sizes = pl.DataFrame(rows).unique(maintain_order=True).to_dict(as_series=False)
    return Layout(sizes, (*KEY, *_SIDES, *columns), (*prose, "note"), named_by=KEY)


def on_equal_terms(question: Question, same_users: bool = False) -> Result:
    pairs = [equal_periods(question, sides, same_users) for sides in question.sides]
    result = side_by_side(question, pairs).noting(
        "This is a description, not a test. The windows are equally long, and the busier one is "
        f"thinned at random to as many tweets as the other (seed {question.seed})."
    )
    if same_users:
        return result.noting("Only ties between users who had one in both windows count.")
    return result


def period_table(question: Question) -> Result:
    periods = whole_periods(question)
    rows = [
        {"period": number, **period.size(), **{n: m.value for n, m in period.measures.items()}}
        | {
            "note": "; ".join(f"{n}: {m.note}" for n, m in period.measures.items() if m.note),
            "threshold": period.threshold,
            "homophily_by": _homophily_by(question),
        }
        for number, period in enumerate(periods, 1)
    ]
    table = pl.DataFrame(rows, schema_overrides=dict.fromkeys(MEASURES, pl.Float64))
    return Result(table, description_notes(question, periods), ("threshold", "homophily_by"))


def mixing_table(question: Question) -> Result:
    """Each period's ties by the groups at their ends, beside what no preference would give."""
    periods, ties = whole_periods(question), pl.col("ties")
    matrices = []
    for number, period in enumerate(periods, 1):
        ends = zip(ENDS, places(period.network), strict=True)
        pairs = pl.DataFrame({end: period.groups.gather(rows) for end, rows in ends}).drop_nulls()
        counts = pairs.group_by(ENDS).agg(ties=pl.len().cast(pl.Int64))
        expected = ties.sum().over("source") * ties.sum().over("target") / ties.sum()
        matrices.append(
            counts.sort(ENDS).select(
                pl.lit(number, pl.Int64).alias("period"),
                pl.lit(period.network.first_day).alias("first"),
                pl.lit(period.network.last_day).alias("last"),
                *ENDS,
                ties,
                share=ties / ties.sum(),
                expected=expected,
            )
        )
    note = (
        f"Ties between users who have a {_homophily_by(question)}; a pair of groups without any "
        "has no row. `expected` is the count if senders chose without regard to the group."
    )
    return Result(pl.concat(matrices), (note, *description_notes(question, periods)))


def description_notes(question: Question, periods: Sequence[Period]) -> tuple[str, ...]:
    *earlier, last = (f"{period.network.days:,}" for period in periods)
    least = periods[0].threshold
    return (
        "Each period's measures are a description, not a test. The periods are "
        f"{', '.join(earlier)} and {last} days long, and length or volume alone moves them.",
        f"Each period's network keeps the users with at least {least:,} "
        f"interaction{'s' * (least > 1)} in it ({', '.join(question.part.ties)}). Weights count "
        "for that threshold and in none of its measures.",
    )


def _homophily_by(question: Question) -> str:
    return question.groups[0] if question.groups else "class"
