"""The parts of a model on disk: each is a dataclass of arrays in one `.npz` file."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

Part = TypeVar("Part")


def load(kind: Callable[..., Part], path: Path, fingerprint: str) -> Part:
    """Read a part once. The fingerprint is in the cache's key, so a new model is read again."""
    part: Part = _load(kind, path, fingerprint)  # type: ignore[assignment]
    return part


@lru_cache(maxsize=12)
def _load(kind: Callable[..., object], path: Path, fingerprint: str) -> object:
    with np.load(path, allow_pickle=False) as arrays:
        return kind(**arrays)
