"""The one door through which analyses reach either engine."""

from collections.abc import Mapping
from typing import Any, Protocol

import polars as pl

Columns = Mapping[str, pl.DataType | type[pl.DataType]]


class Store(Protocol):
    def read(self, cypher: str, parameters: Mapping[str, Any], columns: Columns) -> pl.DataFrame:
        """Run one of our own queries, and return the named columns in no particular order."""
        ...
