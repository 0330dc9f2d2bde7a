"""Decode JSON records, and take columns out of them by path."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, repeat
from types import GenericAlias
from typing import Any, TypedDict

import msgspec
import numpy as np
import polars as pl

from vaxgraph.ingest import limits
from vaxgraph.ingest.delimited import NOT_UTF8, check_encoding
from vaxgraph.ingest.jsontext import Pieces, too_deep
from vaxgraph.ingest.model import Draft, Origin
from vaxgraph.ingest.values import regroup

Record = dict[str, Any]
_EMPTY: Record = {}
_NOTHING = type(None)
ANY_RECORD = msgspec.json.Decoder(dict[str, Any])


def as_text(values: list[Any], empty_is_null: bool = False) -> pl.Series:
    """Spell values as text. A float keeps its point, so that a rounded id shows as one."""
    kinds = set(map(type, values)) - {_NOTHING}
    if empty_is_null and str in kinds and "" in values:
        values = [None if value == "" else value for value in values]
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds == {bool}:
        return pl.Series(values, dtype=pl.Boolean).cast(pl.String)
    if kinds == {int}:
        numbers = pl.Series(values, dtype=pl.Int64, strict=False)
        if not numbers.has_nulls() or numbers.null_count() == values.count(None):
            return numbers.cast(pl.String)
    encode = msgspec.json.encode
    spelled = [v if v is None or type(v) is str else encode(v).decode() for v in values]
    return pl.Series(spelled, dtype=pl.String)


class Records:
    """JSON objects seen as a table. A path is dotted keys, with `[]` after a list's key."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items: list[Record] = [item if type(item) is dict else _EMPTY for item in items]
        self._children: dict[str, Records] = {}

    def __len__(self) -> int:
        return len(self.items)

    def at(self, path: str) -> "Records":
        if path not in self._children:
            self._children[path] = Records(self.values(path))
        return self._children[path]

    def values(self, path: str) -> list[Any]:
        parent, _, key = path.rpartition(".")
        return (self.at(parent) if parent else self).under_key(key)

    def under_key(self, key: str) -> list[Any]:
        return list(map(dict.get, self.items, repeat(key)))

    def first(self, paths: str) -> list[Any]:
        """Take for each record the first of some space-separated paths that has a value."""
        head, *others = paths.split()
        values = self.values(head)
        for path in others:
            if None not in values:
                break
            values = [b if a is None else a for a, b in zip(values, self.values(path), strict=True)]
        return values

    def each(self, paths: str) -> tuple[list[Any], pl.Series]:
        """Return the members of a list in every record, and the record that each came from."""
        lists = [value if type(value) is list else () for value in self.first(paths)]
        rows = np.repeat(np.arange(len(lists), dtype=np.uint32), list(map(len, lists)))
        return list(chain.from_iterable(lists)), pl.Series(rows)

    def column(self, paths: str) -> pl.Series:
        if "[]" not in paths:
            return as_text(self.first(paths))
        parts = [path.partition("[]") for path in paths.split()]
        members, rows = self.each(" ".join(dict.fromkeys(part[0] for part in parts)))
        if inner := " ".join(dict.fromkeys(part[2][1:] for part in parts if part[2])):
            members = Records(members).first(inner)
        return regroup(as_text(members), rows, len(self))

    def table(self, fields: Mapping[str, str]) -> pl.DataFrame:
        return pl.DataFrame({name: self.column(paths) for name, paths in fields.items()})


def with_embedded(
    posts: Records, rows: Sequence[int], paths: Iterable[str]
) -> tuple[Records, list[pl.Series]]:
    """Append the posts embedded at some paths, and give the columns `row` and `referenced`."""
    items, origins = list(posts.items), list(rows)
    for path in paths:
        inner = posts.at(path).items
        items += filter(None, inner)
        origins += (row for row, item in zip(rows, inner, strict=True) if item)
    referenced = pl.int_range(len(items), eager=True) >= len(posts)
    return Records(items), [pl.Series("row", origins, pl.UInt32), referenced.alias("referenced")]


def under(prefixes: str, paths: Iterable[str]) -> list[str]:
    return [
        f"{prefix}.{path}" for prefix in prefixes.split() for each in paths for path in each.split()
    ]


def _shape(paths: Iterable[str]) -> Any:
    """Build the type that makes the decoder skip every key that no path names."""
    inner: dict[str, list[str]] = {}
    for path in paths:
        key, _, rest = path.partition(".")
        inner.setdefault(key, []).extend(filter(None, [rest]))
    keys: dict[str, Any] = {}
    for key, rests in inner.items():
        name, kind = key.removesuffix("[]"), _shape(rests) if rests else Any
        if rests and key.endswith("[]"):
            kind = GenericAlias(list, kind)
        keys[name] = kind | keys.get(name) if rests else kind
    return TypedDict("Shape", keys, total=False)  # type: ignore[operator]


@dataclass
class Block:
    """Decoded records, with what a format may need to know of their surroundings."""

    records: Records
    origin: Origin
    before: bytes = b""
    beside: Callable[[str], bytes] = lambda name: b""

    def keep(self, is_post: Callable[[Record], bool]) -> tuple[Records, list[int]]:
        """Return the records that are posts, with their rows, and count the others."""
        items = self.records.items
        rows = [row for row, record in enumerate(items) if is_post(record)]
        self.origin.other += len(items) - len(rows)
        return Records([items[row] for row in rows]), rows


@dataclass(frozen=True, eq=False)
class Nested:
    """A format of nested JSON records."""

    recognise: Callable[[Record], bool]
    draft: Callable[[Block], Draft]
    # Every path that `draft` reads, if the rest is worth skipping.
    paths: Sequence[str] = field(default=())

    def decoder(self, extra: str) -> "msgspec.json.Decoder[Any]":
        """Return a decoder of our paths and one more key."""
        return _decoder(self, extra) if self.paths else ANY_RECORD


@lru_cache(maxsize=32)
def _decoder(form: Nested, extra: str) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(_shape([*" ".join(form.paths).split(), extra]))


def decode(pieces: Pieces, decoder: "msgspec.json.Decoder[Any]") -> tuple[Records, Origin]:
    records, kept, broken = [], [], []
    for at, text in enumerate(pieces.texts):
        try:
            record = decoder.decode(text)
        except (ValueError, RecursionError):
            record = _decode_leniently(text)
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


def _decode_leniently(text: bytes) -> Record | str:
    """Accept what Python writes beyond JSON, such as NaN and half an emoji, or give a reason."""
    try:
        source = text.decode().strip("\ufeff \t\r,")
        record = json.loads(source, parse_constant=lambda _: None, strict=False)
        if not isinstance(record, dict):
            return limits.TOO_DEEP if too_deep(text) else "the record is not a JSON object"
        return ANY_RECORD.decode(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    except UnicodeDecodeError as error:
        return "the record is cut off" if error.end == len(text) else NOT_UTF8
    except RecursionError:
        return limits.TOO_DEEP
    except ValueError as error:
        return f"the record is not valid JSON: {error}"
