"""Whether the network changed at a date."""

from __future__ import annotations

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
        split: str | date,
        *,
        threshold: int | None = None,
        seed: int = 0,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Five measures of the network before and after a date, as description."""
        from vaxgraph.queries.compare import compare

        day = self._folder.settings().dates.parse_day(split)

        def table(context: Context, chosen: Slice) -> Result:
            return compare(context, chosen, day, threshold, seed).result

        return self._analyse(table, part)
