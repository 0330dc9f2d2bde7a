"""Testing for a step in a short series whose errors persist."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from vaxgraph.queries.arrays import Floats
from vaxgraph.queries.verdicts.blocks import Blocks

LEVEL = 0.05
_NUISANCE_LEVEL = 0.1
_RHOS = np.arange(20) * 0.05
_WEEK = 7
# A series with no noise at all still gets a standard error.
_LEAST_RSS = 1e-18


@dataclass(frozen=True)
class Step:
    """A step's estimate and standard error under each persistence, with that one's weight."""

    sizes: Floats
    errors: Floats
    weights: Floats
    freedom: int
    # The values as they would be at the mean of the covariate.
    values: Floats

    @property
    def size(self) -> float:
        return float(self.weights @ self.sizes)

    @property
    def p(self) -> float:
        below = float(self._below(np.zeros(1))[0])
        return 2 * max(min(below, 1 - below), 0)

    @property
    def plain_p(self) -> float:
        """Student's test, which takes the errors for independent."""
        return float(2 * stdtr(self.freedom, -abs(self.sizes[0] / self.errors[0])))

    def interval(self) -> tuple[float, float]:
        """The steps that the test does not reject."""
        reach = 20 * self.errors.max() + np.ptp(self.sizes)
        low, high = np.full(2, self.size - reach), np.full(2, self.size + reach)
        for _ in range(24):
            middle = (low + high) / 2
            short = self._below(middle) < [LEVEL / 2, 1 - LEVEL / 2]
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return float(low[0]), float(high[1])

    def _below(self, steps: Floats) -> Floats:
        each = stdtr(self.freedom, (steps[:, None] - self.sizes) / self.errors)
        below: Floats = each @ self.weights
        return below


def fit_step(
    values: Floats, blocks: Blocks, *, trend: bool = True, covariate: Floats | None = None
) -> Step:
    """Fit a level, a trend and a step with AR(1) errors, by Prais and Winsten's transformation.

    A dozen blocks cannot pin the persistence down, so each is weighted by its restricted
    likelihood. Blocks of one day have a level for each day of the week.
    """
    time = np.arange(len(blocks))
    levels = np.eye(_WEEK)[time % _WEEK].T if blocks.days == 1 else [np.ones(len(time))]
    slope = [time / len(time)] if trend else []
    columns, step = [*levels, *slope], (time >= blocks.before).astype(float)
    # A covariate that the other columns give exactly, such as a constant, can explain nothing.
    if covariate is not None and _independent([*columns, covariate, step]):
        columns.append(covariate)
    else:
        covariate = None
    table = np.column_stack([*columns, step, values])
    whitened = np.repeat(table[None], len(_RHOS), axis=0)
    whitened[:, 1:] -= _RHOS[:, None, None] * table[:-1]
    whitened[:, 0] *= np.sqrt(1 - _RHOS**2)[:, None]
    # The step is the last regressor and the values follow, so R's last corner holds its fit.
    r = np.linalg.qr(whitened, mode="r")
    freedom = len(time) - table.shape[1] + 1
    rss = np.maximum(r[:, -1, -1] ** 2, _LEAST_RSS)
    log_det = np.log(np.abs(np.diagonal(r, axis1=1, axis2=2)[:, :-1])).sum(axis=1)
    log_weights = np.log(1 - _RHOS**2) / 2 - log_det - freedom / 2 * np.log(rss)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    sizes = r[:, -2, -1] / r[:, -2, -2]
    if covariate is not None:
        effect = weights @ ((r[:, -3, -1] - r[:, -3, -2] * sizes) / r[:, -3, -3])
        values = values - effect * (covariate - covariate.mean())
    return Step(sizes, np.sqrt(rss / freedom) / np.abs(r[:, -2, -2]), weights, freedom, values)


def _independent(columns: list[Floats]) -> bool:
    return bool(np.linalg.matrix_rank(np.array(columns), tol=1e-6) == len(columns))


def may_have_moved(values: Floats, blocks: Blocks, trend: bool) -> bool:
    return fit_step(values, blocks, trend=trend).p < _NUISANCE_LEVEL


def joint_p(*steps: Step) -> float:
    """A step must show in every view, and in one direction."""
    return max(step.p for step in steps) if len({step.size > 0 for step in steps}) == 1 else 1.0


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(ps, kind="stable")
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1))
    return [float(p) for p in adjusted.clip(max=1)]
