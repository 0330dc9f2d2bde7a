"""How much was said about vaccines, and when."""

from typing import Any

import polars as pl

from vaxgraph.report.charts import INK, SHARE_AXIS, SLATE, axis, values
from vaxgraph.report.findings import Findings
from vaxgraph.report.parts import Figure, Finding, Lacking, Panel, Part, Section
from vaxgraph.report.wording import ENOUGH, FEW, STEP_NAMES, count, percent, period_name

_TITLE = "Tweets about vaccines"


def section(found: Findings) -> Section:
    return Section("attention", "Attention", [_panel(found)], [_finding(found)])


def _panel(found: Findings) -> Part:
    if not found.held["relevant"]:
        return Lacking(
            _TITLE, "a tweet that matches a keyword, or files loaded with --all-relevant"
        )
    caption = "Bars count the tweets about vaccines."
    if with_share := found.held["relevant"] < found.held["tweets"]:
        caption += (
            f" The line is their share of all collected tweets, where those are {FEW} or more."
        )
    caption += " Retweets are left out." * bool(found.held["retweet_share"])
    views = {
        f"By {STEP_NAMES[step]}": [_figure(found, step, table, with_share)]
        for step, table in found.relevance.items()
    }
    return Panel(_TITLE, caption, views)


def _figure(found: Findings, step: str, table: pl.DataFrame, with_share: bool) -> Figure:
    bars: dict[str, Any] = {
        "type": "bar",
        "name": "about vaccines",
        "y": values(table["relevant"]),
        "marker": {"color": SLATE},
        "hovertemplate": "%{y:,}",
    }
    counts = axis("Tweets", domain=[0, 0.5 if with_share else 1], separatethousands=True)
    traces, axes = [bars], {"yaxis": counts}
    if with_share:
        line = {
            "type": "scatter",
            "name": "share of all",
            "mode": "lines" if table.height > 60 else "lines+markers",
            "y": values(table.select(pl.when(pl.col("tweets") >= FEW).then("share")).to_series()),
            "yaxis": "y2",
            "line": {"color": INK, "width": 1 if step == "day" else 2},
            "hovertemplate": "%{y:.1%}",
        }
        traces.append(line)
        axes["yaxis2"] = axis("Share of all", domain=[0.58, 1], nticks=5, **SHARE_AXIS)
    bargap = 0 if table.height > 200 else 0.2
    chart = found.timeline.chart(traces, step, 320 if with_share else 220, bargap=bargap, **axes)
    return Figure(f"relevant-share-by-{step}", chart, table)


def _finding(found: Findings) -> Finding:
    tweets, relevant = found.held["tweets"], found.held["relevant"]
    if relevant < ENOUGH:
        return Finding(
            f"The study holds {count(tweets, 'tweet')}, {relevant:,} of them about vaccines.",
            f"A finding needs {ENOUGH} of those, so none is claimed.",
        )
    claim = f"All {relevant:,} tweets count as being about vaccines"
    doubts = ["This describes the collection, not public opinion."]
    if relevant < tweets:
        claim = f"{percent(relevant / tweets)} of {tweets:,} tweets are about vaccines"
        if found.around is not None and found.around["mean"].count() == 2 and _both_sides(found):
            before, after = map(percent, found.around["mean"])
            aside = ", retweets aside," * bool(found.held["retweet_share"])
            daily = f"On an average day{aside} the share was {before} before the split"
            doubts.insert(0, f"{daily} and {after} after.")
    step, table = next(iter(found.relevance.items()))
    busiest = table.filter(pl.col("relevant") == pl.col("relevant").max())
    if table["relevant"].count() > 2 and busiest.height == 1 and busiest["relevant"][0] >= FEW:
        name = period_name(busiest["period"][0], found.settings.dates)
        when = f"the ten days from {name}" if step == "ten-days" else name
        claim += f", and the busiest {'day' if step == 'day' else 'time'} for them was {when}"
    return Finding(f"{claim}.", " ".join(doubts))


def _both_sides(found: Findings) -> bool:
    sides = (
        found.relevance["day"]
        .group_by(pl.col("start") < found.timeline.split)
        .agg(pl.sum("tweets"))
    )
    return bool((sides["tweets"] >= ENOUGH).all())
