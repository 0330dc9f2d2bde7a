"""Handing batches to the workers of a Dask scheduler, and taking their results."""

import gc
import logging
import time
import uuid
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
import polars as pl
from distributed import Client, KilledWorker, get_worker
from distributed.versions import VersionMismatchWarning

from vaxgraph.core.errors import InputError
from vaxgraph.pipeline.cluster import Scheduler, worker
from vaxgraph.pipeline.cluster.packing import pack
from vaxgraph.pipeline.executor import Job

cloudpickle.register_pickle_by_value(worker)

_START_SECONDS = 10
# Long enough for a worker to restart.
_LOST_SECONDS = 120
# Well under the 2 GB that Dask can send as one plugin.
_PIECE_BYTES = 128 * 2**20
_KEPT = "Finished batches of a study are kept, so run the command again."


@contextmanager
def connected(scheduler: Scheduler) -> Iterator["Coordinator"]:
    address = getattr(scheduler, "scheduler_address", scheduler)
    # Dask deadlocks if a client that failed earlier is collected while the next one starts.
    gc.collect()
    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            client = Client(  # type: ignore[no-untyped-call]
                scheduler, timeout=_START_SECONDS, set_as_default=False
            )
    except (OSError, ValueError, TypeError, RuntimeError, ImportError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address!r} ({error}). Give the address that it "
            "printed, such as tcp://HOST:8786. For tls://, put your certificates in Dask's "
            "configuration."
        ) from None
    with _quiet_client(), closing(client):
        coordinator = Coordinator(client, str(address))
        coordinator.check()
        yield coordinator


@contextmanager
def _quiet_client() -> Iterator[None]:
    """On losing its scheduler, the client would log tracebacks beside our one message."""
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)


class Coordinator:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def check(self) -> None:
        """Fail before any work for want of workers, or if theirs would give other results."""
        with self._worded():
            self._threads(_START_SECONDS)
            versions = self._client.get_versions()
            ours = _python(versions["client"])
            for name, theirs in {
                self._address: versions["scheduler"],
                **versions["workers"],
            }.items():
                if _python(theirs) != ours:
                    raise InputError(
                        f"{name} runs Python {_python(theirs)}, and this command {ours}. Dask "
                        "needs the same one on the scheduler and on every worker."
                    )
            faults = self._client.run(worker.mismatch, worker.installation(), on_error="ignore")
        for name, fault in faults.items():
            if fault:
                raise InputError(f"The worker {name} cannot be used: {fault}")

    def execute(self, job: Job) -> None:
        name = f"vaxgraph-{uuid.uuid4().hex}"
        with ExitStack() as stack:
            for plugin_name, plugin in _plugins(name, job):
                stack.callback(self._withdraw, plugin_name)
                self._send(plugin_name, plugin)
            for rows, done in stack.enter_context(closing(self._results(name, job))):
                job.keep(rows, done)

    def _withdraw(self, name: str) -> None:
        if self._client.status == "running":
            with suppress(OSError, KeyError, RuntimeError, ValueError):
                self._client.unregister_worker_plugin(name)

    def _send(self, name: str, plugin: object) -> None:
        with self._worded():
            try:
                self._client.register_plugin(plugin, name=name)
            except OSError:
                # A worker ended meanwhile, and the others may not have it yet.
                self._client.register_plugin(plugin, name=name)

    def _results(
        self, name: str, job: Job
    ) -> Generator[tuple[pl.Series, pl.DataFrame], None, None]:
        # A local function travels as code, so the scheduler needs no vaxgraph.
        def annotate(batch: bytes) -> Any:
            runner: Any = get_worker().plugins[name]
            return runner.apply(batch)

        waiting, left = iter(job.batches), len(job.batches)
        running: dict[Any, pl.Series] = {}
        finished: SimpleQueue[Any] = SimpleQueue()
        with self._worded(), ExitStack() as stack:
            stack.callback(lambda: [future.release() for future in running])
            while left:
                threads = self._threads(_LOST_SECONDS)
                # One batch at work and one on its way, for each that the cluster can work on.
                room = 2 * (len(threads) if job.heavy else sum(threads)) - len(running)
                for rows in islice(waiting, max(room, 0)):
                    batch = job.inputs[rows].write_ipc(None, compression="zstd").getvalue()
                    future = self._client.submit(annotate, batch, pure=False)
                    running[future] = rows
                    future.add_done_callback(finished.put)
                try:
                    future = finished.get(timeout=1)
                    done = pl.read_ipc(future.result(_LOST_SECONDS))
                except Empty:
                    continue
                except TimeoutError:
                    # Its worker died before the result was fetched, so it is done again.
                    finished.put(future)
                    continue
                left -= 1
                yield running.pop(future), done
                future.release()

    def _threads(self, patience: float) -> list[int]:
        """The threads of each worker, once there is one."""
        deadline = time.monotonic() + patience
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise InputError(
                    f"The scheduler at {self._address} has no workers. Start some with `dask "
                    f"worker {self._address}`, or wait until their jobs run, and try again."
                )
            time.sleep(0.1)
        return list(threads.values())

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise InputError(
                f"Several workers of {self._address} died on the same batch. Give each worker "
                f"more memory, and look at their logs. {_KEPT}"
            ) from None
        except (OSError, CancelledError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and self._client.status == "running":
                raise InputError(f"{str(error).rstrip('.')}. {_KEPT}") from None
            raise InputError(
                f"Lost the scheduler at {self._address}. Check that it runs. {_KEPT}"
            ) from None


def _plugins(name: str, job: Job) -> Iterator[tuple[str, object]]:
    packed, files = pack(job.annotate)
    pieces: list[str] = []
    for file, path in files.items():
        with path.open("rb") as source:
            for data in iter(partial(source.read, _PIECE_BYTES), b""):
                pieces.append(f"{name}-{len(pieces)}")
                yield pieces[-1], worker.Piece(file, data)
    yield name, worker.Runner(name, packed, pieces, job.heavy)


def _python(versions: Any) -> str:
    return ".".join(versions["packages"]["python"].split(".")[:2])
