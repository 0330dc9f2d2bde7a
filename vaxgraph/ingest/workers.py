"""Share pure work with helper processes, because decoding JSON holds Python's lock.

The helpers are started as programs of their own. The standard process pools would run the top
level of a user's script again in each.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

# Starting the helpers pays only for a file of more items than this.
ITEMS_ALONE = 4
_MOST_HELPERS = 3
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def shared_map(work: Callable[[Any], Result], items: Iterator[Any]) -> Iterator[Result]:
    """Map in order. `work`, the items and the results must be fit to pickle."""
    yield from map(work, islice(items, ITEMS_ALONE))
    count = min(os.cpu_count() or 1, _MOST_HELPERS)
    started: list[subprocess.Popen[bytes]] = []
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def lend(item: Any) -> Any:
        helper = idle.get()
        try:
            return _ask(helper, work, item)
        finally:
            idle.put(helper)

    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(count)
    try:
        for item in items:
            if count > max(len(started), 1):
                # Where no process can be started, the work is done here.
                with suppress(OSError):
                    started.append(_start())
                    idle.put(started[-1])
            if not started:
                yield work(item)
                continue
            waiting.append(pool.submit(lend, item))
            if len(waiting) > count + 1:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        # After an error the garbage collector gets here, and there joining a thread can deadlock.
        pool.shutdown(wait=False, cancel_futures=True)
        for helper in started:
            helper.kill()
            helper.communicate()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"POLARS_MAX_THREADS": "1"},
        pipesize=1 << 20,
    )


def _ask(helper: subprocess.Popen[bytes], work: Callable[[Any], Result], item: Any) -> Result:
    assert helper.stdin and helper.stdout
    try:
        pickle.dump((work, item), helper.stdin, pickle.HIGHEST_PROTOCOL)
        helper.stdin.flush()
        result: Result = pickle.load(helper.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        # The helper ended, over an error in this item or otherwise. Here an error can be raised.
        return work(item)
    return result


def serve() -> None:
    """Answer requests until the other side closes the pipe."""
    # Decoding makes many objects and next to no cycles, so collecting as it goes is time lost.
    gc.set_threshold(1_000_000)
    # Under PYTHONUNBUFFERED, sys.stdout writes only a part if the job is paused, and pickle
    # would not notice.
    with suppress(EOFError), open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            work, item = pickle.load(sys.stdin.buffer)
            pickle.dump(work(item), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
