"""Small operations on NumPy arrays that several analyses share."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def distinct(values: Ints) -> Ints:
    """The sorted distinct values. NumPy's `unique` hashes, which is several times slower here."""
    ordered = np.sort(values)
    return ordered[starts_of_runs(ordered)]


def starts_of_runs(values: Ints) -> Flags:
    """Mark each value that differs from the one before.

    >>> starts_of_runs(np.array([4, 4, 7])).tolist()
    [True, False, True]
    """
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def pack(high: Ints, low: Ints) -> Ints:
    """Pairs as single numbers that sort as the pairs do."""
    return high << 32 | low


def unpack(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def divide(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    """NaN where the divisor is zero."""
    quotient: Floats = top / np.where(bottom == 0, np.nan, bottom)
    return quotient
