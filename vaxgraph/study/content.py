"""Analyses of the words of tweets."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.ingest.dated import DatedOptions
from vaxgraph.pipeline.inputs import Source
from vaxgraph.queries import correlation, emotion, keywords, peaks, themes, word_shift
from vaxgraph.queries.context import Context
from vaxgraph.queries.scoring import Scoring
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Content(StudyBase):
    def keywords(
        self,
        view: str = "matches",
        *,
        split: str | date | None = None,
        in_context: bool = False,
        top: int = 50,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Matches by keyword and month, the daily relevant `share`, or `missing` keywords."""
        return self._analyse(keywords.keyword_table, part, view, self._day(split), in_context, top)

    def emotion(
        self,
        by: str = "month",
        *,
        window: int = 1,
        second_pass: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Mean happiness and anger by day, ten-days or month."""
        return self._scored(emotion.emotion_series, second_pass, part, by, window)

    def emotion_peaks(
        self,
        by: str = "day",
        *,
        around: int = 14,
        threshold: float = 3.5,
        min_tweets: int = 10,
        second_pass: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """The periods whose happiness or anger stands out from those `around` them."""
        return self._scored(
            peaks.emotion_peaks, second_pass, part, by, around, threshold, min_tweets
        )

    def emotion_shift(
        self,
        split: str | date,
        emotion: str = "happiness",
        *,
        earlier_until: str | date | None = None,
        top: int = 30,
        second_pass: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """The words that moved an emotion between two periods. They add up to the shift."""
        days = self._day(split), self._day(earlier_until)
        return self._scored(word_shift.word_shift, second_pass, part, *days, emotion, top)

    def emotion_correlation(
        self,
        series: Source | None = None,
        columns: str | Sequence[str] = (),
        *,
        where: Mapping[str, str] | None = None,
        kind: str | None = None,
        week_starts: bool = False,
        lag: int = 0,
        min_tweets: int = 1,
        date_column: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        second_pass: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Correlate happiness with anger, or both with the dated numbers of a file or frame."""
        named = (columns,) if isinstance(columns, str) else tuple(columns)
        how = DatedOptions(named, where or {}, date_column, date_order, decimal, encoding)
        source = Path(series).expanduser() if isinstance(series, str | os.PathLike) else series
        asked = correlation.Comparison(source, how, kind, week_starts, lag)
        return self._scored(correlation.emotion_correlation, second_pass, part, asked, min_tweets)

    def themes(
        self,
        view: str = "shares",
        *,
        by: str | None = None,
        top: int = 50,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Theme `shares` by stance, their `coverage` or `correlation`, or `uncovered` words."""
        return self._analyse(themes.theme_table, part, view, by, top)

    def _scored(
        self, analysis: Callable[..., Result], second: bool, part: SliceOptions, *arguments: object
    ) -> pd.DataFrame:
        def scored(context: Context, chosen: Slice) -> Result:
            return analysis(Scoring(context, self.path, second), chosen, *arguments)

        return self._analyse(scored, part)
