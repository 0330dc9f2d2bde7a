"""How emotion goes with the other emotion, or with dated series such as cases and deaths."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from vaxgraph.core.errors import InputError, require_choice, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS, SERIES_KINDS
from vaxgraph.ingest.dated import DatedOptions, read_dated
from vaxgraph.queries.bartlett import METHODS, correlate
from vaxgraph.queries.context import Context
from vaxgraph.queries.outside import Outside, on_grid
from vaxgraph.queries.scoring import Scoring, mean_score, scored_languages

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_LAG = 3650
_ROWS = pl.Schema(
    dict.fromkeys(["emotion", "series", "kind", "step", "method"], pl.String())
    | dict.fromkeys(["correlation", "low", "high", "p_value", "p_holm"], pl.Float64())
    | {"periods": pl.Int64(), "effective_periods": pl.Float64(), "note": pl.String()}
)
_SHARED_WORDS = (
    "Most words are rated for both emotions, in opposite directions, so the two correlate by "
    "construction."
)


@dataclass(frozen=True)
class Comparison:
    """The series to set emotion against. With no `source`, it is the other emotion."""

    source: "Path | pd.DataFrame | pl.DataFrame | None"
    options: DatedOptions
    kind: str | None = None
    week_starts: bool = False
    # Emotion is taken this many days after the series.
    lag: int = 0

    def __post_init__(self) -> None:
        if self.kind is not None:
            require_choice("kind of series", self.kind, SERIES_KINDS)
        if abs(self.lag) > _LONGEST_LAG:
            raise InputError(f"The lag is in days, up to {_LONGEST_LAG}, not {self.lag}.")
        described = self.options != DatedOptions() or self.kind or self.week_starts or self.lag
        if self.source is None and described:
            raise InputError("Those options describe a file of dated numbers. Name the file too.")


def emotion_correlation(
    scoring: Scoring, part: Slice, asked: Comparison, min_tweets: int = 1
) -> Result:
    """Pearson's and Spearman's correlation, over the periods that have both values."""
    require_positive("min_tweets", min_tweets)
    outside = dict(_read(asked))
    daily = scoring.daily(part)
    sums = daily.drop("lang").with_columns(pl.col("day").str.to_date("%Y-%m-%d"))
    if asked.source is None:
        rows, notes = _between_emotions(scoring.context, sums, min_tweets), [_SHARED_WORDS]
    else:
        earlier = sums.with_columns(pl.col("day") - pl.duration(days=asked.lag))
        rows = [row for item in outside.items() for row in _against(*item, earlier, min_tweets)]
        notes = _notes(outside, asked)
    table = _with_holm(pl.DataFrame(rows, schema=_ROWS))
    table = table.with_columns(lag=pl.lit(asked.lag, pl.Int64))
    return scoring.result(table, part, scored_languages(daily), "lag").noting(*notes)


def _read(asked: Comparison) -> Iterator[tuple[str, Outside]]:
    if asked.source is None:
        return
    days, numbers = read_dated(asked.source, asked.options)
    varying = [column for column in numbers if column.drop_nulls().n_unique() > 1]
    if len(varying) < (numbers.width if asked.options.columns else 1):
        flat = next(c.name for c in numbers if c.drop_nulls().n_unique() <= 1)
        raise InputError(f"{flat!r} has no two different values. Choose another with --column.")
    for column in varying:
        yield column.name, on_grid(days, column, asked.kind, starts=asked.week_starts)


def _between_emotions(
    context: Context, sums: pl.DataFrame, min_tweets: int
) -> list[dict[str, Any]]:
    days = context.days.select("day", period=pl.int_range(pl.len()))
    means = _means(sums, days, min_tweets)
    first, second = EMOTIONS
    return _rows(means[first], means[second], series=second, step="day")


def _against(
    name: str, outside: Outside, sums: pl.DataFrame, min_tweets: int
) -> list[dict[str, Any]]:
    means, values = _means(sums, outside.days, min_tweets), outside.values["value"]
    about = {"series": name, "kind": outside.kind, "step": outside.step}
    return [row for emotion in EMOTIONS for row in _rows(means[emotion], values, **about)]


def _means(sums: pl.DataFrame, days: pl.DataFrame, min_tweets: int) -> pl.DataFrame:
    """The mean scores of the tweets of each period of `days`, in order."""
    periods = days.join(sums, "day", "left").drop("day").group_by("period").sum().sort("period")
    return periods.select(
        pl.when(pl.col(f"{name}_tweets") >= min_tweets).then(mean_score(name)) for name in EMOTIONS
    )


def _rows(emotion: pl.Series, other: pl.Series, **about: str) -> list[dict[str, Any]]:
    x, y = emotion.to_numpy(), other.to_numpy()
    return [
        {"emotion": emotion.name, "method": method, **about, **asdict(correlate(x, y, method))}
        for method in METHODS
    ]


def _with_holm(table: pl.DataFrame) -> pl.DataFrame:
    """Correct each method's p-values for the number of pairs that it tested."""
    p = pl.col("p_value")
    # Tied p-values take the same rank, and so the same correction.
    scaled = (p * (p.count() - p.rank("min") + 1)).over("method")
    return table.with_columns(p_holm=scaled).with_columns(
        pl.col("p_holm").cum_max().over("method", order_by="p_value").clip(upper_bound=1)
    )


def _notes(outside: dict[str, Outside], asked: Comparison) -> list[str]:
    totals = [name for name, series in outside.items() if series.kind == "total"]
    corrected = [f"{s.corrections} in {name}" for name, s in outside.items() if s.corrections]
    notes = []
    if totals:
        notes.append(f"Running totals, taken as their change in each period: {', '.join(totals)}.")
    if corrected:
        notes.append(f"Negative values left out as corrections: {', '.join(corrected)}.")
    if notes:
        notes.append("To take the numbers as they stand, give --kind level.")
    if not asked.week_starts and any(s.step not in ("day", "month") for s in outside.values()):
        notes.append("Each date was taken to end its period. If it starts it, give --week-starts.")
    return notes
