"""Names and numbers that only the holder of a key can connect with what they stand for."""

import hashlib
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.errors import StudyError

# Without vowels and digits, a name spells no word, holds no id, and is no number to Excel.
_LETTERS = dict(zip("0123456789abcdef", "bcdfghjkmnpqrstv", strict=True))
_DIGEST_BYTES = 8
_FIRST_BLOCK, _LATER_BLOCK = 999, 999_000


class Keyed:
    """Outputs that were passed on must match later ones, so none of this may ever change."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def names(self, values: pl.Series, prefix: str) -> pl.Series:
        """The prefix and 64 bits of each value's keyed BLAKE2b, as letters. A null stays null."""
        values = values.cast(pl.String)
        distinct = values.drop_nulls().unique()
        start = hashlib.blake2b(key=self._key, person=prefix.encode(), digest_size=_DIGEST_BYTES)

        def digest(value: bytes) -> str:
            state = start.copy()
            state.update(value)
            return state.hexdigest()

        digests = pl.Series(map(digest, distinct.cast(pl.Binary).to_list()), dtype=pl.String)
        if digests.n_unique() < len(digests):
            raise StudyError("Two pseudonyms are equal. Delete secret.toml to draw new ones.")
        names = f"{prefix}-" + digests.str.replace_many(_LETTERS)
        return values.replace_strict(distinct, names, default=None, return_dtype=pl.String)

    def shuffled(self, numbers: pl.Series) -> pl.Series:
        """Give distinct numbers, from 1 up, other distinct numbers of about their size."""
        given = numbers.fill_null(0).to_numpy()
        new, low = given.copy(), 1
        while (given >= low).any():
            order = _order(self._key, low)
            inside = (given >= low) & (given < low + len(order))
            new[inside] = order[given[inside] - low] + low
            low += len(order)
        return pl.Series(numbers.name, new, numbers.dtype).set(numbers.is_null(), None)


@lru_cache(maxsize=4)
def _order(key: bytes, low: int) -> NDArray[np.intp]:
    size = _FIRST_BLOCK if low == 1 else _LATER_BLOCK
    stream = hashlib.shake_256(key + f"order {low}".encode()).digest(8 * size)
    return np.frombuffer(stream, ">u8").argsort(kind="stable")
