"""Which stages are out of date, and running them, so that no result is ever stale."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import BusyError, EngineError, NoDataError
from vaxgraph.core.progress import progress
from vaxgraph.pipeline import models
from vaxgraph.pipeline.annotation import Annotator, repeated_texts
from vaxgraph.pipeline.corpus import build_corpus, write_cached
from vaxgraph.pipeline.engines import EmbeddedEngine, Engine, choose_engine
from vaxgraph.pipeline.files import fingerprint, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import DEMO_KEY
from vaxgraph.pipeline.label_store import PEOPLE, LabelStore, label_of, majority
from vaxgraph.pipeline.purge import finish_purge
from vaxgraph.pipeline.records import Records
from vaxgraph.pipeline.sample_design import sampling
from vaxgraph.pipeline.state import STAGES, Plan, State, TopicsPlan
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.topic_assignment import assign, memo_name
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.pipeline.versions import code_version
from vaxgraph.queries.context import Context, Sampling

_BUSY = "Another command is updating the study, so this is its last finished state."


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
    def state(self) -> State:
        sources, steps = self.records.sources, self.annotator.versions
        model = self.annotator.model
        credit = model.name, [model.describe_accuracy(lang) for lang in model.languages]
        current, adoption = self.topics.current, self.annotator.adoption
        inputs = {
            "corpus": (
                code_version("core", "pipeline"),
                sources.select("source", "key").rows(),
                len(self.forgotten),
            ),
            "relevance": (steps["language"], steps["keywords"], adoption and adoption.version),
            "annotations": (steps["stance"], steps["content"], self._votes.write_csv(), credit),
            "topics": current and memo_name(current),
            "graph": (code_version("graph", "queries"), self.settings),
        }
        stages, digest = {}, self.settings.id
        for stage in filter(inputs.get, STAGES):
            digest = fingerprint(digest, inputs[stage])
            stages[stage] = f"{stage}-{digest}"
        generated = sources.filter(key=DEMO_KEY)["posts"].sum()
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
        wanted = self._stages(through)
        if all(self.state.folder(stage).exists() for stage in wanted):
            return self.state
        with self._writing():
            for stage in wanted:
                if not self.state.folder(stage).exists():
                    with replacing(self.state.folder(stage)) as scratch:
                        scratch.mkdir()
                        self._run(stage, scratch)
            self._sweep()
        return self.state

    def _stages(self, through: str) -> list[str]:
        upto = STAGES[: STAGES.index(through) + 1]
        return [stage for stage in upto if stage in self.state.plan.stages]

    def _run(self, stage: str, into: Path) -> None:
        if stage == "corpus":
            with progress("Merging copies and users"):
                build_corpus(self.records, self.forgotten, into)
        elif stage == "relevance":
            tweets = self.state.tweets("corpus").select(
                "text", "file_lang", "collected", "on_subject"
            )
            write_cached(self.annotator.relevance(tweets.collect()), into / "tweets.parquet")
        elif stage == "topics":
            model, dates = self.topics.require_current(), self.settings.dates
            assigned = assign(self.topics, model, self.state.tweets(), dates, self.folder.cache)
            write_cached(assigned, into / "assigned.parquet")
        else:
            tweets = self.state.tweets("relevance")
            own = pl.coalesce(label_of(self._votes), "own_stance")
            said = self.annotator.annotations(
                tweets.select("text", "folded", "lang", "relevant", own_stance=own).collect()
            )
            write_cached(said.with_columns(repeated_texts(tweets)), into / "tweets.parquet")
            (into / "labelling.json").write_bytes(msgspec.json.encode(self.annotator.labelling()))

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
        stages = [
            stage for stage in self._stages("topics") if not self.state.folder(stage).exists()
        ]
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
        # These took hours, and the user may come back to them.
        idle = (replace(self.annotator, model=slow) for slow in models.transformers(self.folder))
        keep |= {"comparison", *(annotator.versions["stance"] for annotator in idle)}
        keep |= {memo_name(model) for model in self.topics.models()}
        for path in self.folder.cache.iterdir():
            if path.name not in keep:
                # Windows refuses while a reader has the file open; a later sweep gets it.
                with suppress(PermissionError):
                    remove(path)


def keep_neo4j_current(folder: StudyFolder, done: str) -> None:
    """Update Neo4j now: people read it through Browser, where no command runs first."""
    if folder.engine_file.exists():
        try:
            with choose_engine(folder) as engine:
                Pipeline(folder).update_graph(engine, allow_empty=True)
        except EngineError as error:
            raise EngineError(f"{done} The graph is not updated yet. {error}") from None
