"""The stance of tweets, counted and corrected."""

from typing import Any

import numpy as np
import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.vocabulary import STANCES, STEPS
from vaxgraph.nlp.stance.held_out import held_out
from vaxgraph.report import charts
from vaxgraph.report.charts import SHARE_AXIS, Trace, axis, marker, values
from vaxgraph.report.findings import ALL, SIDES, Findings
from vaxgraph.report.parts import Figure, Finding, Lacking, Panel, Part, Section
from vaxgraph.report.wording import ENOUGH, FEW, LANGUAGES, STEP_NAMES, listing, percent, spaced

_OVER_TIME, _CORRECTED = "Stance over time", "Corrected shares"
_COUNTED = "Shares of the tweets that have a stance, as counted."
_PERIODS = {ALL: "Whole study", "before": "Before the split", "after": "After the split"}
_IS_CORRECTED = pl.col("pro_corrected").is_not_null()


def section(found: Findings) -> Section:
    stances = found.stances
    totals = pl.concat(
        [each.table.with_columns(period=pl.lit(name)) for name, each in stances.totals.items()],
        how="diagonal_relaxed",
    ).filter(pl.col("labelled") > 0)
    notes = (*stances.totals[ALL].notes, *next(iter(stances.series.values())).notes)
    # The line in place of the corrected shares says this already.
    notes = tuple(note for note in notes if not note.startswith("For corrected shares"))
    if totals.is_empty():
        needs = "tweets about vaccines in a language that the model reads, or your own labels"
        return Section("stance", "Stance", [Lacking("Stance", needs)], notes=notes)
    parts = [_over_time(found), _overall(found, totals), *_by_attribute(found)]
    if found.guessed:
        corrected = _corrected(totals)
        parts.insert(2 if isinstance(corrected, Panel) else len(parts), corrected)
    return Section("stance", "Stance", parts, _findings(found, totals), notes)


def _over_time(found: Findings) -> Part:
    views = {}
    for step, result in found.stances.series.items():
        table = result.table
        if (table["labelled"] >= FEW).any():
            lines = [
                _line(table, name, dense=table["labelled"].ge(FEW).sum() > 40) for name in STANCES
            ]
            views[f"By {STEP_NAMES[step]}"] = [
                _timed(found, f"stance-by-{step}", step, table, lines)
            ]
    step = max(found.stances.series, key=STEPS.index)
    result = found.stances.series[step]
    if "pro_corrected" in result.table and result.table["pro_corrected"].count():
        points = [_estimates(result.table, name, n) for n, name in enumerate(STANCES)]
        figure = _timed(found, f"stance-corrected-by-{step}", step, result.table, points)
        views["Corrected, with 95% intervals"] = [figure]
    if not views:
        return Lacking(_OVER_TIME, f"a period with {FEW} tweets that have a stance")
    caveat = found.stance_caveat
    if "pro_corrected" in result.table:
        caveat = "Stances are a model's guesses. Only the shares marked so are corrected."
    caption = f"Shares of the tweets that have a stance, in periods with {FEW} or more."
    return Panel(_OVER_TIME, caption, views, caveat=caveat)


def _timed(
    found: Findings, name: str, step: str, table: pl.DataFrame, traces: list[Trace]
) -> Figure:
    shares = axis("Share of tweets", **SHARE_AXIS)
    apart = {"scattermode": "group", "scattergap": 0.5} if "error_y" in traces[0] else {}
    chart = found.timeline.chart(traces, step, 280, legend=True, yaxis=shares, **apart)
    return Figure(name, chart, table)


def _line(table: pl.DataFrame, name: str, dense: bool) -> Trace:
    shares = table.select(pl.when(pl.col("labelled") >= FEW).then(f"{name}_share")).to_series()
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "y": values(shares),
        "line": {"color": COLOURS[name], "width": 1.5 if dense else 2.5},
        "marker": marker(name, 4 if dense else 7),
        "cliponaxis": False,
        "customdata": table.select(name, "labelled").rows(),
        "hovertemplate": "%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
    }


def _estimates(table: pl.DataFrame, name: str, number: int, along: str = "y") -> Trace:
    at, low, high = (table[f"{name}_{end}"] for end in ("corrected", "low", "high"))
    interval = {"array": values(high - at), "arrayminus": values(at - low), "width": 0}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        along: values(at),
        "offsetgroup": number,
        "marker": marker(name, 8),
        f"error_{along}": {**interval, "color": COLOURS[name]},
        "customdata": list(zip(values(low), values(high), strict=True)),
        "hovertemplate": f"%{{{along}:.1%}} (%{{customdata[0]:.1%}} to %{{customdata[1]:.1%}})",
    }


def _overall(found: Findings, totals: pl.DataFrame) -> Panel:
    labels = [
        charts.with_size(_PERIODS[name], n) for name, n in totals["period", "labelled"].rows()
    ]
    figure = Figure("stance-overall", charts.stacked_shares(labels, totals), totals)
    return Panel.of("Stance overall", _COUNTED, figure, half=True, caveat=found.stance_caveat)


def _corrected(totals: pl.DataFrame) -> Part:
    if "pro_corrected" not in totals or (known := totals.filter(_IS_CORRECTED)).is_empty():
        needs = "a random sample that you have labelled: `vaxgraph labels sample`"
        return Lacking(_CORRECTED, needs)
    traces = [
        _estimates(known, name, n, "x") | {"y": [row + (n - 1) / 4 for row in range(len(known))]}
        for n, name in enumerate(STANCES)
    ]
    rows = charts.rows_axis([_PERIODS[name] for name in known["period"]])
    height = 56 * len(known) + 40
    chart = charts.chart(traces, charts.HALF, height, True, xaxis=axis(**SHARE_AXIS), yaxis=rows)
    caption = f"Shares with 95% intervals, by {known['method'][0]}, from a labelled random sample."
    return Panel.of(_CORRECTED, caption, Figure("stance-corrected", chart, known), half=True)


def _by_attribute(found: Findings) -> list[Panel]:
    panels = []
    for number, (name, every) in enumerate(found.stances.by_attribute.items(), 1):
        if (table := every.filter(pl.col("labelled") >= FEW)).height > 1:
            labels = [charts.with_size(*row) for row in table["group", "labelled"].rows()]
            chart = charts.stacked_shares(labels, table)
            figure = Figure(f"stance-by-attribute-{number}", chart, table)
            title = f"Stance by the authors' {spaced(name)}"
            panels.append(Panel.of(title, _COUNTED, figure, half=True, caveat=found.stance_caveat))
    return panels


def _findings(found: Findings, totals: pl.DataFrame) -> list[Finding]:
    rows = {row["period"]: row for row in totals.to_dicts() if row["labelled"] >= ENOUGH}
    if ALL not in rows:
        return []
    whole, sides = rows[ALL], [rows[side] for side in SIDES if side in rows]
    if whole.get("pro_corrected") is not None:
        return [_corrected_finding(found, whole, sides)]
    order = sorted(STANCES, key=lambda name: -whole[name])
    shares = listing(f"{percent(whole[f'{name}_share'])} as {name}" for name in order)
    which = " that have a stance" * (whole["labelled"] < whole["tweets"])
    lead = f"Of {whole['labelled']:,} tweets about vaccines{which}{_aside(found, whole)}, "
    lead += "the labels count" if found.own_labels else "the model reads"
    doubts = [_errors(found)]
    if len(sides) == len(SIDES):
        anti, pro = (
            " to ".join(percent(side[f"{name}_share"]) for side in sides)
            for name in ("anti", "pro")
        )
        doubts.insert(0, f"Across the split, anti went from {anti} and pro from {pro}, untested.")
    return [Finding(f"{lead} {shares}.", " ".join(doubts))]


def _corrected_finding(
    found: Findings, whole: dict[str, Any], sides: list[dict[str, Any]]
) -> Finding:
    def interval(row: dict[str, Any], name: str) -> str:
        return f"{percent(row[f'{name}_low'])} to {percent(row[f'{name}_high'])}"

    order = sorted(STANCES, key=lambda name: -whole[f"{name}_corrected"])
    shares = listing(f"{percent(whole[f'{name}_corrected'])} are {name}" for name in order)
    intervals = listing(f"{interval(whole, name)} for {name}" for name in order)
    doubt = (
        f"The 95% intervals are {intervals}, by {whole['method']}, with a random sample of "
        f"{whole['sampled']:,} labelled tweets."
    )
    if len(sides) == len(SIDES) and all(side.get("anti_low") is not None for side in sides):
        before, after = (interval(side, "anti") for side in sides)
        doubt += f" Anti tweets were {before} before the split and {after} after."
    return Finding(
        f"Of {whole['tweets']:,} tweets about vaccines{_aside(found, whole)}, an estimated "
        f"{shares}.",
        doubt,
    )


def _aside(found: Findings, whole: dict[str, Any]) -> str:
    return ", retweets aside" if whole["tweets"] < found.held["relevant"] else ""


def _errors(found: Findings) -> str:
    if not found.guessed:
        return "The labels are the study's own."
    guessed, tests = found.stances.sources.filter(source="model"), held_out(found.labelling.model)
    wrong = [
        f"{percent(1 - np.trace(counts) / counts.sum())} of {counts.sum():,} "
        + "model-labelled " * ("model-labelled" in found.labelling.accuracy[lang])
        + LANGUAGES[lang]
        for lang in guessed["lang"]
        if lang in tests and (counts := np.array(tests[lang].counts)).any()
    ]
    which = f"{guessed['tweets'].sum():,} stances" if found.own_labels else "The stances"
    tested = f": the model got {listing(wrong)} test texts wrong" if wrong else ""
    return f"{which} are a model's guesses, and the true shares may be far off{tested}."
