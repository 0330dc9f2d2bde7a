"""Summaries and factors of topics."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.errors import InputError
from vaxgraph.core.slice import SliceOptions
from vaxgraph.pipeline.inputs import Source
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Summaries(StudyBase):
    def topics_summarise(
        self,
        generator: str | os.PathLike[str] | None = None,
        *,
        generator_lang: str = "en",
        seed: int = 0,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Write and store a summary of each topic: quoted, or by a generator that is named."""
        from vaxgraph.pipeline.summarising import Request, summarise

        request = Request(os.fspath(generator) if generator else None, generator_lang, seed)
        with self._folder.writing():
            return self._analyse(summarise, part, request)

    def topics_summaries(
        self, view: str = "summaries", **part: Unpack[SliceOptions]
    ) -> pd.DataFrame:
        """The stored `summaries` with each topic's factor, or the `tweets` that they rest on."""
        from vaxgraph.pipeline.summaries import list_summaries

        return self._analyse(list_summaries, part, view)

    def topics_scorer(
        self,
        file: Source | None = None,
        *,
        reset: bool = False,
        encoding: str | None = None,
        generator: str | os.PathLike[str] | None = None,
        generator_lang: str = "en",
        seed: int = 0,
    ) -> pd.DataFrame:
        """Train the scorer of summaries on a table of `topic` and `reference`, or `reset` it."""
        from vaxgraph.pipeline.summarising import Request, reset_scorer, train_scorer

        if reset == (file is not None):
            raise InputError("Give a file with the columns topic and reference, or else --reset.")
        request = Request(os.fspath(generator) if generator else None, generator_lang, seed)
        with self._folder.writing():
            if reset:
                model = TopicStore(self._folder.topics).require_current()
                return self._present(reset_scorer(model))
            return self._analyse(train_scorer, {}, file, encoding, request)

    def topics_factor(self, topic: int | str, factor: str) -> pd.DataFrame:
        """Choose a topic's factor: `vaccine`, `health-system`, `personal`, or `suggested` again."""
        from vaxgraph.pipeline.summaries import choose_factor

        return self._present(choose_factor(self._folder, topic, factor))

    def topics_factors(
        self,
        view: str = "shares",
        *,
        by: str = "month",
        window: int = 1,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """The factors' `shares` by brand and period, or the factor of each of the `topics`."""
        from vaxgraph.pipeline.summaries import factors

        return self._analyse(factors, part, view, by, window)
