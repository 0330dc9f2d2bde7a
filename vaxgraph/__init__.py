"""Stance, emotion, themes and influence in vaccine debates on social media."""

from typing import TYPE_CHECKING, Any

from vaxgraph.core.errors import VaxgraphError

if TYPE_CHECKING:
    from vaxgraph.study import Study

__all__ = ["Study", "VaxgraphError"]


def __getattr__(name: str) -> Any:
    # Importing late keeps Polars and pandas out of `vaxgraph --help`.
    if name == "Study":
        from vaxgraph.study import Study

        return Study
    raise AttributeError(f"module 'vaxgraph' has no attribute {name!r}")
