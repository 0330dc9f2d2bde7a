"""The series that each measure is tested on, and whether they hold enough to be tested."""

from dataclasses import dataclass, field

import numpy as np

from vaxgraph.queries.arrays import Flags, Floats, divide
from vaxgraph.queries.verdicts.blocks import LEAST_AUTHORS, LEAST_INTERACTIONS, Blocks, needed
from vaxgraph.queries.verdicts.series import Series

TESTED = ("in_degree", "clustering", "path_length", "homophily")

LEAST_TRIANGLES = 10
LEAST_REACH = 5
LEAST_TIES = 100
LEAST_AGREEMENT = 0.03
# Agreement is a divisor, so it must also stand this many standard errors above zero.
_AGREEMENT_ERRORS = 3
# If errors that repeat make up three quarters of the agreement, accuracy moves four times as much.
_LEVERAGE = 4


@dataclass(frozen=True)
class Evidence:
    """A measure over the blocks that can bear it.

    Each value is corrected for something, such as size. No correction is exact, so where one of
    the `nuisances` moves at the date, a step must also show in the `checks`, which err both ways.
    """

    blocks: Blocks
    values: Floats
    covariate: Floats | None = None
    nuisances: list[Floats] = field(default_factory=list)
    checks: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class Lack:
    """Why a measure cannot be tested."""

    reason: str


def lacking(measure: str, blocks: Blocks, series: Series) -> Lack | None:
    """What keeps a measure from being tested. This needs no thinned view."""
    if not blocks.enough:
        return Lack(
            f"each side of the date needs {needed(7)} blocks in a row of 7, 14 or 28 days, or "
            f"{needed(1)} of one day, each with {LEAST_INTERACTIONS} interactions by "
            f"{LEAST_AUTHORS} authors, and of {blocks.length} there are {blocks.before} before "
            f"and {blocks.after} after"
        )
    if measure == "homophily" and isinstance(found := _homophily(blocks, series), Lack):
        return found
    if measure == "clustering" and (mean := series["triangles, full"].mean()) < LEAST_TRIANGLES:
        return Lack(f"the mean block has {mean:.1f} triangles, and {LEAST_TRIANGLES} are needed")
    if measure == "path_length" and (mean := series["reach, full"].mean()) < LEAST_REACH:
        return Lack(f"the mean author's paths reach {mean:.1f} users, and {LEAST_REACH} are needed")
    return None


def evidence(measure: str, blocks: Blocks, series: Series) -> Evidence | Lack:
    if lack := lacking(measure, blocks, series):
        return lack
    if measure == "homophily":
        return _homophily(blocks, series)
    pace = np.log(series["pace"])
    if measure == "in_degree":
        thinned = [series[f"in_degree, equal {what}"] for what in ("pace", "volume")]
        return Evidence(blocks, thinned[0], pace, [pace, np.log(series["interactions"])], thinned)
    # The thinned view is there whenever the pace moved.
    views = [
        series[name] for name in (f"{measure}, full", f"{measure}, equal pace") if name in series
    ]
    return Evidence(blocks, views[0], pace, [pace], views)


def _homophily(blocks: Blocks, series: Series) -> Evidence | Lack:
    if "between" not in series:
        return Lack("tweets of one stance cannot show how stances mix")
    between, within = series["between"], series.get("within")
    what = "the attribute" if within is None else "a stance"
    needs: dict[str, Flags] = {
        f"{LEAST_TIES} ties between users who have {what}": series["labelled_ties"] >= LEAST_TIES,
        "ties in more than one group": np.isfinite(between),
    }
    if within is not None:
        # By chance alone, agreement among three stances has a variance of a half for each pair.
        error = np.sqrt(divide(np.full_like(within, 0.5), series["further_tweets"]))
        needs["enough agreement among each user's stance labels to correct their errors"] = (
            within >= np.maximum(LEAST_AGREEMENT, _AGREEMENT_ERRORS * error)
        )
    usable = np.ones(len(blocks), bool)
    for need, met in needs.items():
        usable &= met
        if not (run := blocks.narrowed(usable)).enough:
            return _too_few(run, need)
    between = between[run.within(blocks)]
    if within is None:
        return Evidence(run, between)
    within = within[run.within(blocks)]
    if np.mean(np.abs(between) > within) > 1 / 4:
        return Lack(
            "users' stance labels agree more with their partners' than with their own, "
            "so their errors cannot be corrected"
        )
    # The correction takes the labels' agreement for their accuracy. The checks suppose that
    # accuracy stayed as it was, and that it moved more than agreement did.
    usual = within.mean()
    checks = [between / usual, between / usual * (usual / within) ** _LEVERAGE]
    return Evidence(run, (between / within).clip(-1, 1), None, [within], checks)


def _too_few(run: Blocks, need: str) -> Lack:
    return Lack(
        f"each side of the date needs {needed(run.days)} blocks of {run.length} in a row with "
        f"{need}, and there are {run.before} before and {run.after} after"
    )
