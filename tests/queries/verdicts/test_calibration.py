"""A few seeds of benchmarks/verdicts.py, and the rules that keep a weak series from a verdict."""

from functools import cache

import numpy as np
import pytest

from benchmarks.studies import HALVES, NOTHING, measure
from benchmarks.verdicts import count, judged
from vaxgraph.queries.verdicts.decide import decide, verdict_of


@cache
def studies(world, days):
    return [measure(world, days, seed) for seed in range(2)]


def verdicts(study, changes):
    return {
        m: verdict_of(f) for m, f in decide([(study.blocks, study.series | changes)])[0].items()
    }


@pytest.mark.parametrize(
    ("world", "days"),
    [
        (NOTHING, 1),
        ("a smooth trend", 14),
        ("three times the volume", 28),
        ("three times the people", 7),
    ],
)
def test_no_false_alarm(world, days):
    findings = judged(studies(world, days), None)
    assert [each.blocks.days for each in studies(world, days)] == [days, days]
    assert [len(each) for each in findings] == [5, 5]
    assert count(findings, {"changed"}) == 0
    if "three times" in world:
        assert count(findings, {"size"}) == 2


@pytest.mark.parametrize(
    ("world", "moved", "sign"),
    [(HALVES, "homophily", -1), ("triangle closing doubles", "clustering", 1)],
)
def test_a_planted_step_is_found(world, moved, sign):
    findings = judged(studies(world, 28), None)
    assert count(findings, {"changed", "gradual"}, moved) == 2
    assert all(sign * each[moved].step.step.size > 0 for each in findings)


def test_a_step_that_worse_labels_could_explain_is_doubted():
    study = studies("three times the volume", 28)[0]
    after = np.arange(len(study.blocks)) >= study.blocks.before
    noise = np.random.default_rng(0).normal(1, 0.01, (2, len(after)))

    def finding(between, within):
        labels = {"between": np.where(after, between, 0.2) * noise[0]}
        labels["within"] = np.where(after, within, 0.4) * noise[1]
        return decide([(study.blocks, study.series | labels)])[0]["homophily"]

    assert finding(0.1, 0.4).verdict == "changed"
    assert finding(0.1, 0.38).verdict == "changed"
    for doubtful in (finding(0.1, 0.3), finding(0.2, 0.6)):
        assert (doubtful.verdict, doubtful.step.doubted) == ("no change detected", True)


@pytest.mark.parametrize(
    ("name", "value", "lacks"),
    [
        ("triangles, full", 9, "clustering"),
        ("reach, full", 4, "path_length"),
        ("labelled_ties", 99, "homophily"),
        ("within", 0.02, "homophily"),
        ("further_tweets", 30, "homophily"),
        ("between", 0.9, "homophily"),
        ("between", np.nan, "homophily"),
    ],
)
def test_each_measure_has_a_floor_of_its_own(name, value, lacks):
    study = studies("three times the volume", 28)[0]
    found = verdicts(study, {name: np.full(len(study.blocks), float(value))})
    assert [m for m, verdict in found.items() if verdict == "too little data"] == [lacks]


def test_several_dates_share_one_error_rate():
    study = studies(HALVES, 28)[0]
    once, twice = (decide([(study.blocks, study.series)] * n)[0]["homophily"] for n in (1, 2))
    assert twice.step.p == pytest.approx(2 * once.step.p)
