"""A private copy of a study at one moment, for a reader that runs long and must not write.

Every stage runs on it as on any study, and the study's own writer cannot sweep it.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from pathlib import Path

import filelock

from vaxgraph.core.errors import BusyError
from vaxgraph.graph.store import Store
from vaxgraph.pipeline.engines import EmbeddedEngine, neo4j_choice
from vaxgraph.pipeline.files import remove
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.purge import finish_purge, purge_marker
from vaxgraph.pipeline.secret import SECRET_FILE
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import IN_PIECES, STAGES, State
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.watching import Signature, edited_files, entries, signature

# A smaller file is copied, since it may be one that people edit in place.
_LINKED_FROM = 2**20
_NOT_READ = ("neo4j", "report", "comparison", "finished.json")


class Snapshot(StudyFolder):
    def __init__(self, path: Path, source: StudyFolder) -> None:
        super().__init__(path)
        self.source = source
        self.kept_engine = _KeptEngine(self)
        # Only its readers write to it, and they can wait for each other.
        self._lock = filelock.FileLock(path / ".lock")

    def pending_in_source(self) -> list[str]:
        """The stages that the study itself has yet to run, to reach this state."""
        twin = copy(self)
        twin.cache = self.source.cache
        return Pipeline(twin).pending()


class _KeptEngine:
    """The study's Neo4j while that holds the state, and else an embedded graph that stays open."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._stores: dict[str, Store] = {}
        self._open = ExitStack()

    def holds(self, state: State) -> bool:
        return True

    def load(self, state: State, forgotten: Tombstones) -> None:
        """Nothing to do: `reading` builds a graph if it needs one."""

    def close(self) -> None:
        self._open.close()

    @contextmanager
    def reading(self, state: State) -> Iterator[Store]:
        source = self._snapshot.source
        if choice := neo4j_choice(source):
            from vaxgraph.pipeline.neo4j_engine import open_engine

            with open_engine(source, choice) as engine:
                if engine.holds(state):
                    with engine.reading(state) as connection:
                        yield connection
                    return
        yield self._embedded(state)

    def _embedded(self, state: State) -> Store:
        revision, engine = state.plan.revision, EmbeddedEngine()
        if revision not in self._stores:
            if not engine.holds(state):
                with self._snapshot.writing():
                    if not engine.holds(state):
                        engine.load(state, Pipeline(self._snapshot).forgotten)
            self._stores[revision] = self._open.enter_context(engine.reading(state))
        return self._stores[revision]


def take_snapshot(
    source: StudyFolder, into: Path, earlier: Path | None, key: Path | None
) -> tuple[Snapshot, Signature]:
    """Copy the study and run what is out of date. Return the copy, and what it is a copy of.

    An `earlier` snapshot spares work. With `key`, the copy gets the study's key, or else that.
    """
    for _ in range(5):
        remove(into)
        seen = signature(source)
        # The lexicon's path may climb out of the folder.
        climbs = Path(source.settings().lexicon).parts.count("..")
        snapshot = Snapshot(into.joinpath(*["study"] * climbs), source)
        with suppress(FileNotFoundError):
            _copy_record(snapshot, earlier, key)
            if signature(source) == seen:
                break
    else:
        raise BusyError(f"{source.path} keeps changing. Wait for its writer, then try again.")
    if purge_marker(snapshot).exists():
        finish_purge(snapshot)
    else:
        _copy_cache(snapshot, earlier)
    Pipeline(snapshot).update("topics")
    return snapshot, seen


def _copy_record(snapshot: Snapshot, earlier: Path | None, key: Path | None) -> None:
    source = snapshot.source
    snapshot.path.mkdir(parents=True)
    for file in edited_files(source):
        if file.is_file() and file.is_relative_to(source.path):
            target = snapshot.path / file.relative_to(source.path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    if key:
        own = source.path / SECRET_FILE
        shutil.copy(own if own.exists() else key, snapshot.path / SECRET_FILE)
    for kept in (source.records, source.labels, source.models, source.topics):
        if kept.exists():
            _carry(kept, snapshot.path / kept.name, earlier and earlier / kept.name)


def _copy_cache(snapshot: Snapshot, earlier: Path | None) -> None:
    pipeline = Pipeline(snapshot)
    stages = set(pipeline.state.plan.stages.values())
    offered = entries(earlier / "cache") if earlier else []
    offered += entries(snapshot.source.cache)
    # A stage that has to run takes pieces from its earlier folders.
    missing = {name.partition("-")[0] for name in stages - {path.name for path in offered}}
    useless = set(STAGES) - (missing & set(IN_PIECES))
    # Two memos of one step would repeat rows if they were merged, so the fuller one is taken.
    for path in sorted(offered, key=_size, reverse=True):
        target = snapshot.cache / path.name
        stale = path.name.partition("-")[0] in useless and path.name not in stages
        if not (stale or path.name in _NOT_READ or target.exists()):
            try:
                snapshot.cache.mkdir(exist_ok=True)
                _carry(path, target, None)
                # A sweep renames a folder before it empties it.
                path.stat()
            except FileNotFoundError:
                remove(target)


def _size(folder: Path) -> int:
    with suppress(FileNotFoundError):
        return sum(path.stat().st_size for path in entries(folder))
    return 0


def _carry(path: Path, target: Path, earlier: Path | None) -> None:
    """Link a file or a folder's files, or copy them where links are refused."""
    if path.is_dir():
        target.mkdir()
        for entry in entries(path):
            _carry(entry, target / entry.name, earlier and earlier / entry.name)
        return
    found = path.stat()
    if found.st_size >= _LINKED_FROM:
        for twin in filter(None, [path, earlier]):
            with suppress(OSError):
                held = twin.stat()
                if (held.st_size, held.st_mtime_ns) == (found.st_size, found.st_mtime_ns):
                    os.link(twin.resolve(), target)
                    return
    shutil.copyfile(path, target)
    os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
