"""The rows of the calibration, and the block series of their generated studies."""

import pickle
import zlib
from dataclasses import dataclass
from pathlib import Path

from benchmarks.simulation import Errors, World, simulate
from vaxgraph.queries.verdicts.blocks import Blocks, choose
from vaxgraph.queries.verdicts.homophily import homophily
from vaxgraph.queries.verdicts.series import Series, block_series

# Days before and after the date that lead to each block length: the Persian study's 16 and 7
# months, then eight months, four months and six weeks.
SPANS = {28: (486, 212), 14: (122, 122), 7: (61, 61), 1: (21, 21)}

NOTHING, HALVES = "nothing changes", "preference halves"
WORLDS = {
    NOTHING: World(),
    "a smooth trend": World(
        volume=(1, 3), preference=(0.6, 0.4), closing=(0.18, 0.32), smooth=True
    ),
    "three times the volume": World(volume=(1, 3)),
    "three times the people": World(people=(1, 3), accounts=1_000),
    HALVES: World(preference=(0.5, 0.25)),
    "triangle closing doubles": World(closing=(0.25, 0.5)),
    "returning to partners doubles": World(returning=(0.2, 0.4)),
    "a third of the people": World(people=(3, 1), accounts=1_000),
    "a slow start": World(slow_start=True),
    "nothing changes, 20,000 tweets": World(tweets=20_000, accounts=800),
    "three times the volume, 20,000 tweets": World(volume=(1, 3), tweets=20_000, accounts=800),
    "nothing changes, 6,000 tweets": World(tweets=6_000, accounts=400),
    "three times the volume, 6,000 tweets": World(volume=(1, 3), tweets=6_000, accounts=400),
}
HALF = (0.5, 0.5)
# The studies of NOTHING and HALVES are labelled again in each of these ways, at the longest span.
ERRORS = {
    "errors grow": Errors(wrong=(0.3, 0.42), smooth=True),
    "errors jump": Errors(wrong=(0.35, 0.45)),
    "errors repeat": Errors(repeating=HALF),
    "errors repeat and grow": Errors(wrong=(0.3, 0.42), repeating=HALF, smooth=True),
    "errors repeat and jump": Errors(wrong=(0.35, 0.45), repeating=HALF),
    "errors start to repeat": Errors(repeating=(0, 0.5)),
}


@dataclass(frozen=True)
class Measured:
    blocks: Blocks
    series: Series
    # Homophily by the planted camps, and by the labels of each kind of error.
    planted: Series
    relabelled: dict[str, Series]


def measure(world: str, days: int, seed: int) -> Measured:
    stream = [seed, days, zlib.crc32(world.encode())]
    debate = simulate(WORLDS[world], *SPANS[days], [*stream, 0])
    activity = debate.labelled(Errors(), [*stream, 1])
    blocks = choose(activity)
    if not blocks.enough:
        return Measured(blocks, {}, {}, {})
    inside = debate.interactions.between(blocks.first, blocks.end)
    relabelled = {
        name: homophily(blocks, inside, debate.labelled(errors, [*stream, 2 + number]).labels)
        for number, (name, errors) in enumerate(ERRORS.items())
        if world in (NOTHING, HALVES) and days == max(SPANS)
    }
    planted = homophily(blocks, inside, debate.camp)
    return Measured(blocks, block_series(activity, blocks, seed), planted, relabelled)


def measured(world: str, days: int, seeds: range, keep: Path | None) -> list[Measured]:
    """Simulating is what takes time, so the series can be kept for another try of the tests."""
    path = keep and keep / f"{world} {days} {seeds.start}-{seeds.stop}.pickle"
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    studies = [measure(world, days, seed) for seed in seeds]
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(studies))
    return studies
