"""Decode JSON records, and give the reason for each that is broken."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from vaxgraph.ingest import limits
from vaxgraph.ingest.delimited import NOT_UTF8, check_encoding
from vaxgraph.ingest.jsontext import Pieces, too_deep
from vaxgraph.ingest.model import Origin
from vaxgraph.ingest.records import Records


def decode(pieces: Pieces, decoder: "msgspec.json.Decoder[Any]") -> tuple[Records, Origin]:
    records, kept, broken = [], [], []
    for at, text in enumerate(pieces.texts):
        limits.check_objects(text, pieces.lines[at])
        try:
            record = decoder.decode(text)
        except (ValueError, RecursionError):
            record = _decode_leniently(text, decoder)
        if isinstance(record, str):
            broken.append((pieces.lines[at], record, text.decode(errors="replace").strip()))
        else:
            records.append(record)
            kept.append(at)
    check_encoding(broken, len(records))

    def locate(rows: Sequence[int]) -> list[tuple[int, str]]:
        places = (kept[row] for row in rows)
        texts = pieces.texts
        return [
            (pieces.lines[at], texts[at][: limits.RAW_CHARACTERS].decode(errors="replace").strip())
            for at in places
        ]

    return Records(records), Origin(locate, broken)


def _decode_leniently(text: bytes, decoder: "msgspec.json.Decoder[Any]") -> Any:
    """Accept what Python writes beyond JSON, such as NaN and half an emoji, or give a reason."""
    try:
        source = text.decode().strip("\ufeff \t\r\n,")
        record = json.loads(source, parse_constant=lambda _: None, strict=False)
        if not isinstance(record, dict):
            return limits.TOO_DEEP if too_deep(text) else "the record is not a JSON object"
        return decoder.decode(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    except UnicodeDecodeError as error:
        return "the record is cut off" if error.end >= len(text.rstrip()) else NOT_UTF8
    except RecursionError:
        return limits.TOO_DEEP
    except msgspec.ValidationError as error:
        return f"a field has the wrong type: {error}"
    except ValueError as error:
        return f"the record is not valid JSON: {error}"
