"""The verdicts of a question, and the tables of the blocks behind them."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.vocabulary import BLOCK_DAYS, MEASURES
from vaxgraph.queries.changes import wording
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.verdicts.blocks import Blocks, choose, complete, cut, needed
from vaxgraph.queries.verdicts.decide import Finding, decide, verdict_of
from vaxgraph.queries.verdicts.evidence import Lack, lacking
from vaxgraph.queries.verdicts.series import block_series
from vaxgraph.queries.verdicts.steps import fit_step

_KEY = {"split": pl.String, "measure": pl.String}
_COUNTS = dict.fromkeys(["block_days", "blocks_before", "blocks_after"], pl.Int64)
_VERDICTS = {
    **_KEY,
    **dict.fromkeys(["verdict", "tested"], pl.String),
    **dict.fromkeys(["tested_before", "tested_after", "step", "low", "high", "p"], pl.Float64),
    "relative": pl.Boolean,
    **_COUNTS,
    **dict.fromkeys(["picture", "sentence"], pl.String),
}
_BLOCKS = {
    **_KEY,
    **dict.fromkeys(["side", "first", "last"], pl.String),
    **dict.fromkeys(["users", "interactions"], pl.Int64),
    **dict.fromkeys(["value", "fitted"], pl.Float64),
    "tested": pl.String,
}
_OTHER_DATES = {**_KEY, "date": pl.String, "step": pl.Float64, "chosen": pl.Boolean}
# Fewer blocks than these on a side give a step that is mostly chance.
_MARGIN = 3
UNITS = "Steps in in_degree, density and path_length are shares of the level: 0.1 is a rise of 10%."


class Judgement:
    def __init__(self, question: Question) -> None:
        self._question, self._measured = question, []
        for activity in question.activities():
            blocks = choose(activity, question.block_days)
            series = block_series(activity, blocks, question.seed) if blocks.enough else {}
            self._measured.append((blocks, series))
        self._findings = decide(self._measured)

    def verdicts(self) -> pl.DataFrame:
        """A row for each date and measure. Without a verdict, `sentence` is what is lacking."""
        rows = []
        for split, findings in zip(self._question.splits, self._findings, strict=True):
            for measure, finding in findings.items():
                what = self._quantity(measure)
                row = {"split": str(split), "measure": measure, "verdict": verdict_of(finding)}
                rows.append(row | {"tested": what.name} | _outcome(finding, what, split))
        return pl.DataFrame(rows, _VERDICTS)

    def blocks(self) -> Result:
        rows = []
        for number, split, measure, finding in self._tested():
            what, (whole, series) = self._quantity(measure), self._measured[number]
            run, step = finding.evidence.blocks, finding.step.step
            time = np.arange(len(run))
            jump = step.size * (time >= run.before)
            fitted = np.polyval(np.polyfit(time, step.values - jump, 1), time) + jump
            starts = _starts(run, split)
            columns = {
                "side": ["before"] * run.before + ["after"] * run.after,
                "first": [str(day) for day in starts],
                "last": [str(day + timedelta(run.days - 1)) for day in starts],
                **{name: series[name][run.within(whole)] for name in ("users", "interactions")},
                "value": what.levels(step.values),
                "fitted": what.levels(fitted),
            }
            table = pl.DataFrame({"split": str(split), "measure": measure, **columns})
            rows.append(table.with_columns(tested=pl.lit(what.name)).cast(pl.Schema(_BLOCKS)))
        note = (
            "`value` is what was tested, at the blocks' mean pace; `fitted` is its trend and step."
        )
        return Result(pl.concat([pl.DataFrame(schema=_BLOCKS), *rows]), (note, *self._untested()))

    def other_dates(self) -> Result:
        rows = []
        for _, split, measure, finding in self._tested():
            found, what = finding.evidence, self._quantity(measure)
            run = found.blocks
            for before, day in list(enumerate(_starts(run, split)))[_MARGIN : 1 - _MARGIN]:
                moved = Blocks(run.days, before, len(run) - before)
                step = fit_step(found.values, moved, covariate=found.covariate)
                rows.append((str(split), measure, str(day), *what.steps(step.size), day == split))
        note = (
            "The same step, fitted at the start of each other block. It has no p-value, since a "
            "date that is picked from this table cannot be tested on the same data."
        )
        table = pl.DataFrame(rows, _OTHER_DATES, orient="row")
        return Result(table, (note, UNITS, *self._untested()))

    def notes(self) -> tuple[str, ...]:
        spans = [
            f"The verdicts at {split} rest on {blocks.before} blocks of {blocks.length} before it "
            f"and {blocks.after} after, from {split + timedelta(blocks.first)} to "
            f"{split + timedelta(blocks.end - 1)}."
            for split, (blocks, _) in zip(self._question.splits, self._measured, strict=True)
            if blocks.enough
        ]
        spans += [
            f"For {measure} at {split}, only {run.before} blocks before and {run.after} after "
            "hold enough."
            for number, split, measure, finding in self._tested()
            if (run := finding.evidence.blocks) != self._measured[number][0]
        ]
        if not spans:
            return ("`vaxgraph compare --check` says more of what a verdict lacks.",)
        return (
            *spans,
            "Verdicts test all users' blocks, not the before and after values, and hold only for a "
            "date that was chosen before looking. Repeated interactions count only in homophily.",
        )

    def _quantity(self, measure: str) -> wording.Quantity:
        groups = self._question.groups
        return wording.quantity(measure, groups[0] if groups else None)

    def _tested(self) -> Iterator[tuple[int, date, str, Finding]]:
        """Density is left out, as it has the series of in-degree."""
        for number, split in enumerate(self._question.splits):
            for measure, finding in self._findings[number].items():
                if isinstance(finding, Finding) and measure != "density":
                    yield number, split, measure, finding

    def _untested(self) -> list[str]:
        measures: dict[tuple[date, str], list[str]] = {}
        for split, findings in zip(self._question.splits, self._findings, strict=True):
            for measure, finding in findings.items():
                if isinstance(finding, Lack):
                    measures.setdefault((split, finding.reason), []).append(measure)
        return [
            f"No series of {', '.join(names)} at {split}: {reason}."
            for (split, reason), names in measures.items()
        ]


def check(question: Question) -> Result:
    """Whether each measure can get a verdict. Nothing is thinned or tested, so nothing is seen."""
    rows, notes = [], []
    for split, activity in zip(question.splits, question.activities(), strict=True):
        blocks = choose(activity, question.block_days)
        series = block_series(activity, blocks, question.seed, "never") if blocks.enough else {}
        for measure in MEASURES:
            lack = lacking(measure, blocks, series)
            counts = blocks.days, blocks.before, blocks.after
            rows.append((str(split), measure, lack is None, *counts, lack and lack.reason))
        for days in BLOCK_DAYS:
            whole, full = complete(activity, days), cut(activity, days)
            notes.append(
                f"At {split}, blocks of {full.length}: {full.before} usable before and "
                f"{full.after} after, of {whole.before} and {whole.after} that fit; "
                f"{needed(days)} a side are needed."
            )
    schema = {**_KEY, "ready": pl.Boolean, **_COUNTS, "note": pl.String}
    return Result(pl.DataFrame(rows, schema, orient="row"), tuple(notes))


def _outcome(finding: Finding | Lack, what: wording.Quantity, split: date) -> dict[str, Any]:
    if isinstance(finding, Lack):
        return {"sentence": finding.reason}
    blocks, trial = finding.evidence.blocks, finding.step
    numbers = *wording.side_levels(finding, what), *what.steps(trial.step.size, *trial.interval())
    return {
        **dict(zip(["tested_before", "tested_after", "step", "low", "high"], numbers, strict=True)),
        "p": trial.p,
        "relative": what.relative,
        **dict(zip(_COUNTS, (blocks.days, blocks.before, blocks.after), strict=True)),
        "picture": wording.picture(trial.step.values, blocks.before),
        "sentence": wording.sentence(finding, what, split),
    }


def _starts(blocks: Blocks, split: date) -> list[date]:
    return [split + timedelta(day) for day in range(blocks.first, blocks.end, blocks.days)]
