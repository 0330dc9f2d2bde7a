"""What the worker processes do: take a snapshot of the study, and call `Study` on it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from vaxgraph.api.answers import Answer
from vaxgraph.api.refusals import RefusalError, refusal_for, sayable
from vaxgraph.api.routes import USER_OPTIONS, Question
from vaxgraph.core.errors import BusyError, EngineError, NoDataError, VaxgraphError
from vaxgraph.core.result import Result
from vaxgraph.pipeline.files import fingerprint
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.secret import SECRET_FILE
from vaxgraph.pipeline.snapshot import Snapshot, take_snapshot
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.watching import Signature
from vaxgraph.privacy import Pseudonyms
from vaxgraph.queries.ranking import Ranking
from vaxgraph.study.plain import PlainStudy

T = TypeVar("T")

_PASSING_KEY = (
    "This study has no key yet, so these pseudonyms last only until the server stops. "
    "`vaxgraph report --pseudonyms` makes one."
)
_KEPT_RESULTS, _KEPT_BYTES = 8, 512 * 2**20


@dataclass(frozen=True)
class Place:
    """Where a study and one snapshot of it are, and how it is shown."""

    study: Path
    snapshot: Path
    pseudonyms: bool
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prepared:
    place: Place
    signature: Signature
    state: str
    ranking: Ranking | None
    # Neo4j did not answer, so this should be done again once it does.
    incomplete: bool


def prepare(study: Path, into: Path, earlier: Path | None, key: Path | None) -> Prepared:
    """Bring a snapshot up to date. With a spare `key`, it is shown under pseudonyms."""
    snapshot, seen = take_snapshot(StudyFolder(study), into, earlier, key)
    passing = key is not None and seen[study / SECRET_FILE] is None
    place = Place(study, snapshot.path, key is not None, (_PASSING_KEY,) if passing else ())
    ranking, incomplete = None, False
    try:
        ranking = _whole(lambda: _ranking(snapshot, place))
    except EngineError:
        if not (incomplete := snapshot.engine_file.exists()):
            raise
    name = fingerprint(Pipeline(snapshot).state.plan.revision, list(seen.values()))
    return Prepared(place, seen, name, ranking, incomplete)


def _ranking(snapshot: Snapshot, place: Place) -> Ranking | None:
    pipeline = Pipeline(snapshot)
    with suppress(NoDataError), pipeline.context():
        # Pseudonyms reorder the users who are equal, so there each cut has to be asked for.
        return None if place.pseudonyms else pipeline.ranking()
    return None


def _whole(read: Callable[[], T]) -> T:
    try:
        return read()
    except BusyError:
        # Neo4j began an update meanwhile, so this time the embedded graph answers.
        return read()


class _Reader(PlainStudy):
    """A snapshot that stays open between requests."""

    def __init__(self, place: Place) -> None:
        super().__init__(place.snapshot)
        self.place = place
        self._folder = self.snapshot = Snapshot(place.snapshot, StudyFolder(place.study))
        # For further pages and formats of a table.
        self._results: dict[str, Result] = {}

    def status(self) -> Any:
        """`pending` is the study's own, after the stages that the command runs first."""
        found: Any = super().status()
        stages = [s for s in self.snapshot.pending_in_source() if s not in ("corpus", "relevance")]
        pending = pl.lit(", ".join(stages) or None, pl.String)
        return replace(found, table=found.table.with_columns(pending=pending))

    @cached_property
    def pseudonyms(self) -> Pseudonyms:
        return Pseudonyms.of(self.snapshot, Pipeline(self.snapshot).state, may_write=False)

    def result(self, asked: Question, stamp: str) -> Result:
        key = repr((asked.method, asked.values, stamp))
        found = self._results.pop(key, None) or self._call(asked)
        self._results[key] = found
        while (
            len(self._results) > _KEPT_RESULTS
            or sum(each.table.estimated_size() for each in self._results.values()) > _KEPT_BYTES
        ):
            del self._results[next(iter(self._results))]
        return found

    def _call(self, asked: Question) -> Result:
        values = asked.values | self._users(asked) if self.place.pseudonyms else asked.values
        found: Result = _whole(lambda: getattr(self, asked.method)(**values))
        if self.place.pseudonyms:
            found = self.pseudonyms.result(found)
        return found.noting(*self.place.notes)

    def _users(self, asked: Question) -> dict[str, str]:
        """A real name is refused like any other, or a client could ask who is in the study."""
        ids = {}
        for name in USER_OPTIONS:
            if (given := asked.values.get(name)) is not None:
                if (found := self.pseudonyms.user_id(given)) is None:
                    raise RefusalError(422, "No user has this pseudonym.", [name])
                ids[name] = found
        return ids

    def refusal(self, error: VaxgraphError, given: dict[str, list[str]]) -> RefusalError:
        message = str(error).replace(str(self.place.snapshot), str(self.place.study))
        return refusal_for(error, sayable(message, self.place.pseudonyms), given)


_open: list[_Reader] = []


def _reader(place: Place) -> _Reader:
    if _open and _open[0].place != place:
        _open.pop().snapshot.kept_engine.close()
    if not _open:
        _open.append(_Reader(place))
    return _open[0]


def answer(place: Place, asked: Question, stamp: str) -> Answer:
    """`stamp` differs once something outside the snapshot has changed the result."""
    reader = _reader(place)
    try:
        return Answer.of(reader.result(asked, stamp), asked)
    except VaxgraphError as error:
        raise reader.refusal(error, asked.given) from None


def report(place: Place) -> Answer:
    from vaxgraph.report.publish import page_of

    reader = _reader(place)
    try:
        return Answer.of_page(_whole(lambda: page_of(Pipeline(reader.snapshot), place.pseudonyms)))
    except VaxgraphError as error:
        raise reader.refusal(error, {}) from None
