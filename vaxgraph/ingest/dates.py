"""Read the many spellings of a time into a wall-clock time and what is said of its zone."""

import re
from datetime import date

import polars as pl

from vaxgraph.ingest.values import EASTERN_DIGITS, blank_to_null, positions

NAIVE = pl.Datetime("us")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})|(\d{4})(\d\d)(\d\d)")
_PARTS = (
    r"^(?<day>.*?)(?:(?:[T\s,_·-]|at)+(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})"
    r"(?::(?<second>[0-9]{2}(?:\.[0-9]+)?))?\s*(?<half>[AaPp]\.?[Mm]\b\.?)?\s*(?<zone>.*))?$"
)
# Abbreviations with one meaning, in minutes. CST, IST and BST have several.
_ZONES = {
    **dict.fromkeys(("Z", "UTC", "GMT", "COORDINATED UNIVERSAL TIME"), 0),
    **{"EST": -300, "EDT": -240, "CDT": -300, "MST": -420, "MDT": -360, "PST": -480, "PDT": -420},
    **{"CET": 60, "CEST": 120, "EET": 120, "EEST": 180, "IRST": 210, "IRDT": 270, "JST": 540},
    **{"EASTERN STANDARD TIME": -300, "EASTERN DAYLIGHT TIME": -240},
    **{"CENTRAL STANDARD TIME": -360, "CENTRAL DAYLIGHT TIME": -300},
    **{"PACIFIC STANDARD TIME": -480, "PACIFIC DAYLIGHT TIME": -420},
    **{"IRAN STANDARD TIME": 210, "IRAN DAYLIGHT TIME": 270},
}


def zone_minutes(zone: str) -> int | None:
    """Return the offset from UTC that a label stands for.

    >>> zone_minutes("+03:30"), zone_minutes("PDT"), zone_minutes("IST")
    (210, -420, None)
    """
    found = re.fullmatch(r"(?:UTC|GMT)? ?([+-])(\d\d?):?([0-5]\d)?(?: .*)?", zone.upper())
    if not found:
        return _ZONES.get(zone.upper())
    minutes = int(found[2]) * 60 + int(found[3] or 0)
    return None if minutes > 14 * 60 else minutes if found[1] == "+" else -minutes


def read_day(text: str, order: str) -> date | None:
    """Read a date. `order` decides one like 01/02/2021; years up to 1499 are Solar Hijri."""
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) for part in found.groups() if part)
    elif found := _DAY_AND_MONTH.fullmatch(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        if order == "mdy" and found[2] != ".":
            day, month = month, day
    else:
        words = re.findall(r"[a-z]{3,}", text.lower())
        months = [_MONTHS.index(word[:3]) + 1 for word in words if word[:3] in _MONTHS]
        numbers = re.findall(r"\d{1,9}", text)
        if len(months) != 1 or len(numbers) != 2:
            return None
        month, (day, year) = months[0], map(int, sorted(numbers, key=lambda n: len(n) > 2))
    try:
        if 1370 <= year < 1500:
            import jdatetime

            gregorian: date = jdatetime.date(year, month, day).togregorian()
            return gregorian
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None


class Spelled:
    """A column of times. `read` gives `wall`, `zone` (null if unmarked) and `day_only`."""

    def __init__(self, values: pl.Series) -> None:
        self._usual = _read_usual(values)
        self._rest = (self._usual["wall"].is_null() & values.is_not_null()).arg_true()
        self._days: list[str] = []
        if len(self._rest):
            self._parts = _split(values.gather(self._rest))
            self._days = self._parts["day"].drop_nulls().unique(maintain_order=True).to_list()

    def ambiguous(self) -> list[str]:
        """List the dates whose meaning depends on the order of day and month."""
        return [day for day in self._days if read_day(day, "dmy") != read_day(day, "mdy")]

    def read(self, order: str) -> pl.DataFrame:
        if not len(self._rest):
            return self._usual
        days = pl.Series([read_day(day, order) for day in self._days], dtype=pl.Date)
        day = pl.col("day").replace_strict(pl.Series(self._days, dtype=pl.String), days)
        rest = self._parts.select(
            wall=pl.coalesce("number", day.cast(pl.Date).cast(NAIVE) + pl.col("clock")),
            zone="zone",
            day_only="day_only",
        )
        rest = rest.select(pl.all().gather(positions(self._rest, self._usual.height)))
        usual = self._usual["wall"].is_not_null()
        return pl.DataFrame([column.zip_with(usual, rest[column.name]) for column in self._usual])


def _read_usual(values: pl.Series) -> pl.DataFrame:
    """Read ISO 8601 or Twitter's own spelling, whichever the column starts with."""
    value = pl.first()
    if str(values.first(ignore_nulls=True))[:1].isalpha():
        clock = pl.concat_str(value.str.slice(26), value.str.slice(3, 16))
        wall = clock.str.to_datetime("%Y %b %d %H:%M:%S", time_unit="us", strict=False)
        zone = value.str.slice(20, 5)
        fits = value.str.contains(r"^[A-Za-z]{3} [A-Za-z]{3} [0-9]{2} [0-9:]{8} [-+][0-9]{4} 20..$")
    else:
        clock = value.str.slice(0, 19).str.replace("T", " ", literal=True)
        wall = clock.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
        # Parts of a second are dropped, since formats keep them unevenly.
        zone = value.str.slice(19).str.strip_chars_start(".,0123456789").str.strip_chars()
        fits = value.str.contains(r"^20[0-9-]{8}[T ][0-9:]{8}") & ~zone.str.contains(
            "^[AaPp].?[Mm]"
        )
    return values.to_frame().select(
        wall=pl.when(fits).then(wall), zone=pl.when(zone != "").then(zone), day_only=False
    )


def _split(values: pl.Series) -> pl.DataFrame:
    text = blank_to_null(values).str.replace_many(EASTERN_DIGITS)
    # Twitter's spelling puts the year last, and its website the time first.
    text = text.str.replace(r"^(\D+\d\d?) (\d\d:\S+(?: \S+)?) (\d{4})$", "$1 $3 $2")
    text = text.str.replace(r"^(\d\d?:\d\d(?: ?[AP]M)?)[ ·-]+(.+)$", "$2 $1")
    parts = text.str.extract_groups(_PARTS).struct.unnest()
    number = pl.col("day").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    serial = number.is_between(32_874, 73_051)
    # Unix time, in whichever unit puts it between 1990 and 2100. Rounded numbers are no times.
    unix = pl.coalesce(
        pl.when((number / unit).is_between(6.4e8, 4.1e9)).then((number / unit).floor())
        for unit in (1, 1e3, 1e6, 1e9)
    )
    unix = pl.when(~pl.col("day").str.contains(r"^[^eE]{0,10}[eE]")).then(unix)
    seconds = pl.when(serial).then(((number - 25_569) * 86_400).round()).otherwise(unix)
    hour, minute = pl.col("hour").cast(pl.Int64), pl.col("minute").cast(pl.Int64)
    second = pl.col("second").str.slice(0, 2).cast(pl.Int64).fill_null(0)
    afternoon = pl.col("half").str.contains("^[Pp]")
    hour = (
        pl.when(afternoon.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * afternoon)
    )
    clock = pl.when((hour < 24) & (minute < 60) & (second < 61)).then(
        hour * 3600 + minute * 60 + second
    )
    no_clock = pl.col("hour").is_null()
    return parts.select(
        day=pl.when(seconds.is_null()).then(pl.col("day")),
        number=(seconds.cast(pl.Int64) * 10**6).cast(NAIVE),
        clock=pl.duration(seconds=pl.when(no_clock).then(0).otherwise(clock), time_unit="us"),
        zone=pl.when(unix.is_not_null())
        .then(pl.lit("Z"))
        .when(pl.col("zone") != "")
        .then(pl.col("zone")),
        day_only=no_clock & unix.is_null() & ~(serial & (number % 1 > 0)).fill_null(False),
    )
