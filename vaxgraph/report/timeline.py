"""The axis of time that the charts share, in either calendar."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import polars as pl

from vaxgraph.core.calendar import Calendar
from vaxgraph.report.charts import FULL, INK, RULE, Chart, Trace, chart
from vaxgraph.report.wording import day_name, period_name

_BUSY_QUANTILES = (0.02, 0.98)
_BUSY_MARGIN = timedelta(90)
_WORTH_HIDING = 540
_MOST_TICKS, _NAME_HEIGHT = 10, 14
_STRIDES = (1, 2, 3, 6, 12, 24, 60, 120)


@dataclass(frozen=True)
class Timeline:
    """Period number `i` covers the positions from `i - 0.5` to `i + 0.5`."""

    days: pl.Series
    calendar: Calendar
    split: date | None
    # The days on view at the start: all of them, unless most are nearly empty.
    busy: tuple[date, date]

    @classmethod
    def of(cls, daily: pl.DataFrame, calendar: Calendar, split: date | None) -> "Timeline":
        """From each day's `start` and its `relevant` tweets."""
        days, tweets = daily["start"], daily["relevant"].fill_null(0).to_numpy()
        busy = days[0], days[-1]
        if tweets.sum():
            ends = np.searchsorted(tweets.cumsum() / tweets.sum(), _BUSY_QUANTILES)
            held = [*days.gather(ends), *filter(None, [split])]
            first = max(min(held) - _BUSY_MARGIN, days[0])
            last = min(max(held) + _BUSY_MARGIN, days[-1])
            busy = (first, last) if len(days) - (last - first).days >= _WORTH_HIDING else busy
        return cls(days, calendar, split, busy)

    @property
    def cropped(self) -> bool:
        return self.busy != (self.days[0], self.days[-1])

    @property
    def steps(self) -> tuple[str, ...]:
        """The steps that suit the time on view, the best first."""
        days = (self.busy[1] - self.busy[0]).days
        if days > 150:
            return "month", "ten-days"
        return ("ten-days", "day") if days > 45 else ("day", "ten-days")

    def name(self, period: str, step: str) -> str:
        name = period_name(period, self.calendar, short=True)
        return f"ten days from {name}" if step == "ten-days" else name

    def chart(self, traces: list[Trace], step: str, height: int, **own: Any) -> Chart:
        """A chart whose traces have a `y` for every period, unless they bring their own `x`."""
        periods = self._periods(step)
        names = [
            self.name(period, step) for period in periods["period"].unique(maintain_order=True)
        ]
        across = {
            "type": "category",
            "categoryorder": "array",
            "categoryarray": names,
            "anchor": "free",
            "position": 0,
            "fixedrange": True,
            "showgrid": False,
            "tickangle": 0,
            "ticks": "outside",
            "tickcolor": RULE,
            "showline": True,
            "linecolor": RULE,
            **self._span(step, *self.busy),
        }
        layout = {"xaxis": across, "hovermode": "x unified", "hoversubplots": "axis", **own}
        placed = [trace if "x" in trace else {**trace, "x0": names[0]} for trace in traces]
        made = chart(placed, layout.pop("width", FULL), height, **layout)
        if self.split:
            mark_split(
                made, self._place(self.split, step), day_name(self.split, self.calendar, short=True)
            )
        if self.cropped:
            made["whole"] = self._span(step, self.days[0], self.days[-1])
        return made

    @cached_property
    def _known(self) -> dict[str, pl.DataFrame]:
        return {}

    def _periods(self, step: str) -> pl.DataFrame:
        """Each day's `period`, its `start` and its `number`."""
        if step not in self._known:
            periods = self.calendar.periods(self.days, step)
            self._known[step] = periods.with_columns(number=pl.col("period").rle_id())
        return self._known[step]

    def _span(self, step: str, first: date, last: date) -> dict[str, Any]:
        shown = self._periods(step).filter(pl.col("day").is_between(first, last))
        periods = shown.unique("number", maintain_order=True).select("number", "period").rows()
        months = [(n, period[:7]) for n, period in periods if period[7:] in ("", "-01")]
        if step != "month" and len(months) < 3:
            chosen = periods[:: ceil(len(periods) / _MOST_TICKS * 1.5)]
            ticks = [(n, period_name(period, self.calendar, short=True)) for n, period in chosen]
        else:
            stride = next((n for n in _STRIDES if len(months) <= n * _MOST_TICKS), len(months))
            ticks = [
                (
                    n - 0.5 * (step != "month"),
                    month[:4] if stride >= 12 else period_name(month, self.calendar, short=True),
                )
                for n, month in months
                if (int(month[:4]) * 12 + int(month[5:]) - 1) % stride == 0
            ]
        return {
            "range": [periods[0][0] - 0.5, periods[-1][0] + 0.5],
            "tickvals": [place for place, _ in ticks],
            "ticktext": [text for _, text in ticks],
        }

    def _place(self, day: date, step: str) -> float:
        """Where a day begins."""
        periods = self._periods(step)
        number: int = periods.filter(day=day)["number"][0]
        days = periods.filter(number=number)["day"].to_list()
        return number - 0.5 + days.index(day) / len(days)


def mark_split(made: Chart, at: float, text: str) -> None:
    """Add a dotted line, and make room for its name between the plot and the legend."""
    layout = made["layout"]
    # The white line underneath keeps the mark visible on dark bars.
    lines = ({"color": "white", "width": 1.5}, {"color": INK, "width": 1.5, "dash": "dot"})
    place = {"x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper"}
    name = {"text": text, "x": at, "y": 1, "yref": "paper", "yanchor": "bottom"}
    look = {"showarrow": False, "font": {"color": INK, "size": 11}}
    layout["shapes"] = [{"type": "line", "line": line, **place} for line in lines]
    layout["annotations"] = [*layout.get("annotations", []), name | look]
    margin = layout["margin"]
    layout["legend"]["y"] += _NAME_HEIGHT / (layout["height"] - margin["t"] - margin["b"])
    layout["height"] += _NAME_HEIGHT
    margin["t"] += _NAME_HEIGHT
