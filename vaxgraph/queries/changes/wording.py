"""A finding in the units, the words and the small picture in which it is printed."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from vaxgraph.queries.arrays import Floats
from vaxgraph.queries.verdicts.decide import CHANGED, GRADUAL, SIZE, Finding

_BARS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Quantity:
    """What a measure's verdict is about. A relative one is tested as a log."""

    name: str
    relative: bool = False
    by_stance: bool = False

    def levels(self, values: Floats) -> Floats:
        return np.exp(values) if self.relative else values

    def steps(self, *steps: float) -> list[float]:
        """A step in a relative quantity is a share of its level. Others lie from -1 to 1."""
        scaled = np.expm1(steps) if self.relative else np.clip(steps, -2, 2)
        return [float(step) for step in scaled]

    def write(self, step: float) -> str:
        """
        >>> Quantity("", relative=True).write(0.123), Quantity("").write(-0.00456)
        ('+12%', '-0.0046')
        """
        return f"{_rounded(100 * step, '+')}%" if self.relative else _rounded(step, "+")


def quantity(measure: str, attribute: str | None) -> Quantity:
    if measure == "homophily" and attribute:
        return Quantity(f"homophily by {attribute}")
    return {
        "in_degree": Quantity("the number of ties per user", relative=True),
        "density": Quantity("the number of ties per user", relative=True),
        "clustering": Quantity("clustering beyond chance"),
        "path_length": Quantity("path length relative to chance", relative=True),
        "homophily": Quantity("corrected homophily by stance", by_stance=True),
    }[measure]


def side_levels(finding: Finding, what: Quantity) -> list[float]:
    """The mean of the blocks before the date, and of those after it."""
    sides = np.split(finding.step.step.values, [finding.evidence.blocks.before])
    return [float(level) for level in what.levels(np.array([side.mean() for side in sides]))]


def sentence(finding: Finding, what: Quantity, split: date) -> str:
    step, low, high = what.steps(finding.step.step.size, *finding.step.interval())
    interval = f"95% interval {what.write(low)} to {what.write(high)}"
    estimate = f"step {what.write(step)}, {interval}"
    if finding.verdict == CHANGED:
        text = (
            f"{what.name} {'rose' if step > 0 else 'fell'} by {what.write(step)[1:]} at about "
            f"{split} ({interval}), beyond its trend and the network's size, for a cause that "
            "the data cannot tell"
        )
    elif finding.verdict == GRADUAL:
        text = (
            f"{what.name} is {'higher' if finding.shift.step.size > 0 else 'lower'} after {split} "
            f"than before, but that may be a trend and not a step at this date ({estimate})"
        )
    elif finding.verdict == SIZE:
        text = (
            f"the blocks before and after {split} differ in this measure, but also in size; "
            f"allowing for size, no change in {what.name} was detected ({estimate})"
        )
    else:
        text = f"no change in {what.name} was detected at {split} ({estimate})"
    if finding.verdict != CHANGED and finding.step.doubted:
        cause = "the stance labels' own consistency" if what.by_stance else "size"
        text += f"; a step shows, but {cause} moved too and could account for it"
    elif finding.verdict != CHANGED and low * high > 0:
        text += "; the interval leaves out zero, but among several tests that may be chance"
    if what.by_stance:
        text += "; if label errors repeat within a user, the step and its interval are too small"
    return f"{text[0].upper()}{text[1:]}."


def no_verdict(reason: str, before: float | None, after: float | None) -> str:
    """Say what is lacking, and give the description on equal terms if there is one."""
    if before is None or after is None:
        return f"No verdict: {reason}."
    return (
        f"No verdict: {reason}; in equal windows at equal volume, the plain measure is "
        f"{_rounded(before, digits=3)} before and {_rounded(after, digits=3)} after, untested."
    )


def picture(values: Floats, before: int) -> str:
    """One bar for each block, from the lowest value to the highest, and a line at the date.

    >>> picture(np.array([0.0, 0.3, 1.0, 0.6]), before=2)
    '▁▃│█▅'
    """
    heights = (values - values.min()) / (np.ptp(values) or 1) * len(_BARS)
    bars = "".join(_BARS[min(int(height), len(_BARS) - 1)] for height in heights)
    return f"{bars[:before]}│{bars[before:]}"


def _rounded(value: float, sign: str = "", digits: int = 2) -> str:
    return np.format_float_positional(
        round(value, 6), digits, fractional=False, trim="-", sign=bool(sign)
    )
