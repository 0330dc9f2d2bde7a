"""The stored ranking, read once and then cut for any month and length without the graph."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.queries.influencers import STORED_RANKS, cut_note, name_some, ranking_notes


class Ranking:
    def __init__(self, leaders: pl.DataFrame, months: pl.DataFrame, notes: tuple[str, ...]) -> None:
        """From `Derived`'s two tables. `notes` end those of every result."""
        self._gaps = ranking_notes(months, leaders, STORED_RANKS + 1, "degree")
        self._notes = notes
        self._tables = {own["month"][0]: own for own in leaders.partition_by("month")}

    def cut(self, month: str | None, top: int) -> Result | None:
        """What `influencers` gives for these two options alone, or None where it must be asked."""
        months = list(self._tables) if month is None else [month]
        if not (0 < top < STORED_RANKS and months and months[0] in self._tables):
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
