"""Long tables are written by Polars. The standard library says what the text must be."""

import csv
import io
import json
import re
from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vaxgraph.core.rendering import as_csv, as_json, as_text, plain_values

TEXTS = st.text(' \t\r\n\x00\x1c\x85\u200c\u0301"\\,;=+-@1۲.a_و<{}💉', max_size=5) | st.text()
TYPES = [
    (pl.String, TEXTS),
    (pl.Int64, st.integers(-(2**63), 2**63 - 1)),
    (pl.Float64, st.floats()),
    (pl.Float32, st.floats(width=32)),
    (pl.Boolean, st.booleans()),
    (pl.Date, st.dates()),
    (pl.Datetime("us", "UTC"), st.datetimes(timezones=st.just(UTC))),
    (pl.Datetime("us"), st.datetimes()),
    (pl.List(pl.String), st.lists(TEXTS, max_size=3)),
    (pl.List(pl.String), st.lists(st.none() | TEXTS, max_size=3)),
]
ROWS = st.lists(st.tuples(*(st.none() | values for _, values in TYPES)), min_size=1, max_size=8)


def assert_as_python_writes(table):
    rows = list(zip(*map(plain_values, table), strict=True))
    objects = (dict(zip(table.columns, row, strict=True)) for row in rows)
    lines = (json.dumps(each, ensure_ascii=False, default=str) for each in objects)
    assert as_json(table) == "[" + ",\n ".join(lines) + "]\n"

    def cell(value):
        text = as_text(value)
        risky = not isinstance(value, int | float) and re.match(r"\s*[=+\-@]|[\t\r]", text)
        return f"'{text}" if risky and not re.fullmatch(r"-?\d+(\.\d+)?|@\w+", text) else text

    out = io.StringIO()
    csv.writer(out).writerows(map(cell, row) for row in [table.columns, *rows])
    assert as_csv(table) == out.getvalue()
    assert as_csv(table, excel=True) == "\ufeff" + out.getvalue()


@settings(max_examples=12)
@given(ROWS)
def test_short_and_long_tables_are_written_as_python_would(rows):
    schema = {f"column {number}": dtype for number, (dtype, _) in enumerate(TYPES)}
    table = pl.DataFrame(rows, schema, orient="row")
    assert_as_python_writes(table)
    assert_as_python_writes(table[[row % len(rows) for row in range(200)]])


@pytest.mark.parametrize("times", [0, 1, 200])
@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"alone": ["", None, "a"]},
        {"=1+1": [1], '^a,"{}$': ["-x"], "*": ["@"], "": [None]},
        {"number": [0.0, -0.0, 1e-4, 9.9e-5, -1e-7, 1e15, 1e16, 0.1 + 0.2, -float("inf")]},
        {"time": [datetime(2021, 2, 9, tzinfo=UTC)], "day": [date(2021, 2, 9)]},
        {"nested": [{"a": [1]}], "numbers": [[1, 2]], "exact": [Decimal("-1.50")]},
    ],
    ids=str,
)
def test_odd_tables(columns, times):
    table = pl.DataFrame(columns)
    assert_as_python_writes(pl.concat([table.clear(), *[table] * times]))


@pytest.mark.parametrize("times", [1, 100])
def test_a_query_may_give_a_column_of_mixed_types(times):
    values = [-1e-7, "=1", {"a": date(2021, 2, 9)}, None, True, ["-a", "b"]] * times
    assert_as_python_writes(pl.DataFrame([pl.Series("any", values, pl.Object)]))
