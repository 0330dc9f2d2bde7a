"""Writing the report."""

from __future__ import annotations

import dataclasses
from datetime import date
from typing import TYPE_CHECKING

from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Report(StudyBase):
    def report(self, split: str | date | None = None, threshold: int | None = None) -> pd.DataFrame:
        """Write `report.html` from what the study holds."""
        return self._publish(split, threshold)

    def _publish(
        self, split: str | date | None, threshold: int | None, *notes: str
    ) -> pd.DataFrame:
        from vaxgraph.report.publish import publish

        result = publish(self._folder, split, threshold)
        return self._present(dataclasses.replace(result, notes=(*notes, *result.notes)))
