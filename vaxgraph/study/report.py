"""Writing the report."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from vaxgraph.core.errors import require_positive
from vaxgraph.ingest.dated import DatedOptions
from vaxgraph.pipeline.inputs import Source
from vaxgraph.queries.correlation import Comparison
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Report(StudyBase):
    def report(
        self,
        split: str | date | None = None,
        threshold: int | None = None,
        *,
        pseudonyms: bool = False,
        out: str | os.PathLike[str] | None = None,
        figures: str | os.PathLike[str] | None = None,
        image: str = "svg",
        fresh: bool = False,
        series: Source | None = None,
        columns: str | Sequence[str] = (),
        where: Mapping[str, str] | None = None,
        kind: str | None = None,
        week_starts: bool = False,
        lag: int = 0,
        min_tweets: int = 1,
        date_column: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Write `report.html`, or `out`, and into the folder `figures` each figure with its data.

        `series` and the arguments after it are those of `emotion_correlation`. The series and the
        split are kept for later reports, until one is `fresh`.
        """
        from vaxgraph.report.choices import Choices, Series
        from vaxgraph.report.publish import Output, publish

        require_positive("threshold", threshold)
        named = (columns,) if isinstance(columns, str) else tuple(columns)
        how = DatedOptions(named, where or {}, date_column, date_order, decimal, encoding)
        source = _path(series) if isinstance(series, str | os.PathLike) else series
        dated = Series.read(Comparison(source, how, kind, week_starts, lag), min_tweets)
        choices = Choices(self._day(split), threshold, dated)
        output = Output(pseudonyms, _path(out), _path(figures), image)
        return self._present(publish(self._folder, choices, output, fresh=fresh))

    def _publish(
        self, split: str | date | None, threshold: int | None, *notes: str
    ) -> pd.DataFrame:
        from vaxgraph.report.choices import Choices
        from vaxgraph.report.publish import Output, publish

        result = publish(self._folder, Choices(self._day(split), threshold), Output())
        return self._present(dataclasses.replace(result, notes=(*notes, *result.notes)))


def _path(given: str | os.PathLike[str] | None) -> Path | None:
    return None if given is None else Path(given).expanduser()
