"""The measures behind emotion's peaks and correlations, on series with a known truth."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

from training.emotion_simulation import peak_days, persistent, related, unrelated
from vaxgraph.queries.bartlett import METHODS, correlate
from vaxgraph.queries.outside import on_grid


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_correlations_equal_scipys_with_ties_and_gaps(random):
    x, y = (values.round(1) for values in related(random, 80, 0.7, 0.5))
    x[5:20], y[70] = np.nan, np.nan
    both = ~np.isnan(x + y)
    for method, reference in zip(METHODS, (stats.pearsonr, stats.spearmanr), strict=True):
        found = correlate(x, y, method)
        assert found.periods == 64
        assert found.correlation == pytest.approx(reference(x[both], y[both]).statistic)


def test_without_persistence_the_interval_is_the_usual_one(random):
    x, y = related(random, 3000, 0.0, 0.3)
    found, usual = correlate(x, y, "pearson"), stats.pearsonr(x, y).confidence_interval()
    assert (found.low, found.high) == pytest.approx(usual, abs=0.003)


def test_the_effective_size_of_ar1_series_is_bartletts(random):
    sizes = [
        correlate(*related(random, 2000, 0.8, 0), "pearson").effective_periods for _ in range(20)
    ]
    assert np.mean(sizes) == pytest.approx(2000 * (1 - 0.8**2) / (1 + 0.8**2), rel=0.1)


@pytest.mark.parametrize(
    "case",
    ["AR(1) 0.95", "real curves, 30% of days missing", "real curves, few tweets at their peaks"],
)
def test_unrelated_series_raise_few_false_alarms(random, case):
    waves = [np.exp(1.5 * persistent(random, 800, 0.98)) for _ in range(10)]
    pairs = [unrelated(random, waves)[case](300) for _ in range(400)]
    for method in METHODS:
        assert np.mean([(correlate(*pair, method).p_value or 1) < 0.05 for pair in pairs]) < 0.085
    usual = [stats.pearsonr(x[~np.isnan(x)], y[~np.isnan(x)]).pvalue for x, y in pairs]
    assert np.mean(np.array(usual) < 0.05) > 0.15


def test_intervals_cover_a_planted_correlation_and_the_test_finds_it(random):
    found = [correlate(*related(random, 400, 0.8, 0.5), "pearson") for _ in range(300)]
    assert 0.92 <= np.mean([each.low < 0.5 < each.high for each in found]) < 0.995
    assert np.mean([each.p_value < 0.05 for each in found]) > 0.95


@pytest.mark.parametrize(
    ("x", "y", "estimated", "note"),
    [
        ([1, 2, np.nan], [1, 2, 3], False, "fewer than 3"),
        ([1, 2, 3], [4, 4, 4], False, "does not vary"),
        ([1, 2, 3], [1, 2, 4], True, "needs 20"),
    ],
)
def test_what_is_undefined_is_null_with_a_reason(x, y, estimated, note):
    found = correlate(np.array(x, float), np.array(y, float), "pearson")
    assert (found.correlation is not None, found.p_value, found.low) == (estimated, None, None)
    assert note in found.note


def test_a_planted_peak_is_found_and_ordinary_days_seldom_are(random):
    years = [peak_days(random, 100, jump=2) for _ in range(20)]
    assert all(182 in days for days in years)
    assert sum(map(len, years)) - len(years) < 15


def grid(offsets, values, first=date(2021, 1, 3), kind=None, starts=False):
    days = pl.Series([first + timedelta(offset) for offset in offsets])
    found = on_grid(days, pl.Series(values, dtype=pl.Float64), kind, starts=starts)
    spans = found.days.group_by("period").agg(first=pl.min("day"), last=pl.max("day"))
    return found, found.values.drop_nulls().join(spans, "period").sort("period").drop(
        "period"
    ).rows()


def test_a_total_becomes_its_changes_without_corrections_or_those_across_a_gap():
    totals = [100, 110, 125, 124, 130, None, 150, 170, 175, 190, 200, 230, 240, 260]
    found, rows = grid(range(len(totals)), totals)
    assert (found.kind, found.step, found.corrections) == ("total", "day", 1)
    assert [row[0] for row in rows] == [10, 15, 6, 20, 5, 15, 10, 30, 10, 20]
    assert len(grid(range(len(totals)), totals, kind="level")[1]) == 13


@pytest.mark.parametrize(
    ("values", "kind", "kept"),
    [
        ([5, 9, 2] * 10 + [-400], "count", 30),
        ([5, -3, 2] * 10, "level", 30),
        ([0.5, 0.9, 0.2] * 10 + [-0.1], "level", 31),
        ([0] * 10 + [1] * 10, "count", 20),
    ],
)
def test_counts_and_levels_are_told_apart(values, kind, kept):
    found, rows = grid(range(len(values)), values)
    assert (found.kind, len(rows)) == (kind, kept)


def test_a_weekly_value_covers_the_week_that_its_date_ends_or_starts():
    found, rows = grid([0, 7, 21, 24], [3, 1, 2, 9])
    assert found.step == "week"
    assert [(value, first.day, last.day) for value, first, last in rows] == [
        (3, 28, 3),
        (1, 4, 10),
        (2, 18, 24),
    ]
    starting = grid([0, 7, 21, 24], [3, 1, 2, 9], starts=True)[1]
    assert [(value, first.day) for value, first, _ in starting] == [(3, 3), (1, 10), (2, 24)]


@pytest.mark.parametrize(
    ("first", "offsets", "span"),
    [
        (date(2021, 1, 31), [0, 28, 59], (date(2021, 1, 1), date(2021, 1, 31))),
        (date(2021, 3, 21), [0, 31, 62], (date(2021, 3, 21), date(2021, 4, 20))),
    ],
)
def test_a_monthly_value_covers_its_month_in_either_calendar(first, offsets, span):
    found, rows = grid(offsets, [3, 1, 2], first)
    assert (found.step, rows[0][1:], len(rows)) == ("month", span, 3)
