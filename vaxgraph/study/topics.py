"""Fitting, reading and adopting topics. Most of their code is imported only when it is used."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.pipeline import topic_choice
from vaxgraph.pipeline.inputs import Source
from vaxgraph.queries.context import Context
from vaxgraph.study.base import StudyBase
from vaxgraph.topics import Recipe

if TYPE_CHECKING:
    import pandas as pd


class Topics(StudyBase):
    def topics_fit(
        self,
        method: str = Recipe.method,
        *,
        topics: int | None = None,
        fewest: int = Recipe.fewest,
        most: int = Recipe.most,
        weighting: str = Recipe.weighting,
        encoder: str | os.PathLike[str] = Recipe.encoder,
        sample: int = Recipe.sample,
        seed: int = Recipe.seed,
        name: str | None = None,
        all_tweets: bool = False,
        by_brand: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Fit a topic model on the slice, make it the current one, and list its topics."""
        from vaxgraph.pipeline import topic_fitting
        from vaxgraph.queries.topics import topic_list

        recipe = Recipe(
            method=method,
            topics=topics,
            fewest=fewest,
            most=most,
            weighting=weighting,
            encoder=os.fspath(encoder),
            sample=sample,
            seed=seed,
        )
        request = topic_fitting.Request(recipe, name, all_tweets, by_brand)
        with self._folder.writing():
            notes = topic_fitting.fit_topics(self._folder, request, part)

            def fitted(context: Context, sliced: Slice) -> Result:
                listed = topic_list(context, sliced)
                return replace(listed, notes=(*notes, *listed.notes))

            # The slice's topic was one of the earlier model, and is in the new one's scope now.
            return self._analyse(fitted, part | {"topic": None})

    def topics_list(self, **part: Unpack[SliceOptions]) -> pd.DataFrame:
        """The current model's topics: name, size, share and words, and the share unassigned."""
        from vaxgraph.queries.topics import topic_list

        return self._analyse(topic_list, part)

    def topics_show(  # type: ignore[misc]
        self,
        topic: int | str | None = None,
        view: str = "tweets",
        *,
        top: int | None = None,
        by: str = "month",
        window: int = 1,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """One topic or all: typical `tweets`, `words`, share over `time`, by `stance`, or `map`."""
        from vaxgraph.queries.topics import topic_view

        chosen: SliceOptions = {"topic": topic}
        return self._analyse(topic_view, chosen | cast(SliceOptions, part), view, top, by, window)

    def topics_compare(self, view: str = "models", **part: Unpack[SliceOptions]) -> pd.DataFrame:
        """The stored `models` scored on the same texts, or the `candidates` that each fit tried."""
        from vaxgraph.queries.topic_comparison import compare_topics

        return self._analyse(compare_topics, part, view)

    def topics_rename(self, topic: int | str, name: str) -> pd.DataFrame:
        """Name a topic of the current model. An empty name gives back the one from its words."""
        return self._present(topic_choice.rename(self._folder, topic, name))

    def topics_models(self) -> pd.DataFrame:
        """The study's topic models."""
        return self._present(topic_choice.list_models(self._folder))

    def topics_use(self, model: str) -> pd.DataFrame:
        """Make a stored topic model the current one."""
        return self._present(topic_choice.use(self._folder, model))

    def topics_remove(self, model: str, *, force: bool = False) -> pd.DataFrame:
        """Remove a topic model. With `force`, also one that holds your names, factors or sheets."""
        return self._present(topic_choice.remove_model(self._folder, model, force))

    def topics_adopt(self, *topics: int | str, undo: bool = False) -> pd.DataFrame:
        """Count a tweet as relevant if half its weight lies in these topics. None suggests some."""
        from vaxgraph.pipeline import topic_adoption
        from vaxgraph.queries.topic_relevance import suggest_topics

        if undo and topics:
            raise InputError("--undo gives up all adopted topics, so name none with it.")
        if undo:
            return self._present(topic_adoption.undo(self._folder))
        if topics:
            return self._present(topic_adoption.adopt(self._folder, topics))
        return self._analyse(suggest_topics, {})

    def topics_sheet(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        task: str = "word",
        size: int = 50,
        seed: int = 0,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Write a `word` or `topic` intrusion sheet, as .xlsx or .csv. Its key stays here."""
        from vaxgraph.pipeline import topic_sheets

        path = None if file is None else Path(file).expanduser()
        return self._present(topic_sheets.write(self._folder, path, task, size, seed, part))

    def topics_score(
        self, *sources: Source, view: str = "raters", encoding: str | None = None
    ) -> pd.DataFrame:
        """The share of intruders found in filled sheets, with 95% intervals and chance."""
        from vaxgraph.pipeline import topic_sheets

        return self._present(topic_sheets.score(self._folder, sources, view, encoding))
