"""What a page is made of. Each figure is defined once, for the page and for files alike."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from vaxgraph.core.rendering import as_csv
from vaxgraph.report.charts import INK, MUTED, Chart, plain

_CAPTION_SIZE, _LINE = 12, 16
_LETTER_WIDTH = 6.2


@dataclass(frozen=True)
class Figure:
    # Also its files' name, so it holds none of the user's words.
    name: str
    chart: Chart
    table: pl.DataFrame
    label: str = ""


@dataclass(frozen=True)
class Panel:
    """Figures under one heading. Those of a view stand side by side, and several views are tabs."""

    title: str
    caption: str
    views: Mapping[str, Sequence[Figure]]
    half: bool = False
    # The template of any controls that go with the figures.
    controls: str = ""
    # Said once at the head of the section, and in each file.
    caveat: str = ""

    @classmethod
    def of(cls, title: str, caption: str, *figures: Figure, **own: Any) -> "Panel":
        return cls(title, caption, {"": figures}, **own)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    table: pl.DataFrame
    # What the page shows of it, through the template of this name.
    shown: Any
    template: str = "table"
    half: bool = False


@dataclass(frozen=True)
class Cells:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # How many columns, from the right, hold numbers.
    numbers: int = 0
    # What a reader must see with the numbers.
    below: Sequence[str] = ()


@dataclass(frozen=True)
class Lacking:
    """One line in place of a figure."""

    title: str
    needs: str


@dataclass(frozen=True)
class Finding:
    claim: str
    doubt: str


Part = Panel | Table | Lacking


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    parts: Sequence[Part]
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()

    @property
    def caveat(self) -> str:
        return next((p.caveat for p in self.parts if isinstance(p, Panel) and p.caveat), "")


def pictures(sections: Sequence[Section]) -> dict[str, dict[str, Any]]:
    """Each chart by name, with the `frame` that lets it stand alone in a file."""
    return {
        figure.name: {**figure.chart, "frame": _frame(figure, panel, view)}
        for panel, view, figure in _figures(sections)
    }


def sheets(sections: Sequence[Section]) -> dict[str, str]:
    """The data of each figure and table, as CSV."""
    tables = {figure.name: figure.table for _, _, figure in _figures(sections)}
    tables |= {p.name: p.table for s in sections for p in s.parts if isinstance(p, Table)}
    rounded = pl.selectors.float().round_sig_figs(6)
    return {name: as_csv(table.with_columns(rounded), excel=True) for name, table in tables.items()}


def _figures(sections: Sequence[Section]) -> Iterator[tuple[Panel, str, Figure]]:
    for panel in (part for each in sections for part in each.parts if isinstance(part, Panel)):
        for view, figures in panel.views.items():
            yield from ((panel, view, figure) for figure in figures)


def _frame(figure: Figure, panel: Panel, view: str) -> dict[str, Any]:
    """A file has no heading or caption around it, so they go above the chart."""
    layout = figure.chart["layout"]
    width = layout["width"]
    heading = " · ".join(filter(None, [panel.title, view, figure.label]))
    title, caption = (
        textwrap.wrap(text, int((width - 24) / letter))
        for text, letter in (
            (heading, 1.45 * _LETTER_WIDTH),
            (f"{panel.caption} {panel.caveat}", _LETTER_WIDTH),
        )
    )
    above = round(_LINE * (1.25 * len(title) + len(caption)) + 20)
    small = f'<span style="font-size:{_CAPTION_SIZE}px;color:{MUTED}">{{}}</span>'
    lines = [*(f"<b>{plain(t)}</b>" for t in title), *(small.format(plain(t)) for t in caption)]
    return {
        "height": layout["height"] + above,
        "margin": {**layout["margin"], "t": layout["margin"]["t"] + above},
        "title": {
            "text": "<br>".join(lines),
            "font": {"size": 13, "color": INK},
            "x": 12 / width,
            "xanchor": "left",
            "y": 1 - 22 / (layout["height"] + above),
            "yanchor": "top",
        },
    }
