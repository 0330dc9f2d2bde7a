"""Take columns out of JSON records by path."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count, repeat
from operator import attrgetter
from types import GenericAlias
from typing import Any

import msgspec
import numpy as np
import polars as pl

from vaxgraph.ingest.model import Draft, Origin
from vaxgraph.ingest.values import regroup

Record = dict[str, Any]
_EMPTY: Record = {}
_NOTHING = type(None)
_PLAIN = str | float | bool | None
ANY_RECORD = msgspec.json.Decoder(dict[str, Any])


def as_text(values: list[Any]) -> pl.Series:
    """Spell values as text. A float keeps its point, so that a rounded id shows as one."""
    if type(next(filter(None, values), "")) is str:
        with suppress(TypeError):
            return pl.Series(values, dtype=pl.String)
    kinds = set(map(type, values)) - {_NOTHING}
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
    """JSON objects seen as a table. A path is dotted keys, with `[]` after a list's key.

    The objects are dicts, or the lighter structs that a format's decoder makes. In `items`,
    whatever was no object is false.
    """

    def __init__(self, items: list[Any]) -> None:
        kinds = set(map(type, items))
        self._structs = [kind for kind in kinds if issubclass(kind, msgspec.Struct)]
        self._blank = not self._structs and dict not in kinds
        allowed = {*self._structs, _NOTHING} if self._structs else {dict}
        self.items: list[Any] = items
        if self._blank:
            self.items = [_EMPTY] * len(items)
        elif not kinds <= allowed:
            blank = None if self._structs else _EMPTY
            self.items = [item if type(item) in allowed else blank for item in items]
        self._children: dict[str, Records] = {}
        self._lists: dict[str, tuple[Records, list[Any], pl.Series]] = {}

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def _filled(self) -> list[Any]:
        blank = self._structs[0]()
        return [item or blank for item in self.items]

    def at(self, path: str) -> "Records":
        if path not in self._children:
            self._children[path] = Records(self.values(path))
        return self._children[path]

    def values(self, path: str) -> list[Any]:
        parent, _, key = path.rpartition(".")
        return (self.at(parent) if parent else self).under_key(key)

    def under_key(self, key: str) -> list[Any]:
        if self._blank:
            return [None] * len(self)
        if not self._structs:
            return list(map(dict.get, self.items, repeat(key)))
        if all(key in kind.__struct_fields__ for kind in self._structs):
            return list(map(attrgetter(key), self._filled))
        return list(map(getattr, self.items, repeat(key), repeat(None)))

    def first(self, paths: str) -> list[Any]:
        """Take for each record the first of some space-separated paths that has a value."""
        head, *others = paths.split()
        values = self.values(head)
        for path in others:
            if all(values):
                break
            values = [b if a is None else a for a, b in zip(values, self.values(path), strict=True)]
        return values

    def each(self, paths: str) -> tuple[list[Any], pl.Series]:
        """Return the members of a list in every record, and the record that each came from."""
        return self._members(paths)[1:]

    def _members(self, paths: str) -> tuple["Records", list[Any], pl.Series]:
        if paths not in self._lists:
            values = self.first(paths)
            filled = [row for row in compress(count(), values) if type(values[row]) is list]
            lists = [values[row] for row in filled]
            rows = np.repeat(np.array(filled, np.uint32), list(map(len, lists)))
            members = list(chain.from_iterable(lists))
            self._lists[paths] = Records(members), members, pl.Series(rows)
        return self._lists[paths]

    def column(self, paths: str) -> pl.Series:
        if "[]" not in paths:
            return as_text(self.first(paths))
        parts = [path.partition("[]") for path in paths.split()]
        records, members, rows = self._members(" ".join(dict.fromkeys(part[0] for part in parts)))
        if inner := " ".join(dict.fromkeys(part[2][1:] for part in parts if part[2])):
            members = records.first(inner)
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
    fields = []
    for key in dict.fromkeys(key.removesuffix("[]") for key in inner):
        single, listed = inner.get(key), inner.get(f"{key}[]")
        one = _shape(single) if single else dict
        many = GenericAlias(list, _shape(listed) | _PLAIN) if listed else list
        fields.append((key, one | many | _PLAIN if single or listed else Any, None))
    # They hold no cycles, and the collector would take longer over them than decoding does.
    return msgspec.defstruct("Shape", fields, gc=False, omit_defaults=True)


@dataclass
class Block:
    """Decoded records, with what a format may need to know of their surroundings."""

    records: Records
    origin: Origin
    before: bytes = b""
    # A personal archive's account.js.
    account: bytes = b""

    def keep(self, is_post: Iterable[bool]) -> tuple[Records, list[int]]:
        """Return the records that are posts, with their rows, and count the others."""
        items = self.records.items
        rows = list(compress(range(len(items)), is_post))
        self.origin.other += len(items) - len(rows)
        return Records([items[row] for row in rows]), rows


@dataclass(frozen=True)
class Nested:
    """A format of nested JSON records."""

    recognise: Callable[[Record], bool]
    draft: Callable[[Block], Draft]
    # Every path that `draft` reads, if the rest is worth skipping.
    paths: Sequence[str] = field(default=())

    @cached_property
    def decoder(self) -> "msgspec.json.Decoder[Any]":
        paths = " ".join(self.paths).split()
        return msgspec.json.Decoder(_shape([*paths, "stance"])) if paths else ANY_RECORD
