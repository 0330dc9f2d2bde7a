"""Where batches of annotation are worked on: on this machine, unless a block says otherwise."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import polars as pl
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Job:
    annotate: Callable[[pl.DataFrame], pl.DataFrame]
    heavy: bool
    inputs: pl.DataFrame
    # The numbers of each batch's rows in `inputs`.
    batches: Sequence[pl.Series]
    # Takes those numbers and the batch's result, in any order and on any thread.
    keep: Callable[[pl.Series, pl.DataFrame], None]


def _execute_here(job: Job) -> None:
    def work(rows: pl.Series) -> None:
        job.keep(rows, job.annotate(job.inputs[rows]))

    if job.heavy:
        # Ctrl-C reaches only this thread, and such a batch can take minutes.
        for rows in job.batches:
            work(rows)
        return
    # Each core has a batch already, and BLAS's own threads would spin beside ours.
    with threadpool_limits(1, "blas"):
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            list(pool.map(work, job.batches))
        finally:
            pool.shutdown(cancel_futures=True)


_executor: ContextVar[Callable[[Job], None]] = ContextVar("executor", default=_execute_here)


def execute(job: Job) -> None:
    _executor.get()(job)


@contextmanager
def executing_with(executor: Callable[[Job], None]) -> Iterator[None]:
    token = _executor.set(executor)
    try:
        yield
    finally:
        _executor.reset(token)
