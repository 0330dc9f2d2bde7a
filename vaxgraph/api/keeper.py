"""Following a study as it changes, and holding the state of it that is served."""

import asyncio
import logging
import shutil
import time
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from vaxgraph.api import jobs
from vaxgraph.api.edition import Edition
from vaxgraph.api.lanes import Lane
from vaxgraph.api.refusals import RefusalError
from vaxgraph.core.errors import VaxgraphError
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.secret import SECRET_FILE, ensure_key
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.watching import Pulse, Signature, mark, signature, writer_at_work

_TICK, _LONGEST_WAIT, _LONGEST_CALL, _AFTER_FAILURE = 0.2, 30, 900, 30
# Systems delete the files that have lain in their temporary folder for days.
_LONGEST_USE = 86_400
_BACKGROUND = 5

_log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, folder: StudyFolder, scratch: Path, pseudonyms: bool) -> None:
        self.folder, self.pseudonyms = folder, pseudonyms
        self.quick = Lane(scratch, 3, _LONGEST_CALL)
        self.slow = Lane(scratch, 2, _LONGEST_CALL, _BACKGROUND)
        self.edition: Edition | None = None
        self._scratch, self._numbers = scratch, count(1)
        self._pulse = Pulse(folder)
        self._forgotten = Tombstones(folder.records, "").path
        self._erased, self._loaded = mark(self._forgotten), mark(folder.records)
        self._seen: Signature = {}
        self._tried: Signature = {}
        self._try_again = 0.0
        self._failed: tuple[Signature, str] | None = None
        self._retired: list[Edition] = []
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._closed = False

    async def start(self) -> None:
        self._pulse.start()
        self.quick.staff(1)
        await self._prepare(niceness=0)
        self._tasks["following"] = asyncio.create_task(self._follow())

    async def close(self) -> None:
        self._closed = True
        self._pulse.end()
        await self._halt(*self._tasks)

    @property
    def behind(self) -> bool:
        return self.edition is None or self.edition.prepared.signature != self._seen

    @property
    def problem(self) -> str | None:
        """Why the study, as it is now, could not be read."""
        return self._failed[1] if self._failed and self._failed[0] == self._seen else None

    def look(self) -> None:
        self._loaded = mark(self.folder.records)
        with suppress(OSError):
            self._seen = signature(self.folder)

    def holds(self, edition: Edition) -> bool:
        """False as soon as someone is forgotten, before anything else has noticed."""
        return mark(self._forgotten) == self._erased and (
            edition is self.edition or edition in self._retired
        )

    def ready(self) -> Edition | None:
        if failure := "The server is stopping." if self._closed else self._pulse.failure:
            raise RefusalError(503, failure)
        if mark(self.folder.records) != self._loaded:
            self.look()
        if self.edition is None and self.problem:
            raise RefusalError(503, self.problem)
        return self.edition if self.edition and self.holds(self.edition) else None

    async def current(self) -> Edition:
        """After `forget` no earlier state may answer, so a request waits a while for the next."""
        until = time.monotonic() + _LONGEST_WAIT
        while (edition := self.ready()) is None:
            if time.monotonic() > until:
                raise RefusalError(503, "The study is being read anew. Try again soon.")
            await asyncio.sleep(_TICK / 4)
        return edition

    async def _follow(self) -> None:
        finished_file = self.folder.cache / "finished.json"
        while True:
            seen, finished = self._seen, mark(finished_file)
            await asyncio.sleep(_TICK)
            self.look()
            gone = self.edition and mark(self.folder.settings_file) is None
            if gone or mark(self._forgotten) != self._erased:
                await self._erase()
            if self._pulse.failure and self.edition and self.edition.busy:
                # The driver would keep these requests waiting while it tries again.
                await self._halt()
            if self._preparing and mark(finished_file) != finished and self._seen == self._tried:
                # The study's own writer was quicker, and its stages can simply be taken.
                await self._halt("preparing", lanes=False)
                self._try_again = 0
            if not self._preparing and self._seen == seen and self._due():
                self._tasks["preparing"] = asyncio.create_task(self._prepare_quietly())
            for edition in [each for each in self._retired if not each.busy]:
                self._retired.remove(edition)
                await _delete(self._root_of(edition))

    @property
    def _preparing(self) -> bool:
        return "preparing" in self._tasks and not self._tasks["preparing"].done()

    def _due(self) -> bool:
        wanted = self._seen != self._tried or time.monotonic() > self._try_again
        return wanted and not self._pulse.failure and not writer_at_work(self.folder)

    async def _prepare_quietly(self) -> None:
        try:
            await self._prepare(_BACKGROUND if self.edition else 0)
        except (VaxgraphError, RefusalError, OSError) as error:
            problem = error.message if isinstance(error, RefusalError) else str(error)
            if problem != self.problem:
                _log.warning("The study's latest state cannot be served. %s", problem)
            self._failed, self._try_again = (
                (self._tried, problem),
                time.monotonic() + _AFTER_FAILURE,
            )

    async def _prepare(self, niceness: int) -> None:
        """A new process each time, which gives back the memory that the stages take."""
        self.look()
        self._tried, into = self._seen, self._scratch / f"state-{next(self._numbers)}"
        earlier = self.edition.prepared.place.snapshot if self.edition else None
        key = None
        if self.pseudonyms:
            ensure_key(self._scratch)
            key = self._scratch / SECRET_FILE
        lane, prepared = Lane(self._scratch, 1, None, niceness), None
        try:
            prepared = await lane.run(partial(jobs.prepare, self.folder.path, into, earlier, key))
        except VaxgraphError as error:
            raise type(error)(str(error).replace(str(into), str(self.folder.path))) from None
        finally:
            await lane.stop()
            if prepared is None:
                await _delete(into)
        self._retired += filter(None, [self.edition])
        self.edition, self._failed = Edition(prepared), None
        wait = _AFTER_FAILURE if prepared.incomplete else _LONGEST_USE
        self._tried, self._try_again = prepared.signature, time.monotonic() + wait
        self.look()

    async def _erase(self) -> None:
        """Drop all that was made from the study: answers, workers and copies."""
        await self._halt("preparing")
        self.edition, self._retired, self._try_again = None, [], 0
        self._erased = mark(self._forgotten)
        for path in self._scratch.glob("state-*"):
            await _delete(path)
        self.quick.staff(1)

    async def _halt(self, *names: str, lanes: bool = True) -> None:
        tasks = [self._tasks.pop(name) for name in names if name in self._tasks]
        for task in tasks:
            task.cancel()
        stopped = [self.quick.stop(), self.slow.stop()] if lanes else []
        await asyncio.gather(*tasks, *stopped, return_exceptions=True)

    def _root_of(self, edition: Edition) -> Path:
        return self._scratch / edition.prepared.place.snapshot.relative_to(self._scratch).parts[0]


async def _delete(folder: Path) -> None:
    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
