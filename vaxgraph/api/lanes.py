"""A queue of calls, and the processes that work it off. Unlike a thread, a process can be ended."""

import asyncio
import os
import pickle
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from vaxgraph.api import worker
from vaxgraph.api.refusals import RefusalError

T = TypeVar("T")

MOST_WAITING = 128
_DIED = (
    "A worker of the server ended, perhaps for want of memory. Narrow the request, and try again."
)


class StoppedError(Exception):
    """The call was given up, and may be made again."""


@dataclass(frozen=True)
class _Job:
    call: Callable[[], Any]
    wanted: Callable[[], Awaitable[bool]] | None
    outcome: asyncio.Future[Any]

    def end(self, outcome: object) -> None:
        if self.outcome.done():
            return
        if isinstance(outcome, Exception):
            self.outcome.set_exception(outcome)
        else:
            self.outcome.set_result(outcome)


class Lane:
    """Starts workers as they are needed, up to `size`. A call may take `seconds` at most."""

    def __init__(self, scratch: Path, size: int, seconds: float | None, niceness: int = 0) -> None:
        self._size, self._seconds = size, seconds
        self._command = [sys.executable, "-P", "-m", worker.__name__, str(scratch), str(niceness)]
        self._jobs: asyncio.Queue[_Job] = asyncio.Queue()
        self._workers: set[asyncio.Task[None]] = set()
        self._ending: set[asyncio.Task[Any]] = set()
        self._busy = 0

    async def run(
        self, call: Callable[[], T], wanted: Callable[[], Awaitable[bool]] | None = None
    ) -> T:
        """The call is dropped if it is no longer `wanted` when its turn comes."""
        if self._jobs.qsize() >= MOST_WAITING:
            raise RefusalError(429, "Too many different requests are waiting. Try again later.")
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put_nowait(_Job(call, wanted, outcome))
        self.staff()
        return await outcome

    def staff(self, least: int = 0) -> None:
        while len(self._workers) < min(self._size, max(least, self._busy + self._jobs.qsize())):
            self._workers.add(asyncio.create_task(self._work()))

    async def stop(self) -> None:
        """End every worker and every call. The next call starts a new worker."""
        workers, self._workers = self._workers, set()
        while not self._jobs.empty():
            self._jobs.get_nowait().end(StoppedError())
        for task in workers:
            task.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
        if self._ending:
            await asyncio.wait(self._ending)

    async def _work(self) -> None:
        process = None
        try:
            process = await self._start()
            await _receive(process)
            while await self._take(process):
                pass
        except (OSError, EOFError):
            # It could not start. Each try costs one call, so that none waits for ever.
            if not self._jobs.empty():
                self._jobs.get_nowait().end(RefusalError(503, _DIED))
        finally:
            if process:
                with suppress(ProcessLookupError):
                    process.kill()
                self._ending.add(ending := asyncio.create_task(process.communicate()))
                ending.add_done_callback(self._ending.discard)
        self._workers.discard(asyncio.current_task())
        self.staff()

    async def _start(self) -> asyncio.subprocess.Process:
        pipe = asyncio.subprocess.PIPE
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        return await asyncio.create_subprocess_exec(
            *self._command, stdin=pipe, stdout=pipe, env=environment, limit=2**22
        )

    async def _take(self, process: asyncio.subprocess.Process) -> bool:
        """Do the next job, and say whether the process is fit for another."""
        job = await self._jobs.get()
        if process.returncode is not None:
            self._jobs.put_nowait(job)
            return False
        self._busy += 1
        try:
            if job.wanted is None or await job.wanted():
                assert process.stdin
                process.stdin.write(worker.framed(job.call))
                job.end(await asyncio.wait_for(_receive(process), self._seconds))
            return True
        except TimeoutError:
            job.end(RefusalError(503, f"This took over {self._seconds:g} s. Use the command."))
        except (OSError, EOFError, RuntimeError):
            job.end(RefusalError(503, _DIED))
        finally:
            self._busy -= 1
            job.end(StoppedError())
        return False


async def _receive(process: asyncio.subprocess.Process) -> Any:
    assert process.stdout
    length = await process.stdout.readexactly(worker.LENGTH_BYTES)
    return pickle.loads(await process.stdout.readexactly(int.from_bytes(length)))
