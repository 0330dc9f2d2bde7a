"""Decide the UTC time of each post from what the file states and what its id carries."""

from collections import Counter
from datetime import datetime, timedelta

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.shapes import TIME
from vaxgraph.ingest.dates import NAIVE, Spelled, read_day, zone_minutes
from vaxgraph.ingest.model import Draft, ReadOptions
from vaxgraph.ingest.values import blank_to_null

_ASSUMED = (
    "{:,} times name no zone and no id confirms one, so they were taken as UTC; "
    "if they are local, give --timezone"
)
_BORROWED = "{:,} local times without a usable id took the zone of the nearest post that has one"
_FIRST, _LAST = datetime(1990, 1, 1), datetime(2100, 1, 1)

_wall, _carried = pl.col("wall"), pl.col("carried")
_ahead = (_wall - _carried).dt.total_seconds()
# A real id differs from a local time by a zone's offset, give or take the precision of the time.
_slack = pl.when(_wall.dt.second() == 0).then(62).otherwise(2)
_AGREES = (
    pl.when("day_only")
    .then(_ahead.is_between(-36 * 3600, 14 * 3600))
    .otherwise(
        _ahead.is_between(-12 * 3600 - 62, 14 * 3600 + 2) & ((_ahead + _slack) % 900 <= _slack + 2)
    )
)


def _minutes(zones: pl.Series) -> pl.Series:
    labels = zones.drop_nulls().unique()
    offsets = pl.Series([zone_minutes(label) for label in labels], dtype=pl.Int64)
    return zones.replace_strict(labels, offsets, default=None, return_dtype=pl.Int64)


def join_times(values: pl.Series, order: str | None) -> pl.Series:
    """Read the times at which accounts were made, where a few hours do not matter."""
    spelled = Spelled(values)
    times = spelled.read(order or "dmy")
    wall = times["wall"]
    if order is None and spelled.ambiguous():
        other = spelled.read("mdy")["wall"]
        if other.null_count() < wall.null_count():
            wall = other
        elif other.null_count() == wall.null_count():
            wall = wall.set(wall != other, None)
    shift = (_minutes(times["zone"]).fill_null(0) * 60_000_000).cast(pl.Duration("us"))
    return (wall - shift).cast(TIME)


class Clock:
    """Reads the times of one file, and remembers its order of day and month."""

    def __init__(self, options: ReadOptions, notes: Counter[str]) -> None:
        self.order = options.date_order
        self._zone = options.timezone
        self._notes = notes

    def resolve(self, draft: Draft, posts: pl.DataFrame, carried: pl.Series) -> pl.DataFrame:
        """Return `created_at`, and `problem` where there is none. `carried` comes from the ids."""
        stated = posts["created_at"]
        spelled = Spelled(stated)
        times = spelled.read(self._order(spelled, carried, draft))
        times = times.with_columns(
            pl.when(_wall.is_between(_FIRST, _LAST)).then(_wall),
            carried=carried,
            minutes=_minutes(times["zone"]),
        )
        shifted = _wall - pl.duration(minutes="minutes", time_unit="us")
        utc = times.select(shifted).to_series()
        # A name can mislead: PST is also Philippine time. So the id outranks it, but not an offset.
        named = ~times["zone"].str.contains(r"^(?:Z|UTC|GMT)$|[0-9]")
        if not utc.has_nulls() and not named.any():
            return pl.DataFrame({"created_at": utc.cast(TIME)}).with_columns(
                problem=pl.lit(None, pl.String)
            )

        times = times.with_columns(utc=utc, agrees=_AGREES, stated=blank_to_null(stated))
        # Made-up ids agree with a time now and then, real ones nearly always.
        if times["agrees"].sum() * 2 >= times["agrees"].count():
            by_id = pl.when(pl.col("agrees") | pl.col("stated").is_null()).then(_carried)
            times = times.with_columns(utc=pl.coalesce(pl.when(named).then(by_id), "utc", by_id))
        else:
            times = times.with_columns(agrees=False)
        if (times["utc"].is_null() & times["wall"].is_not_null()).any():
            times = self._place(times, posts.get_column("zone", default=None), draft.utc)
        label = draft.label("created_at")
        return times.select(
            created_at=pl.col("utc").cast(TIME),
            problem=pl.when(pl.col("utc").is_not_null())
            .then(None)
            .when(pl.col("stated").is_null())
            .then(pl.lit(f"{label} is missing, and the id carries no time"))
            .when(_wall.is_null())
            .then(label + " is not a possible date: " + pl.col("stated").str.slice(0, 60))
            .otherwise(pl.lit(f"{label} is in a zone that we cannot tell; give --timezone")),
        )

    def _place(self, times: pl.DataFrame, zones: pl.Series | None, utc: bool) -> pl.DataFrame:
        """Give a zone to the times that neither state one nor have an id to confirm them."""
        if self._zone and not utc:
            # An hour that summer time skips is read by the clock as it stood before.
            hour = timedelta(hours=1)
            local = pl.coalesce(
                wall.dt.replace_time_zone(self._zone, ambiguous="earliest", non_existent="null")
                for wall in (_wall, _wall + hour)
            )
            return times.with_columns(
                pl.col("utc").fill_null(local.dt.convert_time_zone("UTC").cast(NAIVE))
            )
        if zones is not None:
            shift = pl.duration(minutes=pl.lit(_minutes(zones)), time_unit="us")
            times = times.with_columns(
                pl.col("utc").fill_null(_wall - shift), pl.col("zone").fill_null(zones)
            )
        shown = times.filter("agrees", ~pl.col("day_only")).select(
            "wall", offset=(_ahead / 900).round().cast(pl.Int64) * 900
        )
        unplaced = times["utc"].null_count()
        if (shown["offset"] != 0).any():
            nearest = (
                times.with_row_index()
                .drop_nulls("wall")
                .sort("wall")
                .join_asof(shown.sort("wall", "offset"), on="wall", strategy="nearest")
            )
            offsets = pl.zeros(times.height, pl.Int64, eager=True)
            offsets.scatter(nearest["index"], nearest["offset"])
            guess, note = _wall - pl.duration(seconds=pl.lit(offsets), time_unit="us"), _BORROWED
        else:
            guess, note = pl.when(pl.col("zone").is_null()).then(_wall), _ASSUMED
        times = times.with_columns(pl.col("utc").fill_null(guess))
        if note == _BORROWED or not (utc or shown.height):
            self._notes[note] += unplaced - times["utc"].null_count()
        return times

    def _order(self, spelled: Spelled, carried: pl.Series, draft: Draft) -> str:
        days = [] if self.order else spelled.ambiguous()
        if not days:
            return self.order or "dmy"
        orders = ("dmy", "mdy")
        possible = [sum(read_day(day, order) is not None for day in days) for order in orders]
        confirmed = [
            spelled.read(order).with_columns(carried=carried).select(_AGREES.sum()).item()
            for order in orders
        ]
        both = sum(all(read_day(day, order) for order in orders) for day in days)
        if max(confirmed) * 2 > len(carried) and confirmed[0] != confirmed[1]:
            self.order = orders[confirmed[1] > confirmed[0]]
        elif min(possible) == both < max(possible):
            self.order = orders[possible[1] > possible[0]]
        else:
            raise InputError(
                f"{draft.label('created_at')} has dates such as {days[0]}, and the file does not "
                "settle whether the day or the month comes first. "
                "Give --date-order dmy or --date-order mdy."
            )
        return self.order
