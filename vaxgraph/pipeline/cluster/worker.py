"""What runs on a Dask worker.

This code travels with the work and imports vaxgraph late, so that a worker that has another
release, or none, can say so.
"""

import io
import pickle
import shutil
import threading
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from distributed import WorkerPlugin, get_worker


def installation() -> str:
    """Describe what decides the annotations of this process."""
    try:
        from importlib.metadata import version

        import polars as pl

        from vaxgraph.pipeline.versions import code_version

        code = code_version("core", "nlp", "topics")[:8]
        return f"vaxgraph {version('vaxgraph')} (code {code}) with Polars {pl.__version__}"
    except ImportError as error:
        return f"no working vaxgraph ({error})"


def mismatch(wanted: str) -> str | None:
    if (found := installation()) == wanted:
        return None
    return f"it has {found}, and this command has {wanted}. Install the same on every worker."


class Piece(WorkerPlugin):
    """A part of a model's file. The scheduler gives plugins to workers that join later, too."""

    def __init__(self, file: str, data: bytes) -> None:
        self.file, self.data = file, data


class Runner(WorkerPlugin):
    """One step of annotation, which is unpacked for its first batch."""

    def __init__(self, name: str, packed: bytes, pieces: list[str], heavy: bool) -> None:
        self.name, self._packed, self._pieces, self._heavy = name, packed, pieces, heavy
        self._wanted = installation()
        self._step: Any = None

    def setup(self, worker: Any) -> None:
        self._folder = Path(worker.local_directory, self.name)
        self._lock = threading.Lock()

    def teardown(self, worker: Any) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def apply(self, batch: bytes) -> bytes:
        """From Arrow to Arrow, so that the scheduler needs no Polars."""
        try:
            with self._lock:
                self._step = self._step or self._unpack()
            import polars as pl

            with self._lock if self._heavy else nullcontext():
                done: pl.DataFrame = self._step(pl.read_ipc(batch))
            return done.write_ipc(None, compression="zstd").getvalue()
        except Exception as error:
            cause = str(error) or type(error).__name__
            raise RuntimeError(f"The worker {get_worker().address} failed: {cause}") from error

    def _unpack(self) -> Any:
        if fault := mismatch(self._wanted):
            raise RuntimeError(fault)
        from vaxgraph.pipeline.versions import PACKAGE

        worker = get_worker()
        # After a failure, a file may be half written.
        self.teardown(worker)
        pieces: list[Any] = [worker.plugins[name] for name in self._pieces]
        for piece in pieces:
            path = self._folder / piece.file
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(piece.data)
        roots = {"package": PACKAGE, "sent": self._folder}

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, place: tuple[str, str]) -> Path:
                return roots[place[0]] / place[1]

        if self._heavy:
            with suppress(ImportError):
                import torch

                # Dask allows it one thread, but a worker takes heavy batches one at a time.
                torch.set_num_threads(worker.state.nthreads)
        step = Unpacker(io.BytesIO(self._packed)).load()
        for piece in pieces:
            piece.data = b""
        return step
