"""Happiness and anger, against the user's series such as cases and deaths."""

from typing import Any

import polars as pl

from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.report.charts import AMBER, INK, MUTED, PURPLE, SLATE, Trace, axis, label, values
from vaxgraph.report.findings import ALL, PEAKS, SIDES, WEEK, Emotions, Findings
from vaxgraph.report.parts import Cells, Figure, Finding, Lacking, Panel, Part, Section, Table
from vaxgraph.report.wording import ENOUGH, FEW, STEP_NAMES, decimal, period_name, spaced

_COLOURS = dict(zip(EMOTIONS, (AMBER, PURPLE), strict=True))
_TITLE, _AGAINST = "Happiness and anger", "Emotion against cases or deaths"
_SIGNIFICANT = 0.05
# In pixels: the panel of an emotion, that of a series, and the heading above each.
_TALL, _LOW, _HEADING = 130, 70, 34


def section(found: Findings) -> Section:
    emotions = found.emotions
    scored = emotions.series.table.select(pl.max_horizontal("^.*_tweets$")).to_series()
    if not (scored >= PEAKS.min_tweets).any():
        needs = f"a month with {PEAKS.min_tweets} tweets that hold a word of the emotion lexicon"
        return Section("emotion", "Emotion", [Lacking(_TITLE, needs)])
    notes = (*emotions.peaks.notes, *(emotions.correlation.notes if emotions.correlation else ()))
    parts = [_panel(found), _correlations(emotions)]
    return Section("emotion", "Emotion", parts, [*_level(found), *_link(emotions)], notes)


def _panel(found: Findings) -> Panel:
    emotions = found.emotions
    peaks, table = emotions.peaks.table, emotions.series.table
    rows = [(name.capitalize(), _TALL, _scores(found, name)) for name in EMOTIONS]
    for name in EMOTIONS:
        kinds = peaks.filter(emotion=name).select(
            "period", pl.col("kind").alias(f"{name}_stands_out")
        )
        table = table.join(kinds, "period", "left", maintain_order="left")
    for own in [] if emotions.outside is None else emotions.outside.partition_by("series"):
        name, unit = own["series"][0], "" if own["kind"][0] == "level" else ", per day"
        rows.append((label(spaced(name)) + unit, _LOW, [_outside(own)]))
        table = table.with_columns(own["value"].alias(f"series: {name}"))
    height = sum(tall + _HEADING for _, tall, _ in rows)
    traces, axes, headings, top = [], {}, [], 1.0
    for number, (heading, tall, own_traces) in enumerate(rows, 1):
        suffix, top = str(number) * (number > 1), top - _HEADING / height
        traces += [{**trace, "yaxis": f"y{suffix}"} for trace in own_traces]
        domain = [max(top - tall / height, 0), top]
        scale: dict[str, Any] = {"tickformat": ".1f"} if tall == _TALL else {"rangemode": "tozero"}
        axes[f"yaxis{suffix}"] = axis(domain=domain, nticks=tall // 22, **scale)
        headings.append(_heading(heading, top))
        top = domain[0]
    chart = found.timeline.chart(traces, emotions.step, height + 36, annotations=headings, **axes)
    means = f"Dots are daily means and the line spans {WEEK} days"
    if emotions.step != "day":
        means = f"Means by {STEP_NAMES[emotions.step]}"
    marked = (
        "Triangles mark peaks and valleys that stand out from the time around them."
        if peaks.height
        else "No peak or valley was found."
    )
    caption = (
        f"{means}, on a scale from 1 to 9 with 5 neutral, where at least {PEAKS.min_tweets} tweets "
        f"have a score. {marked} Scores come from rated words, so they miss irony."
    )
    return Panel.of(_TITLE, caption, Figure("emotion", chart, table))


def _heading(text: str, top: float) -> dict[str, Any]:
    place = {"x": 0, "xref": "paper", "xanchor": "left", "y": top, "yref": "paper"}
    style = {"yanchor": "bottom", "showarrow": False, "font": {"color": INK}}
    return {"text": f"<b>{text}</b>", **place, **style}


def _scores(found: Findings, name: str) -> list[Trace]:
    step, table, scored = found.emotions.step, found.emotions.series.table, pl.col(f"{name}_tweets")
    colour = _COLOURS[name]
    means = {
        "type": "scatter",
        "name": name,
        "mode": "lines+markers",
        "y": values(table.select(pl.when(scored >= PEAKS.min_tweets).then(name)).to_series()),
        "line": {"color": colour, "width": 2},
        "marker": {"color": colour, "size": 4},
        "customdata": table[f"{name}_tweets"].to_list(),
        "hovertemplate": "%{y:.2f} (%{customdata:,} tweets)",
    }
    traces = [means]
    if step == "day":
        steady = scored.fill_null(0).rolling_sum(WEEK) >= WEEK * PEAKS.min_tweets / 2
        line = values(table.select(pl.when(steady).then(f"{name}_average")).to_series())
        traces = [
            means | {"mode": "markers", "marker": {"color": colour, "size": 3, "opacity": 0.35}},
            {
                "type": "scatter",
                "mode": "lines",
                "y": line,
                "line": means["line"],
                "hoverinfo": "skip",
            },
        ]
    peaks = found.emotions.peaks.table.filter(emotion=name)
    symbols = peaks["kind"].replace({"peak": "triangle-up", "valley": "triangle-down"})
    marks = {
        "type": "scatter",
        "mode": "markers",
        "x": [found.timeline.name(period, step) for period in peaks["period"]],
        "y": values(peaks["score"]),
        "marker": {"color": INK, "size": 10, "symbol": symbols.to_list()},
        "hoverinfo": "skip",
    }
    return [*traces, marks]


def _outside(series: pl.DataFrame) -> Trace:
    return {
        "type": "scatter",
        "name": label(series["series"][0]),
        "mode": "lines",
        "y": values(series["value"]),
        "line": {"color": MUTED if series["kind"][0] == "level" else SLATE, "width": 1.5},
        "hovertemplate": "%{y:,.5~r}",
    }


def _drawn(emotions: Emotions) -> pl.DataFrame:
    assert emotions.correlation is not None and emotions.outside is not None
    drawn = pl.col("series").is_in(emotions.outside["series"].unique().implode())
    return emotions.correlation.table.filter(drawn, method="spearman")


def _correlations(emotions: Emotions) -> Part:
    if emotions.correlation is None:
        return Lacking(_AGAINST, "a file of dated numbers: `vaxgraph report --series FILE`")
    every, rows = emotions.correlation.table, []
    for row in _drawn(emotions).to_dicts():
        pair = f"{row['emotion'].capitalize()} and {spaced(row['series'])}"
        tested = (
            [_interval(row), _p(row["p_holm"])] if row["p_holm"] is not None else [row["note"], ""]
        )
        rows.append([pair, decimal(row["correlation"]), *tested, f"{row['periods']:,}"])
    lag, series = every["lag"][0], every["series"].n_unique()
    caption = (
        "Spearman's correlation. The intervals allow for the series' persistence, and p for "
        f"testing {series} series against two emotions. A correlation is no cause."
    )
    caption += f" Emotion is taken {abs(lag)} days {'later' if lag > 0 else 'earlier'}." * bool(lag)
    cells = Cells(["", "Correlation", "95% interval", "p", "Periods"], rows, numbers=4)
    return Table("emotion-correlation", "Do they move together?", caption, every, cells)


def _interval(row: dict[str, Any]) -> str:
    return f"{decimal(row['low'])} to {decimal(row['high'])}"


def _p(value: float) -> str:
    return "under 0.001" if value < 0.001 else f"{value:.2g}"


def _level(found: Findings) -> list[Finding]:
    emotions = found.emotions
    totals = {
        name: row
        for name, each in emotions.totals.items()
        for row in each.table.to_dicts()
        if min(row[f"{emotion}_tweets"] or 0 for emotion in EMOTIONS) >= ENOUGH
    }
    if ALL not in totals:
        return []
    level = (
        f"Happiness averages {totals[ALL]['happiness']:.1f} and anger {totals[ALL]['anger']:.1f}"
    )
    level += ", on a scale from 1 to 9."
    doubts = ["Scores come from rated words, and miss irony."]
    if all(side in totals for side in SIDES):
        before, after = (f"{totals[side]['anger']:.1f}" for side in SIDES)
        doubts.insert(0, f"Anger was {before} before the split and {after} after, untested.")
    peaks = emotions.peaks.table.filter(pl.col("tweets") >= FEW, kind="peak")
    if peaks.is_empty():
        return [Finding(level, " ".join(doubts))]
    top = peaks.sort("z", descending=True, maintain_order=True).row(0, named=True)
    when = {"day": "on", "ten-days": "in the ten days from", "month": "in"}[emotions.step]
    spiked = f"{top['emotion'].capitalize()} spiked {when}"
    height = (
        f"It reached {top['score']:.1f} of 9 in {top['tweets']:,} tweets, against a usual "
        f"{top['baseline']:.1f}: the sharpest of the peaks that rest on {FEW} tweets or more."
    )
    claim = f"{spiked} {period_name(top['period'], found.settings.dates)}."
    return [Finding(claim, " ".join([height, *doubts]))]


def _link(emotions: Emotions) -> list[Finding]:
    if emotions.correlation is None or emotions.totals[ALL].table["tweets"].sum() < ENOUGH:
        return []
    if (tested := _drawn(emotions).drop_nulls("p_holm")).is_empty():
        return []
    top = tested.sort("p_holm", "p_value", maintain_order=True).row(0, named=True)
    name = spaced(top["series"])
    size = f"{decimal(top['correlation'])} (95% interval {_interval(top)})"
    if top["p_holm"] < _SIGNIFICANT:
        way = "higher" if top["correlation"] > 0 else "lower"
        claim = f"{top['emotion'].capitalize()} tends to be {way} when “{name}” is high."
        return [Finding(claim, f"The rank correlation is {size}. That shows no cause.")]
    names = " or ".join(
        f"“{spaced(each)}”" for each in tested["series"].unique(maintain_order=True)
    )
    doubt = (
        f"The clearest rank correlation, of {top['emotion']} and “{name}”, is {size}, which among "
        "several tests may be chance. A link may still exist."
    )
    return [Finding(f"No link was detected between emotion and {names}.", doubt)]
