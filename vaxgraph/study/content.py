"""Analyses of the words of tweets."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.slice import SliceOptions
from vaxgraph.queries import emotion, keywords, themes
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
        self, by: str = "month", *, window: int = 1, **part: Unpack[SliceOptions]
    ) -> pd.DataFrame:
        """Mean happiness and anger by day, ten-days or month."""
        return self._analyse(emotion.emotion_series, part, by, window)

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
