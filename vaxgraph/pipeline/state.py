"""One state of a study: the folders in its cache that hold each stage's output."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import BusyError
from vaxgraph.core.settings import Settings
from vaxgraph.graph.store import Store
from vaxgraph.pipeline.files import fingerprint
from vaxgraph.pipeline.pieces import files_of
from vaxgraph.pipeline.ranking_store import LEADERS
from vaxgraph.pipeline.records import scan
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.queries.context import Context, Labelling
from vaxgraph.queries.derived import Derived
from vaxgraph.queries.topic_model import CurrentTopics

# A study without a topic model has no stage for topics.
STAGES = ("corpus", "relevance", "annotations", "ranking", "topics", "graph")
# These take over the pieces that a load left as they were.
IN_PIECES = ("relevance", "annotations")
# Columns that rest on the whole study, and so stand beside a stage's pieces.
_WHOLE = {"corpus": "authors.parquet", "annotations": "repeated.parquet"}


@dataclass(frozen=True)
class TopicsPlan:
    """The current topic model."""

    model: str
    id: str
    adopted: tuple[int, ...]
    # A fingerprint of the user's names, which Neo4j holds and the embedded graph does not.
    names: str


@dataclass(frozen=True)
class Plan:
    """Each stage's name, which is a fingerprint of all that its output depends on."""

    settings: Settings
    stages: dict[str, str]
    # What a reader of any result must be told.
    notes: tuple[str, ...] = ()
    topics: TopicsPlan | None = None

    @property
    def revision(self) -> str:
        graph = self.stages["graph"]
        return f"{graph}-{fingerprint(self.topics)}" if self.topics else graph


@dataclass(frozen=True)
class State:
    cache: Path
    plan: Plan

    def folder(self, stage: str) -> Path:
        return self.cache / self.plan.stages[stage]

    def table(self, name: str) -> pl.LazyFrame:
        """A table of the corpus: tweets, ties, users or handles."""
        if name == "tweets":
            return self.tweets("corpus")
        return scan(self.folder("corpus") / f"{name}.parquet")

    def tweets(self, through: str = "annotations") -> pl.LazyFrame:
        """The tweets, with the columns that the stages up to this one added."""
        stages = STAGES[: STAGES.index(through) + 1]
        parts = [scan(*files_of(self.folder(stage))) for stage in stages]
        parts += [scan(self.folder(stage) / _WHOLE[stage]) for stage in stages if stage in _WHOLE]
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
        return "ranking" in self.plan.stages

    def derived(self, tweets: pl.LazyFrame | None = None) -> Derived:
        """`tweets` may stand in for the annotated ones, if they have `relevant` and `stance`."""
        tweets = self.tweets() if tweets is None else tweets
        return Derived(tweets, self.table("ties"), self.table("users"), self.plan.settings)

    def context(self, store: Store) -> Context:
        return Context(
            store,
            self.plan.settings,
            self.labelling(),
            self.tweets(),
            self.table("users"),
            scan(self.folder("ranking") / LEADERS),
            current_topics=self.topics,
            topic_models=self._topic_store.models,
        )

    def topics(self) -> CurrentTopics | None:
        """A stored model never changes but for its names, which are read as they are now."""
        if (plan := self.plan.topics) is None:
            return None
        store = self._topic_store
        model = store.model(plan.model) if plan.model in store.names() else None
        if model is None or model.manifest.id != plan.id:
            raise BusyError(f"The topic model {plan.model} was just removed. Try again.")
        return CurrentTopics(model, scan(self.folder("topics") / "assigned.parquet"), plan.adopted)

    @property
    def _topic_store(self) -> TopicStore:
        return TopicStore(self.cache.with_name("topics"))
