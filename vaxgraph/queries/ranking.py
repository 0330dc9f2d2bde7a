"""The stored ranking, read once and then cut for any month and length without the graph."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import (
    STORED_RANKS,
    cut_note,
    influencers,
    name_some,
    ranking_notes,
)

_READ = STORED_RANKS - 1


class Ranking:
    def __init__(self, context: Context, notes: tuple[str, ...]) -> None:
        """`notes` end those of every result."""
        leaders = influencers(context, Slice(), _READ).table
        months = context.periods(Slice(), "month").group_by("period").agg(pl.col("has_data").any())
        self._gaps = ranking_notes(months, leaders, STORED_RANKS, "degree")
        self._notes = notes
        self._tables = {own["month"][0]: own for own in leaders.partition_by("month")}

    def cut(self, month: str | None, top: int) -> Result | None:
        """What `influencers` gives for these two options alone, or None where it must be asked."""
        months = list(self._tables) if month is None else [month]
        if not (0 < top < _READ and months and months[0] in self._tables):
            return None
        tied = [
            name
            for name in months
            if top < len(degrees := self._tables[name]["degree"])
            and degrees[top - 1] == degrees[top]
        ]
        notes = self._gaps if month is None else ()
        if tied:
            notes += (cut_note(top, "degree").format(name_some(pl.Series(tied))),)
        table = pl.concat(self._tables[name].head(top) for name in months)
        return Result(table, (*notes, *self._notes))
