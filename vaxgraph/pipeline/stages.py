"""Which stages are out of date, and running them, so that no result is ever stale."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import BusyError, EngineError, NoDataError
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.pipeline import models, pieces
from vaxgraph.pipeline.annotation import Annotator, repeated_texts
from vaxgraph.pipeline.corpus import build_corpus
from vaxgraph.pipeline.engines import EmbeddedEngine, Engine, choose_engine
from vaxgraph.pipeline.files import fingerprint, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import DEMO_KEY
from vaxgraph.pipeline.label_store import PEOPLE, LabelStore, label_of, majority
from vaxgraph.pipeline.purge import finish_purge
from vaxgraph.pipeline.ranking_store import read_ranking, write_ranking
from vaxgraph.pipeline.records import Records, write_cached
from vaxgraph.pipeline.sample_design import sampling
from vaxgraph.pipeline.state import IN_PIECES, STAGES, Plan, State, TopicsPlan
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.topic_assignment import assign, memo_name
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.pipeline.versions import code_version
from vaxgraph.queries.context import Context, Sampling
from vaxgraph.queries.influencers import is_stored
from vaxgraph.queries.ranking import Ranking

_BUSY = "Another command is updating the study, so this is its last finished state."
# The last two of each are kept, to take pieces from or to answer beside a writer.
_REUSED = (*IN_PIECES, "ranking")


class Pipeline:
    """A study as it stands on disk when this is made."""

    def __init__(self, folder: StudyFolder) -> None:
        self.folder = folder
        self.settings = folder.settings()
        self.records = Records(folder.records)
        self.forgotten = Tombstones(folder.records, self.settings.id)
        self.annotator = Annotator.of(folder)
        self.labels = LabelStore(folder.labels)
        self.topics = TopicStore(folder.topics)
        self._finished_file = folder.cache / "finished.json"

    @cached_property
    def _votes(self) -> pl.DataFrame:
        return majority(self.labels.labels(PEOPLE))

    @cached_property
    def _inputs(self) -> dict[str, object]:
        """What each stage rests on, besides those before it."""
        sources, steps = self.records.sources, self.annotator.versions
        model = self.annotator.model
        credit = model.name, [model.describe_accuracy(lang) for lang in model.languages]
        current, adoption = self.topics.current, self.annotator.adoption
        return {
            "corpus": (
                code_version("core", "pipeline"),
                sources.select("source", "key").rows(),
                len(self.forgotten),
            ),
            "relevance": (steps["language"], steps["keywords"], adoption and adoption.version),
            "annotations": (steps["stance"], steps["content"], self._votes.write_csv(), credit),
            "ranking": (code_version("queries"), self.settings, adoption and adoption.note),
            "topics": current and memo_name(current),
            "graph": code_version("graph"),
        }

    @cached_property
    def state(self) -> State:
        inputs, adoption = self._inputs, self.annotator.adoption
        stages, digest = {}, self.settings.id
        for stage in filter(inputs.get, STAGES):
            digest = fingerprint(digest, inputs[stage])
            stages[stage] = f"{stage}-{digest}"
        generated = self.records.sources.filter(key=DEMO_KEY)["posts"].sum()
        notes: tuple[str, ...] = ()
        notes += (f"This study holds {generated:,} generated demo tweets.",) if generated else ()
        notes += (adoption.note,) if adoption else ()
        return State(self.folder.cache, Plan(self.settings, stages, notes, self._topics_plan()))

    def _topics_plan(self) -> TopicsPlan | None:
        if (model := self.topics.current) is None:
            return None
        adopted = self.topics.adopted_in(model.name)
        return TopicsPlan(model.name, model.manifest.id, adopted, fingerprint(model.names))

    def update(self, through: str = "annotations") -> State:
        """Run the stages that are out of date, up to the topics at most."""
        self._bring(*self._stages(through))
        return self.state

    def ranking(self) -> Ranking:
        """The default ranking, for which no graph is built."""
        try:
            self._bring("ranking")
        except BusyError:
            for folder in self._latest("ranking"):
                with suppress(OSError):
                    return read_ranking(folder, _BUSY)
            raise
        return read_ranking(self.state.folder("ranking"))

    def _bring(self, *stages: str) -> None:
        if not all(self.state.folder(stage).exists() for stage in stages):
            with self._writing():
                self._make(*stages)
                self._sweep()
        if "ranking" in stages and self._latest("ranking")[:1] != [self.state.folder("ranking")]:
            # The study is back in an earlier state, which is now the last finished one.
            with suppress(OSError):
                os.utime(self.state.folder("ranking"))

    def _make(self, *stages: str) -> None:
        for stage in stages:
            if not self.state.folder(stage).exists():
                with replacing(self.state.folder(stage)) as scratch:
                    scratch.mkdir()
                    self._run(stage, scratch)

    def _latest(self, stage: str) -> list[Path]:
        """The stage's folders, the newest first."""
        made = {}
        for path in self.folder.cache.glob(f"{stage}-*"):
            with suppress(FileNotFoundError):
                made[path] = path.stat().st_mtime_ns
        return sorted(made, key=made.__getitem__, reverse=True)

    def _stages(self, through: str) -> list[str]:
        upto = STAGES[: STAGES.index(through) + 1]
        return [stage for stage in upto if stage in self.state.plan.stages]

    def _run(self, stage: str, into: Path) -> None:
        state, annotator = self.state, self.annotator
        if stage == "corpus":
            with progress("Merging copies and users"):
                build_corpus(self.records, self.forgotten, into)
        elif stage == "relevance":
            read = ("text", "file_lang", "collected", "on_subject")
            self._extend(stage, into, lambda rows: annotator.relevance(rows.select(read).collect()))
        elif stage == "annotations":
            self._extend(stage, into, self._annotations)
            write_cached(repeated_texts(state.tweets("relevance")), into / "repeated.parquet")
            (into / "labelling.json").write_bytes(msgspec.json.encode(annotator.labelling()))
        elif stage == "ranking":
            write_ranking(into, state.derived(self._judged()), state.plan.notes)
        else:
            model, dates = self.topics.require_current(), self.settings.dates
            assigned = assign(self.topics, model, state.tweets(), dates, self.folder.cache)
            write_cached(assigned, into / "assigned.parquet")

    def _extend(self, stage: str, into: Path, work: Callable[[pl.LazyFrame], pl.DataFrame]) -> None:
        before = [self.state.folder(each) for each in self._stages(stage)[:-1]]
        recipe = fingerprint(code_version("core", "pipeline"), self._inputs[stage])
        pieces.extend(before, into, work, recipe, self._latest(stage))

    def _annotations(self, tweets: pl.LazyFrame) -> pl.DataFrame:
        relevant = pl.col("relevant")
        read = (pl.when(relevant).then("text"), "folded", "lang", relevant, self._own_stance)
        return self.annotator.annotations(tweets.select(read).collect())

    @property
    def _own_stance(self) -> pl.Expr:
        return pl.coalesce(label_of(self._votes), "own_stance").alias("own_stance")

    def _judged(self) -> pl.LazyFrame:
        """The tweets with `relevant` and `stance`. No text is read if the user has decided both."""

        def some(tweets: pl.LazyFrame, *conditions: pl.Expr) -> bool:
            return bool(tweets.select(pl.all_horizontal(conditions).any()).collect().item())

        self._make("corpus")
        tweets = self.state.tweets("corpus").with_columns(relevant="collected")
        if some(tweets, pl.col("collected"), ~pl.col("on_subject")):
            self._make("relevance")
            tweets = self.state.tweets("relevance")
        if some(tweets, pl.col("relevant"), self._own_stance.is_null()):
            self._make("relevance", "annotations")
            return self.state.tweets()
        return tweets.with_columns(stance=self._own_stance)

    def update_graph(self, engine: Engine, *, allow_empty: bool = False) -> State:
        state = self.update("topics")
        if (
            not allow_empty
            and not state.table("tweets").filter("collected").head(1).collect().height
        ):
            raise NoDataError(
                f"{self.folder.path} holds no tweets yet. Load some with `vaxgraph ingest`."
            )
        if not engine.holds(state):
            with self._writing():
                engine.load(state, self.forgotten)
                before = self._finished()
                write_text(self._finished_file, msgspec.json.encode(state.plan).decode())
                self._sweep(before)
        return state

    def for_reading(self, engine: Engine | None = None, through: str = "annotations") -> State:
        """The current state or, rather than wait for another writer, the last finished one."""
        try:
            return self.update_graph(engine) if engine else self.update(through)
        except BusyError:
            state = self._finished()
            if state is None or not state.readable() or (engine and not engine.holds(state)):
                raise
            return replace(state, plan=replace(state.plan, notes=(*state.plan.notes, _BUSY)))

    @contextmanager
    def context(self) -> Iterator[tuple[Context, State]]:
        """Open the study's graph for analyses."""
        with choose_engine(self.folder) as engine:
            state = self.for_reading(engine)
            with engine.reading(state) as store:
                yield replace(state.context(store), sampling=partial(self._sampling, state)), state

    def _sampling(self, state: State, model_labels: bool) -> Sampling:
        if not self.labels.samples:
            return Sampling()
        # An earlier state may hold another model's guesses, and what that was trained on is lost.
        if state.plan.stages != self.state.plan.stages:
            return Sampling(None, ("No corrected shares until the study is up to date.",))
        return sampling(state, self.labels, models.trained_on(self.folder), model_labels)

    def pending(self) -> list[str]:
        """The stages that the next analysis will run."""
        # To users, the ranking is a part of the graph.
        named = (stage for stage in self._stages("topics") if stage != "ranking")
        stages = [stage for stage in named if not self.state.folder(stage).exists()]
        finished = self._finished()
        if self.folder.engine_file.exists():
            loaded = finished is not None and finished.plan.revision == self.state.plan.revision
        else:
            loaded = EmbeddedEngine().holds(self.state)
        return stages if loaded else [*stages, "graph"]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.folder.writing():
            if Records(self.folder.records).loads != self.records.loads:
                raise BusyError(f"{self.folder.path} changed during this command. Run it again.")
            finish_purge(self.folder)
            yield

    def _finished(self) -> State | None:
        try:
            plan = msgspec.json.decode(self._finished_file.read_bytes(), type=Plan)
        except (OSError, msgspec.DecodeError):
            return None
        return State(self.folder.cache, plan)

    def _sweep(self, *still_read: State | None) -> None:
        """Delete old stages, but not those that another command may be reading."""
        states = [state for state in (self.state, self._finished(), *still_read) if state]
        keep = {name for state in states for name in state.plan.stages.values()}
        keep |= {*self.annotator.versions.values(), self._finished_file.name, "neo4j", "report"}
        keep |= {path.name for stage in _REUSED for path in self._latest(stage)[:2]}
        # These took hours, and the user may come back to them.
        idle = (replace(self.annotator, model=slow) for slow in models.transformers(self.folder))
        keep |= {"comparison", *(annotator.versions["stance"] for annotator in idle)}
        keep |= {memo_name(model) for model in self.topics.models()}
        for path in self.folder.cache.iterdir():
            if path.name not in keep:
                # Windows refuses while a reader has the file open; a later sweep gets it.
                with suppress(PermissionError):
                    remove(path)


def stored_influencers(
    folder: StudyFolder, options: SliceOptions, top: int, by: str
) -> Result | None:
    """The answer, if it needs no graph. A study on Neo4j always brings that up to date."""
    part = Slice.parse(options, folder.settings().dates)
    if folder.engine_file.exists() or options.get("topic") is not None:
        return None
    if not is_stored(part, top, by):
        return None
    return Pipeline(folder).ranking().cut(part.months[0] if part.months else None, int(top))


def keep_neo4j_current(folder: StudyFolder, done: str) -> None:
    """Update Neo4j now: people read it through Browser, where no command runs first."""
    if folder.engine_file.exists():
        try:
            with choose_engine(folder) as engine:
                Pipeline(folder).update_graph(engine, allow_empty=True)
        except EngineError as error:
            raise EngineError(f"{done} The graph is not updated yet. {error}") from None
