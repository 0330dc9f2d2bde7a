"""Write frames as the CSV files that Neo4j's offline importer reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import EngineError

_TYPES = {
    pl.String: "string",
    pl.Int64: "long",
    pl.Float64: "double",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "datetime",
    pl.List: "string[]",
}
# The first of these that no list holds separates the items of every list.
_SEPARATORS = [chr(code) for code in (0x1F, *range(0xE000, 0xF900))]


@dataclass(frozen=True)
class NodeFile:
    """Nodes of one label, told apart by the String column `key`.

    A List(String) column `labels` holds further labels. The other columns are properties.
    """

    label: str
    key: str
    frame: pl.DataFrame


@dataclass(frozen=True)
class RelationshipFile:
    """Relationships between the keys in `source` and `target`; other columns are properties."""

    type: str
    source_label: str
    target_label: str
    frame: pl.DataFrame


def write_tables(
    folder: Path, nodes: Sequence[NodeFile], relationships: Sequence[RelationshipFile]
) -> list[str]:
    """Write the files, and return the importer's options that describe them."""
    separator = _free_separator(
        [each.frame for each in nodes] + [each.frame for each in relationships]
    )
    options = ["--id-type=actual", f"--array-delimiter=U+{ord(separator):04X}"]

    def write(option: str, token: str, table: pl.LazyFrame) -> None:
        name = f"{len(options)}.csv"
        table.sink_csv(folder / name, quote_style="non_numeric", datetime_format="%Y-%m-%dT%T%.fZ")
        options.append(f"--{option}={token}={name}")

    # Nodes are numbered here, which spares the importer its own, slower, map of keys.
    numbers: dict[str, list[pl.DataFrame]] = {}
    first = 0
    for node in nodes:
        number = pl.int_range(first, first + pl.len(), dtype=pl.Int64).alias(":ID")
        first += node.frame.height
        numbers.setdefault(node.label, []).append(node.frame.select(number, key=pl.col(node.key)))
        columns = [number, *_properties(node.frame, ("labels",), separator)]
        if "labels" in node.frame.columns:
            labels = pl.col("labels").cast(pl.List(pl.String)).list.join(separator)
            columns.append(labels.replace("", None).alias(":LABEL"))
        write("nodes", node.label, node.frame.lazy().select(columns))

    keys = {label: _checked_keys(label, pl.concat(parts)) for label, parts in numbers.items()}
    for link in relationships:
        if link.frame.is_empty():
            continue
        columns = [
            pl.lit(_numbers_of(link, "source", link.source_label, keys)).alias(":START_ID"),
            pl.lit(_numbers_of(link, "target", link.target_label, keys)).alias(":END_ID"),
            *_properties(link.frame, ("source", "target"), separator),
        ]
        write("relationships", link.type, link.frame.select(columns).lazy())
    return [*options, "--multiline-fields=true"]


def _free_separator(frames: list[pl.DataFrame]) -> str:
    lists = [column for frame in frames for column in frame if column.dtype == pl.List(pl.String)]
    texts = [column.list.join("") for column in lists]
    return next(
        candidate
        for candidate in _SEPARATORS
        if not any(text.str.contains(candidate, literal=True).any() for text in texts)
    )


def _properties(frame: pl.DataFrame, others: tuple[str, ...], separator: str) -> list[pl.Expr]:
    columns = []
    for index, (name, dtype) in enumerate(frame.schema.items()):
        if name in others:
            continue
        # The importer would silently change these two, so they are refused.
        if "(" in name or "{" in name:
            raise EngineError(f"Neo4j cannot import the property {name!r}. Drop its brackets.")
        column = pl.nth(index)
        if dtype == pl.List:
            if (frame[name].list.join(separator) == "").any():
                raise EngineError(f"Neo4j cannot import an empty list in {name!r}. Use null.")
            column = column.list.join(separator)
        elif dtype == pl.Float64 and frame[name].is_infinite().any():
            column = column.cast(pl.String).str.replace("inf", "Infinity")
        elif dtype == pl.Datetime:
            column = column.dt.convert_time_zone("UTC")
        columns.append(column.alias(f"{name}:{_TYPES[dtype.base_type()]}"))
    return columns


def _checked_keys(label: str, keys: pl.DataFrame) -> pl.DataFrame:
    if keys["key"].has_nulls() or keys["key"].n_unique() < keys.height:
        raise EngineError(f"Some {label} nodes lack a key or share one. Give each its own.")
    return keys


def _numbers_of(
    link: RelationshipFile, end: str, label: str, keys: dict[str, pl.DataFrame]
) -> pl.Series:
    if label in keys:
        wanted = link.frame.select(key=end)
        numbers = wanted.join(keys[label], on="key", how="left", maintain_order="left")[":ID"]
        if not numbers.has_nulls():
            return numbers
    raise EngineError(
        f"The {end} of some {link.type} relationships is not among the {label} nodes. "
        "Import those nodes too."
    )
