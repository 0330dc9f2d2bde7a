"""How often the verdicts of `compare` are wrong, on generated studies whose truth is known."""

from pathlib import Path

import click
import numpy as np

from benchmarks.studies import HALVES, NOTHING, SPANS, WORLDS, Measured, measured
from vaxgraph.queries.verdicts.decide import CHANGED, GRADUAL, SIZE, Finding, decide
from vaxgraph.queries.verdicts.evidence import TESTED, Evidence, evidence

STEPS = (HALVES, "triangle closing doubles", "returning to partners doubles")


def judged(studies: list[Measured], errors: str | None) -> list[dict[str, Finding]]:
    """Each study's findings, without the measures that got no verdict."""
    series = [each.series | each.relabelled.get(errors, {}) for each in studies]
    found = [decide([(each.blocks, own)])[0] for each, own in zip(studies, series, strict=True)]
    return [{name: f for name, f in each.items() if isinstance(f, Finding)} for each in found]


def count(
    findings: list[dict[str, Finding]], verdicts: set[str], measure: str | None = None
) -> int:
    """The studies that give one of these verdicts to the measure, or else to any."""
    return sum(
        any(f.verdict in verdicts for name, f in each.items() if measure in (None, name))
        for each in findings
    )


def side_difference(studies: list[Measured], measure: str) -> float:
    """After minus before, in the mean of all studies, where drift cancels.

    Homophily's comes from the planted camps, which no verdict sees.
    """
    steps = []
    for each in studies:
        found = evidence(measure, each.blocks, each.series)
        if measure == "homophily" or isinstance(found, Evidence):
            values = each.planted["between"] if measure == "homophily" else found.values
            before, after = np.split(values, [each.blocks.before])
            steps.append(after.mean() - before.mean())
    return float(np.mean(steps))


def alarms(studies: list[Measured], errors: str | None = None) -> list[object]:
    findings = judged(studies, errors)
    without = [sum(name not in each for each in findings) for name in TESTED]
    return [*(count(findings, {v}) for v in (CHANGED, GRADUAL, SIZE)), "/".join(map(str, without))]


def power(findings: list[dict[str, Finding]], measure: str, truth: float) -> list[object]:
    low, high = np.array([each[measure].step.interval() for each in findings if measure in each]).T
    return [
        count(findings, {CHANGED}, measure),
        count(findings, {CHANGED, GRADUAL}, measure),
        f"{truth:+.3f}",
        f"{np.median(high - low):.3f}",
        f"{np.sum((low <= truth) & (truth <= high))} of {len(low)}",
    ]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


@click.command(help=__doc__)
@click.option("--studies", default=200, help="For each row.")
@click.option("--first-seed", default=1000, help="The procedure was tuned on seeds below 40.")
@click.option("--days", multiple=True, type=click.Choice(SPANS), default=list(SPANS))
@click.option("--world", "worlds", multiple=True, type=click.Choice(WORLDS), default=list(WORLDS))
@click.option("--keep", type=Path, help="Keep the block series here, and use those that are there.")
def main(studies: int, first_seed: int, days: list[int], worlds: list[str], keep: Path) -> None:
    seeds = range(first_seed, first_seed + studies)
    cells = {(w, d): measured(w, d, seeds, keep) for w in worlds for d in days}
    row("Truth", "Days", CHANGED, GRADUAL, SIZE, f"no verdict ({'/'.join(TESTED)})")
    for (world, length), cell in cells.items():
        if world not in STEPS:
            row(world, length, *alarms(cell))
        for errors in cell[0].relabelled if world == NOTHING else ():
            row(f"{world}, {errors}", length, *alarms(cell, errors))
    row("Truth", "Days", "Measure", CHANGED, f"or {GRADUAL}", "Step", "Width", "Interval holds it")
    for (world, length), cell in cells.items():
        if world not in STEPS:
            continue
        # Circles of partners take months to form, which is a trend in every row and no step.
        calm = cells.get((NOTHING, length)) or measured(NOTHING, length, seeds, keep)
        truths = {
            name: side_difference(cell, name) - side_difference(calm, name) for name in TESTED
        }
        findings = judged(cell, None)
        for measure, truth in truths.items():
            row(world, length, measure, *power(findings, measure, truth))
        for errors in cell[0].relabelled:
            found = power(judged(cell, errors), "homophily", truths["homophily"])
            row(f"{world}, {errors}", length, "homophily", *found)


if __name__ == "__main__":
    main()
