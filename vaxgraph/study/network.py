"""Analyses of users and their ties."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.slice import SliceOptions
from vaxgraph.queries import classes, influencers
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Network(StudyBase):
    def classes(self, *, users: bool = False, **part: Unpack[SliceOptions]) -> pd.DataFrame:
        """Each month's authors by class or, with `users`, each author's class in each month."""
        return self._analyse(classes.class_table, part, users)

    def influencers(self, *, top: int = 40, **part: Unpack[SliceOptions]) -> pd.DataFrame:
        """Each month's users with the most distinct partners."""
        return self._analyse(influencers.influencers, part, top)
