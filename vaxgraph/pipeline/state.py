"""One state of a study: the folders in its cache that hold each stage's output."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.settings import Settings
from vaxgraph.graph.store import Store
from vaxgraph.pipeline.records import scan
from vaxgraph.queries.context import Context, Labelling

STAGES = ("corpus", "relevance", "annotations", "graph")


@dataclass(frozen=True)
class Plan:
    """Each stage's name, which is a fingerprint of all that its output depends on."""

    settings: Settings
    stages: dict[str, str]
    # What a reader of any result must be told.
    notes: tuple[str, ...] = ()

    @property
    def revision(self) -> str:
        return self.stages["graph"]


@dataclass(frozen=True)
class State:
    cache: Path
    plan: Plan

    def folder(self, stage: str) -> Path:
        return self.cache / self.plan.stages[stage]

    def table(self, name: str) -> pl.LazyFrame:
        """A table of the corpus: tweets, ties, users or handles."""
        return scan(self.folder("corpus") / f"{name}.parquet")

    def tweets(self, through: str = "annotations") -> pl.LazyFrame:
        """The tweets, with the columns that the stages up to this one added."""
        stages = STAGES[: STAGES.index(through) + 1]
        parts = [scan(self.folder(stage) / "tweets.parquet") for stage in stages]
        return pl.concat(parts, how="horizontal")

    def labelling(self) -> Labelling:
        stored = (self.folder("annotations") / "labelling.json").read_bytes()
        return msgspec.json.decode(stored, type=Labelling)

    def readable(self) -> bool:
        """False for a state that another release built with other annotations."""
        try:
            self.labelling()
        except (OSError, msgspec.DecodeError):
            return False
        return True

    def context(self, store: Store) -> Context:
        settings, users = self.plan.settings, self.table("users")
        return Context(store, settings, self.labelling(), self.tweets(), users)
