"""Annotation on a Dask cluster, which needs the extra `cluster`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from vaxgraph.core.errors import InputError
from vaxgraph.pipeline.executor import executing_with

if TYPE_CHECKING:
    from distributed.deploy.cluster import Cluster

Scheduler: TypeAlias = "str | Cluster"


@contextmanager
def annotating_on(scheduler: "Scheduler | None") -> Iterator[None]:
    """Within this block, batches go to the workers of a scheduler, if one is given."""
    if scheduler is None:
        yield
        return
    if find_spec("distributed") is None:
        raise InputError(
            "--scheduler needs Dask. Install the extra: pip install 'vaxgraph[cluster]'."
        )
    from vaxgraph.pipeline.cluster.coordinator import connected

    with connected(scheduler) as coordinator, executing_with(coordinator.execute):
        yield
