"""Analyses of stance and concerns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.slice import SliceOptions
from vaxgraph.core.vocabulary import WHOLE_SLICE
from vaxgraph.queries import concerns, stance
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Stance(StudyBase):
    def stance(
        self,
        by: str = "month",
        *,
        window: int = 1,
        attribute: str | None = None,
        model_labels: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Stance counts and shares by day, ten-days, month or all, and by a user attribute.

        A labelled random sample adds corrected shares. With `model_labels`, the labels of
        `labels_ask` serve where people gave none.
        """
        return self._analyse(stance.stance_series, part, by, window, attribute, model_labels)

    def concerns(
        self, by: str = WHOLE_SLICE, *, window: int = 1, **part: Unpack[SliceOptions]
    ) -> pd.DataFrame:
        """Each concern's share of the English anti tweets, in all or by day, ten-days or month."""
        return self._analyse(concerns.concern_series, part, by, window)
