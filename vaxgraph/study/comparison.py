"""Whether the network changed at a date."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.queries.context import Context
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Comparison(StudyBase):
    def compare(
        self,
        split: str | date | Sequence[str | date],
        *,
        threshold: int | None = None,
        seed: int = 0,
        view: str = "verdicts",
        check: bool = False,
        attribute: str | None = None,
        block_days: int | None = None,
        top: int = 40,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Five measures of the network before and after each date, and whether each changed."""
        from vaxgraph.queries.changes.question import Question
        from vaxgraph.queries.compare import compare_view

        parse = self._folder.settings().dates.parse_day
        days = sorted({parse(day) for day in ([split] if isinstance(split, str | date) else split)})

        def table(context: Context, chosen: Slice) -> Result:
            question = Question(context, chosen, days, threshold, seed, attribute, block_days)
            return compare_view(question, view, check, top)

        return self._analyse(table, part)
