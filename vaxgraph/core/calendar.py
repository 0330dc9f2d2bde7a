"""Days and months, cut in a study's time zone and calendar."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import jdatetime
import polars as pl

from vaxgraph.core.errors import InputError

# Solar Hijri years of the social media age are near 1400, so the two cannot be confused.
_FIRST_GREGORIAN_YEAR = 1700


@dataclass(frozen=True)
class Calendar:
    timezone: str = "UTC"
    system: str = "gregorian"

    def parse_day(self, text: str | date) -> date:
        """Read YYYY-MM-DD. A Solar Hijri study takes dates of either calendar.

        >>> Calendar(system="solar-hijri").parse_day("1399-11-21")
        datetime.date(2021, 2, 9)
        """
        if isinstance(text, date):
            return date(text.year, text.month, text.day)
        parts = re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text.strip())
        if not parts:
            raise InputError(f"{text!r} is not a date. Write it as YYYY-MM-DD, such as 2021-02-09.")
        year, month, day = map(int, parts.groups())
        try:
            if year >= _FIRST_GREGORIAN_YEAR:
                return date(year, month, day)
            self._require_solar(text)
            gregorian: date = jdatetime.date(year, month, day).togregorian()
        except ValueError:
            raise InputError(f"There is no date {text}. Write a real one as YYYY-MM-DD.") from None
        return gregorian

    def parse_month(self, text: str) -> str:
        """Read YYYY-MM, in the study's own calendar."""
        parts = re.fullmatch(r"(\d{4})[-/](\d\d?)", text.strip())
        if not parts or not 1 <= int(parts[2]) <= 12:
            raise InputError(f"{text!r} is not a month. Write it as YYYY-MM, such as 2021-06.")
        year, month = map(int, parts.groups())
        if year < _FIRST_GREGORIAN_YEAR:
            self._require_solar(text)
        elif self.system != "gregorian":
            raise InputError(f"This study's months are Solar Hijri, such as 1400-03, not {text}.")
        return f"{year:04}-{month:02}"

    def _require_solar(self, text: str) -> None:
        if self.system == "gregorian":
            raise InputError(
                f"{text} is not a Gregorian date of our time. For Solar Hijri dates, "
                'set calendar = "solar-hijri" in study.toml.'
            )

    def day_of(self, instant: pl.Expr) -> pl.Expr:
        return instant.dt.convert_time_zone(self.timezone).dt.date()

    def periods(self, days: pl.Series, step: str) -> pl.DataFrame:
        """Give each day the name and the first day of its period.

        Ten-day periods begin on the 1st, 11th and 21st, so they never straddle two months.
        """
        return pl.DataFrame(
            [(day, *self._period(day, step)) for day in days],
            schema={"day": pl.Date, "period": pl.String, "start": pl.Date},
            orient="row",
        )

    def _period(self, day: date, step: str) -> tuple[str, date]:
        own = day if self.system == "gregorian" else jdatetime.date.fromgregorian(date=day)
        first = {"day": own.day, "ten-days": min((own.day - 1) // 10, 2) * 10 + 1, "month": 1}[step]
        name = f"{own.year:04}-{own.month:02}" + ("" if step == "month" else f"-{first:02}")
        return name, day - timedelta(own.day - first)


def require_inside(split: date, first: date, last: date) -> None:
    if not first < split <= last:
        raise InputError(
            f"The split {split} leaves one period without data: the tweets run from {first} "
            f"to {last}. Choose a date after the first day and no later than the last."
        )


def require_timezone(setting: str, name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"{setting}: there is no time zone {name!r}. Use a name such as Asia/Tehran."
        ) from None
