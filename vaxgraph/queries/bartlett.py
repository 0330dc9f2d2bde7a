"""Correlation between two persistent series, tested with Bartlett's effective sample size."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl
from numpy.typing import NDArray

METHODS = ("pearson", "spearman")
FEWEST_PERIODS = 20

# The variance of Fisher's z, times n - 3. Spearman's is by Fieller, Hartley and Pearson (1957).
_VARIANCE = {"pearson": 1.0, "spearman": 1.06}
_NORMAL = NormalDist()
_TINY = 1e-9

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Correlation:
    """An estimate and its 95% interval. Where a value is undefined, `note` says why."""

    periods: int
    correlation: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    effective_periods: float | None = None
    note: str | None = None


def correlate(x: Values, y: Values, method: str) -> Correlation:
    """Correlate two series over the same consecutive periods, with NaN where one has no value.

    >>> wave = np.sin(np.arange(200) / 10)
    >>> found = correlate(wave, np.roll(wave, 10), "pearson")
    >>> found.periods, found.effective_periods < 20
    (200, True)
    """
    both = ~(np.isnan(x) | np.isnan(y))
    periods = int(both.sum())
    if periods < 3:
        return Correlation(periods, note="fewer than 3 periods have both values")
    if not np.ptp(x[both]) or not np.ptp(y[both]):
        return Correlation(periods, note="one of the two does not vary")
    x, y = (_standard(values, both, ranked=method == "spearman") for values in (x, y))
    r = min(max(float(np.sum(x * y)) / periods, -1.0), 1.0)
    if periods < FEWEST_PERIODS:
        return Correlation(periods, r, note=f"a test needs {FEWEST_PERIODS} periods")
    size = effective_size(x, y, both, r)
    if size <= 3:
        return Correlation(periods, r, effective_periods=size, note="too persistent for a test")
    z = math.atanh(min(max(r, _TINY - 1), 1 - _TINY))
    error = math.sqrt(_VARIANCE[method] / (size - 3))
    low, high = (math.tanh(z + side * _NORMAL.inv_cdf(0.975) * error) for side in (-1, 1))
    return Correlation(periods, r, low, high, math.erfc(abs(z) / error / math.sqrt(2)), size)


def effective_size(x: Values, y: Values, both: NDArray[np.bool_], r: float) -> float:
    """How many independent pairs two standardised series are worth, which is at most their n.

    Bartlett (1935): n / (v + 2 * sum(w_k * a_k * b_k)), where a_k and b_k are the autocorrelations
    at lag k, up to a fifth of the span, and w_k is the share of pairs at that lag that gaps leave,
    over the share of periods. Periods outside `both` hold 0 and keep their place.

    Bartlett's v is 1. Days with few tweets are noisy, though, and where they meet the other
    series' extremes r varies more than that, so v rises to its distribution-free estimate.
    """
    first, last = np.flatnonzero(both)[[0, -1]]
    n, span = int(both.sum()), int(last - first) + 1
    lags = np.arange(1, span // 5 + 1)

    def products(values: Values) -> Values:
        inside = values[first : last + 1]
        return np.correlate(inside, inside, "full")[span - 1 + lags]

    pairs = np.maximum(products(both.astype(np.float64)), 1)
    persistence = np.sum(products(x) * products(y) / pairs * span / (span - lags)) / n
    influence = x * y - r / 2 * (x**2 + y**2)
    unevenness = np.sum(influence**2) / n / max(1 - r**2, _TINY) ** 2
    return n / max(max(float(unevenness), 1) + 2 * float(persistence), 1)


def _standard(values: Values, both: NDArray[np.bool_], *, ranked: bool) -> Values:
    """Scale to mean 0 and variance 1 inside `both`, with 0 outside."""
    kept = pl.Series(values[both]).rank().to_numpy() if ranked else values[both]
    standard = np.zeros(len(values))
    standard[both] = (kept - kept.mean()) / kept.std()
    return standard
