"""The look that all charts share, and the kinds that recur. A chart is Plotly's, as plain data."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.report.wording import percent, printable

Chart = dict[str, Any]
Trace = dict[str, Any]

INK, MUTED, RULE = "#1c2230", "#5a6274", "#e4e7ec"
# Red, blue and green mean a stance everywhere, so all else is slate, amber or purple.
SLATE, AMBER, PURPLE = "#8791a5", "#b87400", "#6a3d9a"
FONT = "system-ui, 'Segoe UI', Roboto, Vazirmatn, 'Noto Sans Arabic', Tahoma, sans-serif"
SYMBOLS = dict.fromkeys(COLOURS, "circle") | {"anti": "diamond", "neutral": "square"}
FULL, HALF = 960, 520
SHARE_AXIS = {"tickformat": ".0%", "rangemode": "tozero"}

_LONGEST_LABEL = 34
_STANCE_COLOURS = {name: COLOURS[name] for name in STANCES}
# With less green than this, a colour needs white letters.
_DARK = 120


def plain(text: str) -> str:
    """Keep a user's words from being read as Plotly's markup or turning the words around them.

    >>> plain("<b>")
    '\\u2068&lt;b&gt;\\u2069'
    """
    escaped = html.escape(printable(text), quote=False)
    return f"\N{FIRST STRONG ISOLATE}{escaped}\N{POP DIRECTIONAL ISOLATE}"


def label(text: str) -> str:
    """`plain`, and short enough for an axis."""
    return plain(text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…")


def values(column: pl.Series) -> list[Any]:
    return (column.round_sig_figs(5) if column.dtype.is_float() else column).to_list()


def chart(traces: list[Trace], width: int, height: int, legend: bool = False, **own: Any) -> Chart:
    """`width` is that of a file. In the page a chart takes the room that it has."""
    layout = {
        "width": width,
        "height": height + 26 * legend,
        "font": {"family": FONT, "size": 12, "color": MUTED},
        "hoverlabel": {"bgcolor": "white", "bordercolor": RULE, "font": {"color": INK}},
        "margin": {"l": 12, "r": 20, "t": 34 if legend else 8, "b": 28},
        "dragmode": False,
        "showlegend": legend,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "traceorder": "normal",
            "itemsizing": "constant",
            "font": {"color": INK},
        },
    }
    return {"data": traces, "layout": layout | own}


def axis(title: str = "", **own: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": 12}, "standoff": 8},
        "automargin": True,
        "fixedrange": True,
        "gridcolor": RULE,
        "zeroline": False,
        **own,
    }


def rows_axis(labels: Sequence[str]) -> dict[str, Any]:
    """Rows from the top down, at 0, 1, 2... Two rows may have the same label."""
    return axis(
        tickvals=list(range(len(labels))),
        ticktext=list(labels),
        range=[len(labels) - 0.5, -0.5],
        showgrid=False,
        ticks="",
        tickfont={"color": INK},
        ticklabelstandoff=6,
    )


def bars(labels: Sequence[str], lengths: pl.Series, texts: Sequence[str], colour: str) -> Chart:
    """One bar for each row, with its value written at its end."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values(lengths),
        "text": list(texts),
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {"color": colour},
    }
    longest = max(values(lengths)) or 1
    across = {"visible": False, "fixedrange": True, "range": [0, 1.2 * longest]}
    margin, down = {"l": 12, "r": 4, "t": 4, "b": 0}, rows_axis(labels)
    return chart([trace], HALF, 22 * len(labels) + 4, margin=margin, xaxis=across, yaxis=down)


def stacked_shares(
    labels: Sequence[str], table: pl.DataFrame, colours: Mapping[str, str] = _STANCE_COLOURS
) -> Chart:
    """For each row of a table, a bar that is cut into its `NAME_share` columns."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": values(table[f"{name}_share"]),
            "text": [percent(share) for share in table[f"{name}_share"]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": "white" if int(colour[3:5], 16) < _DARK else INK},
            "customdata": table[name].to_list(),
            "hovertemplate": "%{x:.1%} (%{customdata:,})",
            "marker": {"color": colour, "line": {"color": "white", "width": 1}},
        }
        for name, colour in colours.items()
    ]
    return chart(
        traces,
        HALF,
        38 * len(labels) + 12,
        legend=True,
        barmode="stack",
        margin={"l": 12, "r": 4, "t": 34, "b": 0},
        uniformtext={"mode": "hide", "minsize": 11},
        xaxis={"visible": False, "fixedrange": True, "range": [0, 1]},
        yaxis=rows_axis(labels),
    )


def with_size(name: str, tweets: int) -> str:
    """The label of a row, above the number of tweets that it rests on."""
    return f'{label(name)}<br><span style="font-size:10px;color:{MUTED}">{tweets:,} tweets</span>'


def marker(name: str, size: int = 7) -> dict[str, Any]:
    return {"color": COLOURS[name], "symbol": SYMBOLS[name], "size": size}


def grid(cells: list[list[float | None]], hover: list[list[str]], **own: Any) -> Trace:
    return {
        "type": "heatmap",
        "z": cells,
        "hovertext": hover,
        "hoverinfo": "text",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
        **own,
    }
