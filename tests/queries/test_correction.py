import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.shares import MODELS, TARGET, measure, one_draw, planted, real, skipping, two_draws
from vaxgraph.queries.correction import correct, reliance

USUAL, RARE = (0.15, 0.6, 0.25), (0.02, 0.9, 0.08)


@pytest.mark.parametrize(
    "model, shares, size, design",
    [
        ("chance", USUAL, 10, one_draw),
        ("weak and too sure", RARE, 30, one_draw),
        ("near perfect", RARE, 30, one_draw),
        ("fair", USUAL, 200, one_draw),
        ("fair", USUAL, 200, two_draws),
        ("fair", USUAL, 200, skipping),
    ],
)
def test_intervals_cover_planted_shares(model, shares, size, design):
    rng = np.random.default_rng(0)
    found = measure(*planted(shares, model, 1000, rng), size, 300, rng, design)
    assert found["coverage"] >= TARGET
    assert found["half_width"] < 1.3 / size**0.5
    assert found["bias"] < 0.025


def test_intervals_cover_the_shares_of_real_tweets(shared_data):
    rng = np.random.default_rng(0)
    for _, guesses, truth in real(shared_data):
        assert measure(guesses, truth, 60, 300, rng)["coverage"] >= TARGET


def test_with_no_reliance_it_is_clopper_and_pearsons_interval():
    labels = np.full((100_000, 3), np.nan)
    labels[:100] = np.eye(3)[[0] * 7 + [1] * 93]
    drawn = np.arange(len(labels)) < 100
    found = correct(np.full(labels.shape, 1 / 3), labels, drawn, np.zeros(len(labels), int), 0)
    exact = np.array([binomtest(k, 100).proportion_ci() for k in (7, 93, 0)])
    assert found.estimate == pytest.approx([0.07, 0.93, 0], abs=1e-9)
    assert np.column_stack([found.low, found.high]) == pytest.approx(exact, abs=0.001)


def test_a_good_model_narrows_the_interval_and_a_useless_one_is_ignored():
    rng = np.random.default_rng(0)
    cases = {model: planted(USUAL, model, 2000, rng) for model in ("chance", "near perfect")}
    chance, good = (measure(*case, 200, 20, rng)["half_width"] for case in cases.values())
    assert good < chance / 2
    assert reliance(*cases["chance"]) < 0.1


def test_tweets_that_no_sample_could_reach_may_have_any_stance():
    rng = np.random.default_rng(0)
    guesses, truth = planted((0, 0.5, 0.5), "fair", 1000, rng)
    drawn = np.arange(1000) < 300
    labels = np.where(drawn[:, None], truth, np.nan)
    assert correct(guesses, labels, drawn, np.arange(1000) // 900, 0.5).high[0] > 0.1
    assert correct(guesses, labels, drawn, np.arange(1000) // 700, 0.5) is None


@given(st.integers(0, 10_000), st.sampled_from(list(MODELS)), st.integers(10, 40), st.floats(0, 1))
def test_shares_sum_to_one_inside_what_the_labels_allow(seed, model, size, on):
    rng = np.random.default_rng(seed)
    guesses, truth = planted(RARE, model, 40, rng)
    drawn, strata, labels = one_draw(truth, size, rng)
    found, least = correct(guesses, labels, drawn, strata, on), truth[drawn].sum(0) / 40
    ordered = [least, found.low, found.estimate, found.high, least + 1 - size / 40]
    assert np.diff(ordered, axis=0).min() > -1e-9
    assert found.estimate.sum() == pytest.approx(1)
