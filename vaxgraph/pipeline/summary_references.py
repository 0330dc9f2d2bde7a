"""Reading the summaries that a user wrote, to train the scorer on."""

import os
from pathlib import Path

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import ReadOptions
from vaxgraph.ingest.columns import match_columns
from vaxgraph.ingest.frames import spelled
from vaxgraph.ingest.reader import read_rows
from vaxgraph.ingest.values import blank_to_null
from vaxgraph.pipeline.inputs import Source
from vaxgraph.queries.topic_model import StoredTopics

# `summary` is not here: in a table of `topics summaries`, that column is our own text.
_FIELDS = {"topic": ("topic",), "reference": ("reference",)}


def read_references(source: Source, encoding: str | None, model: StoredTopics) -> dict[int, str]:
    """By topic. A row whose reference is blank is passed over."""
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    name = path or "the frame"
    table = spelled(read_rows(path or source, ReadOptions(encoding=encoding)))  # type: ignore[arg-type]
    found = match_columns(table.columns, _FIELDS, {})
    if len(found) < len(_FIELDS):
        raise InputError(
            f"{name}: it needs the columns topic and reference, and has: "
            f"{', '.join(table.columns[:30]) or 'none'}. Name them so in its header row."
        )
    topics, texts = (blank_to_null(table[found[field]]) for field in _FIELDS)
    references: dict[int, str] = {}
    for row in texts.is_not_null().arg_true():
        try:
            if topics[row] is None:
                raise InputError("It has a reference and no topic. Fill in the topic's number.")
            # A spreadsheet or pandas may have saved 3 as 3.0.
            topic = model.find(topics[row].removesuffix(".0"))
            if references.setdefault(topic, texts[row]) != texts[row]:
                raise InputError(f"Topic {topic} has another reference above. Keep one of them.")
        except InputError as error:
            raise InputError(f"{name}, row {row + 1}: {error}") from None
    if not references:
        raise InputError(f"{name}: it holds no references. Fill in that column, and save it.")
    return references
