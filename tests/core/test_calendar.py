from datetime import date

import polars as pl
import pytest

from vaxgraph.core.calendar import Calendar
from vaxgraph.core.errors import InputError

SOLAR = Calendar("Asia/Tehran", "solar-hijri")


@pytest.mark.parametrize(
    ("calendar", "day", "step", "period", "start"),
    [
        (Calendar(), date(2021, 1, 17), "month", "2021-01", date(2021, 1, 1)),
        (Calendar(), date(2021, 1, 10), "ten-days", "2021-01-01", date(2021, 1, 1)),
        (Calendar(), date(2021, 1, 31), "ten-days", "2021-01-21", date(2021, 1, 21)),
        # Nowruz 1400 fell on 21 March 2021, after a leap year whose Esfand had 30 days.
        (SOLAR, date(2021, 3, 21), "month", "1400-01", date(2021, 3, 21)),
        (SOLAR, date(2021, 3, 20), "day", "1399-12-30", date(2021, 3, 20)),
        (SOLAR, date(2021, 3, 20), "month", "1399-12", date(2021, 2, 19)),
    ],
)
def test_periods(calendar, day, step, period, start):
    assert calendar.periods(pl.Series([day]), step).row(0) == (day, period, start)


@pytest.mark.parametrize("text", ["2021-02-30", "2021-13-01", "14/12/2020", "soon", "1399-11-21"])
def test_a_date_that_cannot_be_meant_is_refused(text):
    with pytest.raises(InputError, match=text):
        Calendar().parse_day(text)


def test_a_month_must_be_of_the_study_calendar():
    assert SOLAR.parse_month("1400/3") == "1400-03"
    with pytest.raises(InputError, match="Solar Hijri"):
        SOLAR.parse_month("2021-06")
