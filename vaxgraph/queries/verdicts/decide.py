"""From block series to verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vaxgraph.core.vocabulary import MEASURES
from vaxgraph.queries.verdicts.blocks import Blocks
from vaxgraph.queries.verdicts.evidence import TESTED, Evidence, Lack, evidence
from vaxgraph.queries.verdicts.series import Series
from vaxgraph.queries.verdicts.steps import LEVEL, Step, fit_step, holm, joint_p, may_have_moved

TOO_LITTLE, CHANGED, GRADUAL = "too little data", "changed", "gradual"
SIZE, NO_CHANGE = "size", "no change detected"


@dataclass(frozen=True)
class Trial:
    """A test for a step, with the checks that it had to pass."""

    step: Step
    checks: list[Step]
    p: float

    @property
    def doubted(self) -> bool:
        """There is a step, but what it was corrected for moved too and could account for it."""
        return self.step.p < LEVEL <= joint_p(self.step, *self.checks)

    def interval(self) -> tuple[float, float]:
        """The steps that the test or one of its checks allows."""
        lows, highs = zip(*(step.interval() for step in (self.step, *self.checks)), strict=True)
        return min(lows), max(highs)


@dataclass(frozen=True)
class Finding:
    verdict: str
    evidence: Evidence
    # With the trend and without it. Their p-values are Holm's.
    step: Trial
    shift: Trial


Findings = dict[str, Finding | Lack]


def verdict_of(finding: Finding | Lack) -> str:
    return TOO_LITTLE if isinstance(finding, Lack) else finding.verdict


def decide(dates: Sequence[tuple[Blocks, Series]]) -> list[Findings]:
    """Judge each measure at each date. The error rate holds for all of them together."""
    found = {
        (date, measure): evidence(measure, *dates[date])
        for date in range(len(dates))
        for measure in TESTED
    }
    testable = {key: each for key, each in found.items() if isinstance(each, Evidence)}

    def trials(trend: bool) -> dict[tuple[int, str], Trial]:
        raw = [_try(each, trend) for each in testable.values()]
        adjusted = holm([trial.p for trial in raw])
        return {key: replace(t, p=p) for key, t, p in zip(testable, raw, adjusted, strict=True)}

    steps, shifts = trials(trend=True), trials(trend=False)

    def judge(date: int, measure: str, sized: set[str]) -> Finding | Lack:
        key = date, "in_degree" if measure == "density" else measure
        if isinstance(each := found[key], Lack):
            return each
        applies = {
            CHANGED: steps[key].p < LEVEL,
            GRADUAL: shifts[key].p < LEVEL,
            SIZE: measure in sized,
            NO_CHANGE: True,
        }
        return Finding(next(v for v in applies if applies[v]), each, steps[key], shifts[key])

    sized = [_moved_with_size(*date) for date in dates]
    return [{m: judge(date, m, some) for m in MEASURES} for date, some in enumerate(sized)]


def _try(found: Evidence, trend: bool) -> Trial:
    step = fit_step(found.values, found.blocks, trend=trend, covariate=found.covariate)
    moved = any(may_have_moved(each, found.blocks, trend) for each in found.nuisances)
    checks = [fit_step(check, found.blocks, trend=trend) for check in found.checks if moved]
    return Trial(step, checks, joint_p(step, *checks))


def plain_series(series: Series) -> Series:
    """The measures with nothing done about size. All but clustering are logs."""
    return {
        "in_degree": series["in_degree, full"],
        "density": series["in_degree, full"] - np.log(series["users"] - 1),
        "clustering": series["plain clustering, full"],
        "path_length": series["plain path_length, full"],
    }


def _moved_with_size(blocks: Blocks, series: Series) -> set[str]:
    """The plain measures that differ between these two sides, if their size does too."""

    def differing(named: Series) -> set[str]:
        ps = holm([fit_step(values, blocks, trend=False).plain_p for values in named.values()])
        return {name for name, p in zip(named, ps, strict=True) if p < LEVEL}

    if blocks.enough and differing({n: np.log(series[n]) for n in ("users", "interactions")}):
        return differing(plain_series(series))
    return set()
