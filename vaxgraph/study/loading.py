"""Making a study, filling it and running the main job."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import polars as pl

from vaxgraph.core.errors import StudyError, require_positive
from vaxgraph.core.result import Result
from vaxgraph.ingest import ReadOptions, read_table
from vaxgraph.pipeline import forget, loading, status, tally
from vaxgraph.pipeline.annotation import Annotator
from vaxgraph.pipeline.cluster import Scheduler, annotating_on
from vaxgraph.pipeline.inputs import Source, gather
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current
from vaxgraph.study.report import Report

if TYPE_CHECKING:
    import pandas as pd


class FileOptions(TypedDict, total=False):
    """What a file's content does not say about it."""

    columns: Mapping[str, str]
    handle_from_filename: bool
    timezone: str | None
    date_order: str | None
    encoding: str | None


class Loading(Report):
    def init(self, timezone: str = "UTC", calendar: str = "gregorian") -> pd.DataFrame:
        """Start an empty study, so that its settings and word lists can be edited first."""
        if self._folder.exists():
            raise StudyError(f"{self.path} is a study already. Edit {self._folder.settings_file}.")
        with self._folder.creating(timezone, calendar):
            return self._present(Result(pl.DataFrame({"study": [str(self.path)]})))

    def ingest(
        self,
        *sources: Source,
        all_relevant: bool = False,
        replace: bool = False,
        dry_run: bool = False,
        **options: Unpack[FileOptions],
    ) -> pd.DataFrame:
        """Load files, folders or frames, and count the rows stored, repeated and rejected."""
        inputs, how = gather(sources), ReadOptions(**options)
        if dry_run:
            return self._present(loading.preview(self._folder, inputs, how))
        with self._loading():
            loaded = loading.load(
                self._folder, inputs, how, all_relevant=all_relevant, replace=replace
            )
            keep_neo4j_current(self._folder, tally.as_notes(loaded)[0])
        return self._present(loaded)

    def run(
        self,
        *sources: Source,
        split: str | date | None = None,
        threshold: int | None = None,
        all_relevant: bool = False,
        replace: bool = False,
        scheduler: Scheduler | None = None,
        **options: Unpack[FileOptions],
    ) -> pd.DataFrame:
        """Ingest, annotate, analyse and write `report.html`. Return the before/after table.

        `scheduler` is the address of a Dask scheduler, or a Dask cluster, that does the annotation.
        """
        inputs, how = gather(sources), ReadOptions(**options)
        require_positive("threshold", threshold)
        with annotating_on(scheduler), self._loading():
            Annotator.of(self._folder).check()
            loaded = loading.load(
                self._folder,
                inputs,
                how,
                all_relevant=all_relevant,
                replace=replace,
                split=self._day(split),
            )
            return self._publish(split, threshold, *tally.as_notes(loaded))

    def demo(self, tweets: int = 20_000, seed: int = 0) -> pd.DataFrame:
        """Do `run` on generated Persian and English tweets with planted truth."""
        from vaxgraph.demo import SPLIT
        from vaxgraph.demo.loading import load_demo

        with self._folder.creating():
            loaded = load_demo(self._folder, tweets, seed)
            return self._publish(SPLIT, None, *tally.as_notes(loaded))

    def annotate(self, scheduler: Scheduler | None = None) -> pd.DataFrame:
        """Attach relevance, brands, stance, emotion, themes and concerns, and count the results."""
        with (
            self._folder.writing(),
            annotating_on(scheduler),
            Pipeline(self._folder).context() as (_, state),
        ):
            return self._present(status.annotation_counts(state).noting(*state.plan.notes))

    def status(self) -> pd.DataFrame:
        """What the study holds, the quality of the data and what is pending, in one row."""
        pipeline = Pipeline(self._folder)
        state = pipeline.for_reading(through="relevance")
        return self._present(status.status(pipeline, state).noting(*state.plan.notes))

    def rejected(self) -> pd.DataFrame:
        """The rows that could not be loaded, with the reasons."""
        return self._present(status.rejected_rows(Pipeline(self._folder)))

    def forget(self, user: str) -> pd.DataFrame:
        """Remove a person, by handle or id, from the study and from all later loads."""
        return self._present(forget.forget(self._folder, str(user)))

    def classify(
        self, table: Source, scheduler: Scheduler | None = None, **options: Unpack[FileOptions]
    ) -> pd.DataFrame:
        """Annotate a table with a `text` column, row for row. It needs no study and writes none."""
        annotator = Annotator.of(self._folder, cached=False)
        source = Path(table) if isinstance(table, str | os.PathLike) else table
        rows = read_table(source, ReadOptions(**options))
        with annotating_on(scheduler):
            return self._present(annotator.classify(rows))

    @contextmanager
    def _loading(self) -> Iterator[None]:
        with self._folder.creating():
            # Trying the demo and then one's own files, both in ./study, is the natural first hour.
            if not self._chosen:
                loading.refuse_mixing_with_demo(self._folder)
            yield
