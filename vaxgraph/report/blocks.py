"""The block series behind each verdict, as the marks of a small SVG picture."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

_LEFT, _TOP = 56, 8


class Mark(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "end"


@dataclass(frozen=True)
class BlockChart:
    WIDTH: ClassVar = 560
    HEIGHT: ClassVar = 100
    BOTTOM: ClassVar = 78

    dots: list[Mark]
    lines: list[str]  # the points of the fit on each side
    split: float
    labels: list[Mark]


def draw_blocks(table: pl.DataFrame) -> dict[str, BlockChart]:
    """A picture for each measure that has a series."""
    return {rows["measure"][0]: _draw(rows) for rows in table.partition_by("measure")}


def _draw(blocks: pl.DataFrame) -> BlockChart:
    values = blocks.select("value", "fitted").to_numpy()
    low, high = values.min(), values.max()
    dot, fit = np.interp(values, [low, high], [BlockChart.BOTTOM, _TOP]).round(1).T
    edges = np.linspace(_LEFT, BlockChart.WIDTH, blocks.height + 1).round(1)
    x = ((edges[1:] + edges[:-1]) / 2).round(1)
    before = blocks.filter(side="before").height
    points = [f"{across},{down}" for across, down in zip(x, fit, strict=True)]
    about = "{first} to {last}: {value:.3g}, from {interactions:,} interactions".format_map
    baseline = BlockChart.HEIGHT - 4
    return BlockChart(
        dots=[Mark(*each) for each in zip(x, dot, map(about, blocks.to_dicts()), strict=True)],
        lines=[" ".join(points[:before]), " ".join(points[before:])],
        split=edges[before],
        labels=[
            Mark(_LEFT - 6, _TOP + 4, f"{high:.3g}"),
            Mark(_LEFT - 6, BlockChart.BOTTOM + 4, f"{low:.3g}"),
            Mark(edges[0], baseline, blocks["first"][0], "start"),
            Mark(edges[before], baseline, blocks["first"][before], "middle"),
            Mark(edges[-1], baseline, blocks["last"][-1]),
        ],
    )
