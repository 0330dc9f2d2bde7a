"""The user's own stance labels."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.slice import SliceOptions
from vaxgraph.pipeline import label_import, label_reports, sampling
from vaxgraph.pipeline.inputs import Source
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd

File = str | os.PathLike[str]


class Labels(StudyBase):
    def labels_sample(
        self,
        file: File | None = None,
        *,
        size: int = 300,
        kind: str = "random",
        seed: int = 0,
        guide: File | None = None,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Draw a random or informative sample, and write it to an .xlsx or .csv sheet."""
        return self._present(
            sampling.draw_sample(self._folder, _path(file), size, kind, seed, _path(guide), part)
        )

    def labels_sheet(self, sample: int, file: File, *, guide: File | None = None) -> pd.DataFrame:
        """Write an earlier sample's empty sheet again."""
        path = Path(file).expanduser()
        return self._present(sampling.write_again(self._folder, sample, path, _path(guide)))

    def labels_import(
        self,
        *sources: Source,
        rater: str | None = None,
        columns: Sequence[str] = (),
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Store people's labels from files or frames, and count the changes for each rater."""
        columns = [columns] if isinstance(columns, str) else columns
        return self._present(
            label_import.import_labels(self._folder, sources, rater, columns, encoding)
        )

    def labels_list(self, view: str = "raters") -> pd.DataFrame:
        """The study's labels by rater, by sample or one by one."""
        return self._present(label_reports.list_labels(Pipeline(self._folder), view))

    def labels_remove(self, rater: str) -> pd.DataFrame:
        """Remove all labels of one rater, or of one model that was asked."""
        return self._present(label_import.remove_labels(self._folder, rater))

    def labels_agreement(self, sample: int | None = None) -> pd.DataFrame:
        """Kappas and alpha between raters, and the model's accuracy, with 95% intervals."""
        return self._present(label_reports.agreement(Pipeline(self._folder), sample))

    def labels_ask(
        self,
        address: str,
        model: str,
        *,
        sample: int | None = None,
        guide: File | None = None,
        parallel: int = 4,
        send: bool = False,
    ) -> pd.DataFrame:
        """Have a model at an OpenAI-compatible address label a sample, the latest by default.

        Without `send` it only says what would be sent. The key comes from VAXGRAPH_API_KEY.
        """
        from vaxgraph.pipeline.asking import ask

        return self._present(
            ask(self._folder, address, model, sample, _path(guide), parallel, send)
        )


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file).expanduser()
