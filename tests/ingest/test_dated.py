from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest

from vaxgraph.core.errors import InputError
from vaxgraph.ingest.dated import DatedOptions, read_dated

EXPECTED = [(date(2021, 3, 1), 1234.5), (date(2021, 3, 2), None), (date(2021, 3, 13), -7)]


@pytest.fixture
def read(tmp_path):
    def rows(content, **options):
        if isinstance(content, str):
            (tmp_path / "series.csv").write_text(content, encoding="utf-8")
            content = tmp_path / "series.csv"
        days, numbers = read_dated(content, DatedOptions(**options))
        return [(day, *values) for day, values in zip(days, numbers.rows(), strict=True)]

    return rows


@pytest.mark.parametrize(
    "content",
    [
        "date,cases\n2021-03-01,1234.5\n2021-03-02,NA\n2021-03-13,-7\n",
        '"","place","date","cases"\n"1","x",2021-03-13,-7\n"2","x",2021-03-01,1234.5\n'
        '"3","x",2021-03-02,\n"4","x",2021-03-02,\n',
        "Datum;Fälle\n01.03.2021;1.234,5\n02.03.2021;-\n13.03.2021;−7\n",
        'Day,Cases\n3/1/21,"1,234.5"\n3/2/21,n/a\n\n3/13/21,-7\n',
        "Daily report\n\nDate\tCases\n1 Mar 2021\t1 234.5\nMarch 2, 2021\t\n13-Mar-21\t-7\n",
        "تاریخ,موارد\n۱۳۹۹/۱۲/۱۱,۱۲۳۴٫۵\n۱۳۹۹/۱۲/۱۲,\n۱۳۹۹/۱۲/۲۳,-۷\n",
        "date,cases\n20210301,1.2345e3\n20210302,\n20210313,-7\n",
        "cases,at\n1234.5,2021-03-01T23:00:00-05:00\n,2021-03-02T00:00:00Z\n-7,2021-03-13 01:00\n",
    ],
)
def test_one_series_in_many_spellings(read, content):
    assert read(content) == EXPECTED


def test_frames_and_workbooks_are_read_like_text(read, tmp_path):
    frame = pl.DataFrame(EXPECTED, {"day": pl.Date, "cases": pl.Float64}, orient="row")
    frame.write_excel(tmp_path / "series.xlsx")
    indexed = pd.DataFrame(
        {"cases": frame["cases"].to_list()},
        pd.Index([datetime(2021, 3, day) for day in (1, 2, 13)], name="date"),
    )
    assert read(frame) == read(tmp_path / "series.xlsx") == read(indexed) == EXPECTED


def test_months_and_weeks_become_days(read):
    assert read("month,n\n2021-02,1\nMar 2021,2\n") == [
        (date(2021, 2, 1), 1),
        (date(2021, 3, 1), 2),
    ]
    assert read("week,n\n2020-W53,1\n") == [(date(2021, 1, 3), 1)]


def test_counts_that_look_like_spreadsheet_dates_are_not_taken_for_them(read):
    assert read("cases_per_day,when\n44256,2021-03-05\n") == [(date(2021, 3, 5), 44256)]


def test_options_settle_what_the_file_does_not(read):
    content = "date,land,a,b\n01/02/2021,Iran,1.234,5\n01/02/2021,Peru,9,9\n"
    options = {"where": {"Land": "iran"}, "columns": ["A"]}
    assert read(content, date_order="dmy", decimal=",", **options) == [(date(2021, 2, 1), 1234)]
    assert read(content, date_order="mdy", decimal=".", **options) == [(date(2021, 1, 2), 1.234)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("date,cases\n", {}, "no rows"),
        ("place,cases\nIran,3\n", {}, "holds dates"),
        ("date,place\n2021-03-01,Iran\n", {}, "no column of numbers"),
        ("date,cases\n01/02/2021,3\n", {}, "--date-order"),
        ("date,cases\n2021-03-01,1.234\n2021-03-02,987\n", {}, "--decimal"),
        ("date,cases\n2021-03-01,3\n2021-03-01,4\n", {}, "2021-03-01 has several rows"),
        ("date,cases\n2021-03-01,3\n2021-03-02,4\nTotal,7\n", {}, "'Total' under 'date'"),
        ("date,cases\n2021-03-01,3\n2021-03-02,4\n2021-03-03,<5\n", {}, "'<5' under 'cases'"),
        ("date,cases\n2021-03-01,3\n", {"columns": ["deaths"]}, "Choose from: date, cases"),
        ("date,land,n\n2021-03-01,Peru,3\n", {"where": {"land": "Iran"}}, "It holds Peru"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message) as error:
        read(content, **options)
    assert "series.csv" in str(error.value)


def test_real_files_equal_pandas_reading(shared_data):
    for name, day in (("jhu-daily/France.csv", "Date"), ("owid-weekly/Iran.csv", "date")):
        path = shared_data / "context" / name
        days, numbers = read_dated(path, DatedOptions())
        expected = pd.read_csv(path, parse_dates=[day])
        assert days.to_list() == list(expected[day].dt.date)
        expected = expected.select_dtypes("number").dropna(axis=1, how="all").filter(regex="^[^U]")
        pd.testing.assert_frame_equal(numbers.to_pandas(), expected.astype(float))
