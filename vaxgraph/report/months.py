"""The axis of months that the charts share, in either calendar."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vaxgraph.report.findings import Findings
from vaxgraph.report.style import INK, RULE, plain

_LONGEST_MONTH = 31
_BUSY_QUANTILES = (0.1, 0.9)
_BUSY_MARGIN = 6
_WORTH_HIDING = 18


@dataclass(frozen=True)
class Months:
    """Month number `i` covers the positions from `i - 0.5` to `i + 0.5`."""

    names: list[str]
    split_at: float | None
    split_label: str
    # The first and last month on view at the start: all of them, unless most are nearly empty.
    shown: tuple[int, int]

    @classmethod
    def of(cls, findings: Findings) -> "Months":
        table = findings.stance.table.sort("start")
        starts, day = table["start"], findings.split_day
        split_at = None
        if day is not None and (month := int((starts <= day).sum()) - 1) >= 0:
            length = starts.diff().dt.total_days().shift(-1).fill_null(_LONGEST_MONTH)[month]
            split_at = month - 0.5 + (day - starts[month]).days / length
        shown = _busy(table["tweets"].fill_null(0).to_list(), split_at)
        return cls(table["period"].to_list(), split_at, findings.split or str(day), shown)

    @property
    def zoomed(self) -> bool:
        return self.shown != (0, len(self.names) - 1)

    def layout(self) -> dict[str, Any]:
        """Return the x axis and the mark of the split."""
        axis = {
            "type": "category",
            "categoryorder": "array",
            "categoryarray": self.names,
            "range": [self.shown[0] - 0.5, self.shown[1] + 0.5],
            "fixedrange": True,
            "showgrid": False,
            "tickangle": 0,
            "ticks": "outside",
            "tickcolor": RULE,
            "linecolor": RULE,
            "showline": True,
        }
        if self.split_at is None:
            return {"xaxis": axis}
        at = self.split_at
        # The white line underneath keeps the mark visible on dark bars.
        marks = [
            {"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper", "line": line}
            for line in ({"color": "white", "width": 2}, {"color": INK, "width": 2, "dash": "dot"})
        ]
        label = {
            "text": f"split {plain(self.split_label)}",
            "x": at,
            "y": 1,
            "yref": "paper",
            "yanchor": "bottom",
            "showarrow": False,
            "font": {"color": INK, "size": 12},
        }
        return {"xaxis": axis, "shapes": marks, "annotations": [label]}


def _busy(tweets: list[int], split_at: float | None) -> tuple[int, int]:
    """Return the months around most of the tweets and the split, if that hides many others.

    >>> _busy([1] * 100 + [500] * 10, None), _busy([5] * 110, None)
    ((94, 109), (0, 109))
    """
    last = len(tweets) - 1
    if not sum(tweets):
        return 0, last
    busy = np.searchsorted(np.cumsum(tweets) / sum(tweets), _BUSY_QUANTILES).tolist()
    if split_at is not None:
        busy.append(round(split_at))
    start, end = max(min(busy) - _BUSY_MARGIN, 0), min(max(busy) + _BUSY_MARGIN, last)
    return (start, end) if last - (end - start) >= _WORTH_HIDING else (0, last)
