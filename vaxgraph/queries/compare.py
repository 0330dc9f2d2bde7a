"""Periods of the network side by side, with a verdict on each measure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.result import PeriodNetwork, Result
from vaxgraph.core.vocabulary import COMPARE_VIEWS
from vaxgraph.queries.changes import descriptions, robustness
from vaxgraph.queries.changes.judgement import Judgement, check
from vaxgraph.queries.changes.periods import whole_periods
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.changes.wording import no_verdict
from vaxgraph.queries.series import no_data_notes
from vaxgraph.queries.stance import label_notes
from vaxgraph.queries.verdicts.decide import TOO_LITTLE


@dataclass(frozen=True)
class Comparison:
    result: Result
    blocks: Result
    networks: tuple[PeriodNetwork, ...]
    threshold: int


def compare_view(question: Question, view: str, only_check: bool, top: int) -> Result:
    require_choice("view", view, COMPARE_VIEWS)
    if only_check and view != COMPARE_VIEWS[0]:
        raise InputError("--check prints a table of its own. Leave out --view.")
    views: dict[str, Callable[[Question], Result]] = {
        "verdicts": check if only_check else lambda asked: compare(asked).result,
        "blocks": lambda asked: Judgement(asked).blocks(),
        "periods": descriptions.period_table,
        "mixing": descriptions.mixing_table,
        "equal": descriptions.on_equal_terms,
        "same-users": lambda asked: descriptions.on_equal_terms(asked, same_users=True),
        "other-dates": lambda asked: Judgement(asked).other_dates(),
        "robustness": robustness.robustness,
        "top": lambda asked: robustness.top_stability(asked, top),
    }
    result = views[view](question)
    return result.noting(*data_notes(question, stances=view != "top"))


def compare(question: Question) -> Comparison:
    periods, judgement = whole_periods(question), Judgement(question)
    pairs = list(pairwise(periods))
    described = descriptions.side_by_side(question, pairs)
    table = described.table.join(
        _with_equal_terms(question, judgement.verdicts()), descriptions.KEY, maintain_order="left"
    )
    first = ["measure", "before", "after", "note", "verdict"]
    # The step is left to the sentence: beside `before` and `after` it would pass for their
    # difference, but it is of another quantity.
    shown = ["verdict", "picture"] if table["picture"].count() else ["verdict"]
    result = replace(
        described,
        table=table.select(*first, pl.exclude(first), seed=pl.lit(question.seed, pl.Int64)),
        notes=(*descriptions.description_notes(question, periods), *judgement.notes()),
        layout=descriptions.laid_out(question, pairs, shown, ["sentence"]),
    )
    networks = tuple(period.network for period in periods)
    return Comparison(result, judgement.blocks(), networks, periods[0].threshold)


def data_notes(question: Question, stances: bool = True) -> tuple[str, ...]:
    context, part = question.context, question.part
    labelled = stances and question.attribute is None
    return *no_data_notes(context, part), *(
        label_notes(context, part.on_any_subject()) if labelled else ()
    )


def _with_equal_terms(question: Question, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Give each measure that has no verdict the fairest description in its place."""
    lacking = verdicts["verdict"] == TOO_LITTLE
    none = pl.lit(None, pl.Float64)
    if not lacking.any():
        return verdicts.with_columns(equal_before=none, equal_after=none)
    equal = descriptions.on_equal_terms(question).table
    table = verdicts.with_columns(
        pl.when(lacking).then(equal[side]).alias(f"equal_{side}") for side in ("before", "after")
    )
    rows = table.select("sentence", "equal_before", "equal_after").rows()
    sentences = [
        no_verdict(*row) if lacks else row[0] for row, lacks in zip(rows, lacking, strict=True)
    ]
    return table.with_columns(sentence=pl.Series(sentences))
