"""The nested JSON formats."""

from collections.abc import Iterable

from vaxgraph.ingest.model import ReadOptions
from vaxgraph.ingest.records import Nested, Record


def find_nested(sample: Iterable[Record], before: bytes, options: ReadOptions) -> Nested | None:
    return None
