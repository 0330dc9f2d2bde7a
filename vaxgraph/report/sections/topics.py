"""The topics of the study's current model."""

import polars as pl

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.report import charts
from vaxgraph.report.charts import FULL, HALF, INK, PURPLE, Chart, label, plain, values
from vaxgraph.report.findings import Findings, Topics
from vaxgraph.report.parts import Figure, Finding, Lacking, Panel, Part, Section, Table
from vaxgraph.report.sections import factors
from vaxgraph.report.wording import ENOUGH, FEW, STEP_NAMES, brand_name, count, percent

_IN_CHARTS = 12


def section(found: Findings) -> Section:
    if (topics := found.topics) is None:
        return Section("topics", "Topics", [Lacking("Topics", "a model: `vaxgraph topics fit`")])
    fits = {
        brand_name(own["brand"][0] or ""): own.sort("size", "topic", descending=[True, False])
        for own in topics.table.partition_by("brand")
    }
    maps, stances, times = {}, {}, {}
    for number, (view, table) in enumerate(fits.items(), 1):
        end, largest = f"-{number}" * (len(fits) > 1), table.head(_IN_CHARTS)
        places = table.select("topic", "name", "x", "y", "size", "share")
        maps[view] = [Figure(f"topic-map{end}", _map(table), places)]
        stances[view] = _by_stance(f"topics-by-stance{end}", topics, largest)
        times[view] = _over_time(f"topics-over-time{end}", found, topics, largest)
    largest_ones = f" The {_IN_CHARTS} largest are shown." * any(
        table.height > _IN_CHARTS for table in fits.values()
    )
    parts: list[Part] = [
        _table(topics, fits),
        Panel(
            "Map of topics",
            "Topics that are alike lie close together, and a circle's area is its size. The axes "
            "mean nothing.",
            maps,
            half=True,
        ),
        Panel(
            "Stance by topic",
            f"Shares of each topic's tweets that have a stance.{largest_ones}",
            {view: figures for view, figures in stances.items() if figures},
            half=True,
            caveat=found.stance_caveat,
        ),
        Panel(
            "Topics over time",
            f"Each topic's share of the tweets, by {STEP_NAMES[found.timeline.steps[0]]}, where "
            f"there are {FEW} or more.{largest_ones}",
            {view: figures for view, figures in times.items() if figures},
        ),
    ]
    parts = [
        Lacking(part.title, f"more tweets: {FEW} for each share")
        if isinstance(part, Panel) and not part.views
        else part
        for part in parts
    ]
    parts.append(factors.panel(found, topics))
    return Section("topics", "Topics", parts, _finding(topics, fits), topics.notes)


def _table(topics: Topics, fits: dict[str, pl.DataFrame]) -> Table:
    shown = {view: table.to_dicts() for view, table in fits.items()}
    caption = (
        "Groups of tweets that a model found. A topic goes by its first words until it is renamed, "
        "and words that could point to a person are left out."
    )
    if topics.table["summary"].count():
        caption += " A summary is a model's retelling of what a few tweets claim, true or false."
    if topics.withheld:
        caption += " Summaries that repeat a tweet's words or name someone are not shown."
    return Table("topics", "What the tweets are about", caption, topics.table, shown, "topics")


def _labels(table: pl.DataFrame) -> list[str]:
    return [f"{label(name)}  {topic}" for topic, name in table["topic", "name"].rows()]


def _map(table: pl.DataFrame) -> Chart:
    sizes = (table["size"] / max(table["size"][0], 1)).sqrt()
    bubbles = {
        "type": "scatter",
        "mode": "markers+text",
        "x": values(table["x"]),
        "y": values(table["y"]),
        "text": table["topic"].cast(pl.String).to_list(),
        "textfont": {"color": INK},
        "marker": {
            "size": values((56 * sizes).clip(4)),
            "color": "#cdbbe4",
            "opacity": 0.7,
            "line": {"color": PURPLE, "width": 1},
        },
        "cliponaxis": False,
        "hovertext": [f"{plain(name)}<br>{n:,} tweets" for name, n in table["name", "size"].rows()],
        "hoverinfo": "text",
    }
    hidden = {"visible": False, "fixedrange": True}
    height = max(38 * min(table.height, _IN_CHARTS) + 40, 300)
    return charts.chart([bubbles], HALF, height, xaxis=hidden, yaxis=hidden | {"scaleanchor": "x"})


def _by_stance(name: str, topics: Topics, largest: pl.DataFrame) -> list[Figure]:
    counts = topics.by_stance.pivot("stance", index="topic", values="tweets")
    table = (
        largest.select("topic", "name")
        .join(counts, "topic", maintain_order="left")
        .with_columns(labelled=pl.sum_horizontal(STANCES))
        .filter(pl.col("labelled") >= FEW)
        .with_columns((pl.col(STANCES) / pl.col("labelled")).name.suffix("_share"))
    )
    if table.is_empty():
        return []
    return [Figure(name, charts.stacked_shares(_labels(table), table), table)]


def _over_time(name: str, found: Findings, topics: Topics, largest: pl.DataFrame) -> list[Figure]:
    step = found.timeline.steps[0]
    table = largest.select("topic", "name").join(
        topics.over_time, "topic", maintain_order="left_right"
    )
    steady = table.with_columns(pl.when(pl.col("out_of") >= FEW).then("share"))
    if not steady["share"].count():
        return []
    rows = steady.partition_by("topic")
    names = [found.timeline.name(period, step) for period in rows[0]["period"]]
    trace = charts.grid(
        [values(row["share"]) for row in rows],
        [
            [
                "" if share is None else f"{plain(row['name'][0])}<br>{when}: {percent(share)}"
                for when, share in zip(names, row["share"], strict=True)
            ]
            for row in rows
        ],
        x=names,
        zmin=0,
        zmax=steady["share"].max(),
        colorscale=[[0, "#f6f4f9"], [1, PURPLE]],
        colorbar={"thickness": 8, "outlinewidth": 0, "tickformat": ".0%", "xpad": 4},
    )
    down = charts.rows_axis(_labels(largest))
    chart = found.timeline.chart(
        [trace], step, 24 * len(rows) + 50, width=FULL, hovermode="closest", yaxis=down
    )
    return [Figure(name, chart | {"pixelsOfLabels": 150}, table)]


def _finding(topics: Topics, fits: dict[str, pl.DataFrame]) -> list[Finding]:
    view, table = max(fits.items(), key=lambda fit: fit[1]["size"].sum())
    top = table.row(0, named=True)
    if table["size"].sum() < ENOUGH or top["size"] < FEW:
        return []
    claim = (
        f"The largest of {count(table.height, 'topic')}{f' on {view}' * bool(view)} is "
        f"“{top['name']}”, with {percent(top['share'])} of the tweets."
    )
    doubt = (
        f"The model ({topics.manifest.method}) leaves {percent(top['unassigned_share'])} "
        "unassigned, and another method or number of topics would group the tweets differently."
    )
    return [Finding(claim, doubt)]
