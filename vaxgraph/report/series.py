"""Charts by month. A month without data is a gap, never a zero."""

from typing import Any

import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.report.months import Months
from vaxgraph.report.style import RULE, SYMBOLS, Figure, layout

# Under this many tweets or users, a share can be 18 points off by chance alone.
FEW = 30
_SHARE_AXIS = {"tickformat": ".0%"}


def stance_chart(table: pl.DataFrame, months: Months) -> Figure:
    """Return the share of each stance as lines, above bars of the number of tweets."""
    table = table.sort("start")
    enough = pl.col("labelled") >= FEW
    traces: list[dict[str, Any]] = []
    for stance in STANCES:
        share, colour = pl.col(f"{stance}_share"), COLOURS[stance]
        points = table.select(
            "period",
            share=share,
            line=pl.when(enough).then(share),
            fill=pl.when(enough).then(pl.lit(colour)).otherwise(pl.lit("white")),
            counts=pl.concat_list(stance, "labelled"),
        ).to_dict(as_series=False)
        common = {"type": "scatter", "x": points["period"], "name": stance}
        line = {"mode": "lines", "line": {"color": colour, "width": 2.5}, "hoverinfo": "skip"}
        marker = {"symbol": SYMBOLS[stance], "size": 7, "line": {"color": colour, "width": 1.2}}
        traces += [
            {**common, **line, "y": points["line"]},
            {
                **common,
                "mode": "markers",
                "y": points["share"],
                "marker": {**marker, "color": points["fill"]},
                "cliponaxis": False,
                "customdata": points["counts"],
                "hovertemplate": "%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
            },
        ]
    volume = {
        "type": "bar",
        "name": "tweets",
        "x": table["period"].to_list(),
        "y": table["tweets"].to_list(),
        "yaxis": "y2",
        "marker": {"color": "#9aa3b5"},
        "hovertemplate": "%{y:,}",
    }
    figure = _figure(
        [*traces, volume],
        months,
        yaxis=_axis("Share of labelled tweets", domain=[0.28, 1], **_SHARE_AXIS),
        yaxis2=_axis("Tweets", domain=[0, 0.19], nticks=3, tickformat="~s"),
        hoversubplots="axis",
    )
    figure["layout"]["xaxis"]["anchor"] = "y2"
    return figure


def class_chart(table: pl.DataFrame, months: Months) -> Figure:
    """Return each month's authors as stacked shares, thin where they are few."""
    table = table.sort("month")
    widths = [0.8 if (users or 0) >= FEW else 0.3 for users in table["users"]]
    bars = [
        {
            **_bars(name, table["month"], table[f"{name}_share"]),
            "width": widths,
            "customdata": table.select(name, "users").rows(),
            "hovertemplate": "%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
        }
        for name in CLASSES
    ]
    return _figure(bars, months, yaxis=_axis("Share of authors", range=[0, 1], **_SHARE_AXIS))


def influencer_chart(table: pl.DataFrame, months: Months) -> Figure:
    """Return how many of each month's influencers are in each class."""
    counts = table.group_by("month").agg(**{c: (pl.col("class") == c).sum() for c in CLASSES})
    counts = counts.sort("month")
    bars = [
        {**_bars(name, counts["month"], counts[name]), "hovertemplate": "%{y}"} for name in CLASSES
    ]
    return _figure(bars, months, yaxis=_axis("Influencers", nticks=5))


def _bars(name: str, months: pl.Series, heights: pl.Series) -> dict[str, Any]:
    return {
        "type": "bar",
        "name": name,
        "x": months.to_list(),
        "y": heights.to_list(),
        "marker": {"color": COLOURS[name]},
    }


def _axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": 12}, "standoff": 12},
        "rangemode": "tozero",
        "fixedrange": True,
        "gridcolor": RULE,
        "zeroline": False,
        **settings,
    }


def _figure(traces: list[dict[str, Any]], months: Months, **settings: Any) -> Figure:
    return {
        "data": traces,
        "layout": layout(
            margin={"l": 66, "r": 20, "t": 24, "b": 32},
            showlegend=False,
            hovermode="x unified",
            barmode="stack",
            bargap=0.2,
            **months.layout(),
            **settings,
        ),
    }
