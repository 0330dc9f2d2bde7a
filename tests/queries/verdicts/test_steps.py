import numpy as np
import pytest
from scipy import linalg, signal, stats

from vaxgraph.queries.verdicts.blocks import Blocks
from vaxgraph.queries.verdicts.steps import fit_step, joint_p

BLOCKS = Blocks(28, 11, 7)
TIME = np.arange(18)
AFTER = TIME >= 11


def by_textbook(values, columns):
    """Generalised least squares with each AR(1) covariance, weighted by restricted likelihood."""
    x = np.column_stack(columns)
    freedom, weights, below = len(x) - len(columns), [], []
    for rho in np.arange(20) * 0.05:
        inverse = linalg.inv(linalg.toeplitz(rho**TIME) / (1 - rho**2))
        information = x.T @ inverse @ x
        fit = linalg.solve(information, x.T @ inverse @ values)
        rss = (values - x @ fit) @ inverse @ (values - x @ fit)
        weights.append((linalg.det(inverse) / linalg.det(information) / rss**freedom) ** 0.5)
        error = np.sqrt(rss / freedom * linalg.inv(information)[-1, -1])
        below.append(stats.t.cdf(fit[-1] / error, freedom))
    mean = np.average(below, weights=weights)
    return 2 * min(mean, 1 - mean)


@pytest.mark.parametrize("seed", range(4))
def test_p_equals_generalised_least_squares_and_the_interval_inverts_it(seed):
    noise, pace = np.random.default_rng(seed).normal(size=(2, 18))
    values = noise + 0.1 * TIME + 2 * AFTER + pace
    flat = fit_step(values, BLOCKS, trend=False)
    assert flat.p == pytest.approx(by_textbook(values, [TIME**0, AFTER]))
    assert flat.plain_p == pytest.approx(stats.ttest_ind(values[:11], values[11:]).pvalue)
    step = fit_step(values, BLOCKS, covariate=pace)
    assert step.p == pytest.approx(by_textbook(values, [TIME**0, TIME, pace, AFTER]))
    for end in step.interval():
        at_end = fit_step(values - end * AFTER, BLOCKS, covariate=pace)
        assert at_end.p == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_persistent_noise_is_seldom_taken_for_a_step(rho):
    noise = signal.lfilter([1], [1, -rho], np.random.default_rng(0).normal(size=(400, 68)))
    alarms = np.mean([fit_step(row[50:], BLOCKS).p < 0.05 for row in noise])
    assert alarms < (0.1 if rho > 0.8 else 0.075)


def test_a_weekly_rhythm_is_no_step():
    values = np.arange(21) % 7 + np.random.default_rng(0).normal(0, 0.1, 21)
    assert abs(fit_step(values, Blocks(1, 10, 11)).size) < 0.3


def test_a_flat_series_and_a_constant_covariate():
    step = fit_step(np.full(18, 0.3), BLOCKS, covariate=np.zeros(18))
    assert step.p > 0.99
    assert step.interval() == pytest.approx((0, 0), abs=1e-6)


def test_views_that_disagree_show_nothing():
    values = 5 * AFTER + np.random.default_rng(0).normal(0, 0.1, 18)
    up, down = fit_step(values, BLOCKS), fit_step(-values, BLOCKS)
    assert joint_p(up, up) < 1e-6
    assert joint_p(up, down) == 1
