"""What the parts of `Study` share: the folder, and the way from an analysis to a frame."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from vaxgraph.core.result import Result
from vaxgraph.core.slice import SliceOptions
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline

if TYPE_CHECKING:
    import pandas as pd


class StudyBase:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Without a path, the study is in VAXGRAPH_STUDY, or else in ./study."""
        chosen = path or os.environ.get("VAXGRAPH_STUDY")
        self.path = Path(chosen or "study").expanduser()
        self._chosen = bool(chosen)
        self._folder = StudyFolder(self.path)

    def _present(self, result: Result) -> pd.DataFrame:
        return result.to_pandas()

    def _analyse(
        self, analysis: Callable[..., Result], part: SliceOptions, *arguments: object
    ) -> pd.DataFrame:
        with Pipeline(self._folder).context() as (context, state):
            result = analysis(context, context.slice(part), *arguments)
        return self._present(result.noting(*state.plan.notes))

    def _day(self, day: str | date | None) -> date | None:
        return None if day is None else self._folder.settings().dates.parse_day(day)
