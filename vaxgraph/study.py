"""The Python interface. Each command calls the method of the same name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import polars as pl

from vaxgraph.core.errors import StudyError, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.ingest import ReadOptions, read_table
from vaxgraph.pipeline import forget, loading, status, tally
from vaxgraph.pipeline.annotation import Annotator
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import Source, gather
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current
from vaxgraph.queries import classes, emotion, influencers, keywords, stance, themes
from vaxgraph.queries.context import Context

if TYPE_CHECKING:
    import pandas as pd


class FileOptions(TypedDict, total=False):
    """What a file's content does not say about it."""

    columns: Mapping[str, str]
    handle_from_filename: bool
    timezone: str | None
    date_order: str | None
    encoding: str | None


class Study:
    """A folder of posts, and the analyses of it.

    Each method returns a pandas frame whose `attrs["notes"]` says what to know before quoting it.
    Analyses take a slice as keywords: since, until, month, lang, stance, theme, brand, ties,
    retweets, drop_repeated and drop_one_word. Each first runs the stages that are out of date.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Without a path, the study is in VAXGRAPH_STUDY, or else in ./study."""
        chosen = path or os.environ.get("VAXGRAPH_STUDY")
        self.path = Path(chosen or "study").expanduser()
        self._chosen = bool(chosen)
        self._folder = StudyFolder(self.path)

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
        **options: Unpack[FileOptions],
    ) -> pd.DataFrame:
        """Ingest, annotate, analyse and write `report.html`. Return the before/after table."""
        inputs, how = gather(sources), ReadOptions(**options)
        require_positive("threshold", threshold)
        with self._loading():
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

    def report(self, split: str | date | None = None, threshold: int | None = None) -> pd.DataFrame:
        """Write `report.html` from what the study holds."""
        return self._publish(split, threshold)

    def annotate(self) -> pd.DataFrame:
        """Attach relevance, brands, stance, emotion and themes, and count the results."""
        with self._folder.writing(), Pipeline(self._folder).context() as (_, state):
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

    def classify(self, table: Source, **options: Unpack[FileOptions]) -> pd.DataFrame:
        """Annotate a table with a `text` column, row for row. It needs no study and writes none."""
        annotator = Annotator.of(self._folder, cached=False)
        source = Path(table) if isinstance(table, str | os.PathLike) else table
        rows = read_table(source, ReadOptions(**options))
        return self._present(annotator.classify(rows))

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

    def stance(
        self,
        by: str = "month",
        *,
        window: int = 1,
        attribute: str | None = None,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Stance counts and shares by day, ten-days or month, and by a user attribute."""
        return self._analyse(stance.stance_series, part, by, window, attribute)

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

    def classes(self, *, users: bool = False, **part: Unpack[SliceOptions]) -> pd.DataFrame:
        """Each month's authors by class or, with `users`, each author's class in each month."""
        return self._analyse(classes.class_table, part, users)

    def influencers(self, *, top: int = 40, **part: Unpack[SliceOptions]) -> pd.DataFrame:
        """Each month's users with the most distinct partners."""
        return self._analyse(influencers.influencers, part, top)

    def compare(
        self,
        split: str | date,
        *,
        threshold: int | None = None,
        seed: int = 0,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Five measures of the network before and after a date, as description."""
        from vaxgraph.queries.compare import compare

        day = self._folder.settings().dates.parse_day(split)

        def table(context: Context, chosen: Slice) -> Result:
            return compare(context, chosen, day, threshold, seed).result

        return self._analyse(table, part)

    def neo4j_up(self, bolt_port: int | None = None, http_port: int | None = None) -> pd.DataFrame:
        """Start a local Neo4j with Browser, load the study, and compute there from now on."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.up(self._folder, bolt_port, http_port))

    def neo4j_connect(self, address: str, database: str | None = None) -> pd.DataFrame:
        """Load the study into your own Neo4j, and compute there from now on."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.connect(self._folder, address, database))

    def neo4j_down(self) -> pd.DataFrame:
        """Stop the study's local Neo4j, if any, and return to the embedded engine."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.down(self._folder))

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> pd.DataFrame:
        """Run read-only Cypher on Neo4j. Nodes and paths become dicts, and times ISO text."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.query(self._folder, cypher, parameters or {}, timeout))

    def _present(self, result: Result) -> pd.DataFrame:
        return result.to_pandas()

    def _analyse(
        self, analysis: Callable[..., Result], part: SliceOptions, *arguments: object
    ) -> pd.DataFrame:
        with Pipeline(self._folder).context() as (context, state):
            result = analysis(context, context.slice(part), *arguments)
        return self._present(result.noting(*state.plan.notes))

    def _publish(
        self, split: str | date | None, threshold: int | None, *notes: str
    ) -> pd.DataFrame:
        from vaxgraph.report.publish import publish

        result = publish(self._folder, split, threshold)
        return self._present(Result(result.table, (*notes, *result.notes), result.constants))

    @contextmanager
    def _loading(self) -> Iterator[None]:
        with self._folder.creating():
            # Trying the demo and then one's own files, both in ./study, is the natural first hour.
            if not self._chosen:
                loading.refuse_mixing_with_demo(self._folder)
            yield

    def _day(self, day: str | date | None) -> date | None:
        return None if day is None else self._folder.settings().dates.parse_day(day)
