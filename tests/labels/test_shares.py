from collections import Counter

import polars as pl
import pytest

from tests.kit import load, printed, records, tweet
from tests.labels.support import IDS, TRUTH, draw, label, said
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.pipeline import models
from vaxgraph.queries.context import Context


def assert_holds(row, ids, width):
    true = Counter(TRUTH[id] for id in ids)
    for name in STANCES:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        assert low - 1e-6 <= true[name] / len(ids) <= high + 1e-6
        assert low <= row[f"{name}_corrected"] <= high < low + width


def whole(study, **options):
    [row] = records(study.stance("all", **options))
    return row


def test_a_sample_corrects_months_groups_and_slices(study):
    before = study.stance()
    assert "anti_corrected" not in before and "`vaxgraph labels sample`" in said(before)
    label(study, draw(study, 200))
    table = study.stance()
    march, april, may = records(table)
    assert_holds(march, IDS[:300], 0.2)
    assert_holds(april, IDS[300:588], 0.2)
    assert may["anti_corrected"] is None and may["sampled"] < 10
    assert table["sampled"].sum() == 200 and march["method"] == "prediction-powered inference"
    assert "1 of 3 rows are not corrected" in said(table) and "Over all rows" in said(table)
    assert said(table).count("macro-F1") >= 2
    even, odd = printed("stance", "--by", "all", "--attribute", "side", "--study", study.path)
    assert_holds(even, IDS[::2], 0.2)
    assert_holds(odd, IDS[1::2], 0.2)
    assert_holds(whole(study, lang="fa"), IDS[::3], 0.15)
    assert "chosen by stance" in said(study.stance(stance="neutral"))


def test_draws_from_different_slices_weigh_by_their_chances(study):
    label(study, draw(study, 150, lang="fa"))
    assert "samples that cover these tweets" in said(study.stance())
    label(study, draw(study, 100))
    row = whole(study)
    assert_holds(row, IDS, 0.25)
    assert row["anti_corrected"] == pytest.approx(1 / 3, abs=0.03)


def test_only_the_labelled_top_of_a_sheet_counts(study):
    ids = draw(study, 300)
    label(study, [id for id in ids if TRUTH[id] == "neutral"])
    picked = study.stance()
    assert "anti_corrected" not in picked and "Fill the gaps" in said(picked)
    label(study, ids[:100])
    row = whole(study)
    assert 100 <= row["sampled"] < 104
    assert_holds(row, IDS, 0.22)


def test_ties_stay_in_the_sample_and_blanks_widen_the_interval(study):
    ids = draw(study, 600)
    label(study, ids[:10] + ids[40:], "ali", "pro")
    label(study, ids[40:100], "sara", "anti")
    row = whole(study)
    assert (row["anti_low"], row["anti_high"]) == pytest.approx((30 / 600, 60 / 600))
    assert (row["pro_low"], row["pro_high"]) == pytest.approx((540 / 600, 570 / 600))


def test_what_trained_the_model_does_not_correct_it(study, monkeypatch):
    first = draw(study, 100)
    label(study, first)
    persian = [id for id in first if TRUTH[id] == "anti"]
    monkeypatch.setattr(models, "trained_on", lambda _: pl.Series(persian))
    spent = study.stance()
    assert "anti_corrected" not in spent and "Sample 1 trained this model" in said(spent)
    label(study, draw(study, 100))
    assert_holds(whole(study), IDS, 0.22)


def test_neither_hard_cases_nor_a_later_load_pass_for_sampled(study):
    label(study, draw(study, 100, kind="informative"))
    assert "anti_corrected" not in study.stance()
    label(study, draw(study, 100))
    load(study, [tweet("u1", f"vaccine {n}", "2021-03-11") for n in range(200)])
    march, april, _ = records(study.stance())
    assert march["anti_corrected"] is None
    assert_holds(april, IDS[300:588], 0.3)


def test_a_report_counts_the_sources_of_labels_once_and_follows_them(study, monkeypatch):
    asked, read = [], Context.read
    monkeypatch.setattr(Context, "read", lambda *a, **k: asked.append(a[1:3]) or read(*a, **k))
    study.report()
    assert max(n for (query, _), n in Counter(asked).items() if query == "stance") == 1
    label(study, IDS[:1], "ali", "anti")
    label(study, IDS[:1], "sara", "pro")
    assert "up to date" not in said(study.report())
