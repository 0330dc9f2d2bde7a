"""A digest of each row of the graph, which tells what differs without comparing properties."""

from dataclasses import dataclass

import polars as pl

from vaxgraph.core.shapes import TIME
from vaxgraph.graph.remote.connection import Connection, quoted
from vaxgraph.graph.schema import MARK, Kind, Node

_PAGE = 50_000


@dataclass(frozen=True)
class Difference:
    added: pl.DataFrame
    changed: pl.DataFrame
    removed: pl.DataFrame  # keys only


def digest(kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    """Each row's keys and digest."""
    flat = table.select(
        pl.col(name).list.join("\x1f") if table.schema[name] == pl.List else pl.col(name)
        for name in sorted(table.columns)
    )
    return table.select(kind.keys).with_columns(digest=flat.hash_rows())


def difference(kind: Kind, table: pl.DataFrame, new: pl.DataFrame, old: pl.DataFrame) -> Difference:
    differs = ~new["digest"].is_in(old["digest"].implode())
    stale = old.filter(~pl.col("digest").is_in(new["digest"].implode()))
    rows = table.filter(differs)
    return Difference(
        added=rows.join(stale, kind.keys, "anti"),
        changed=rows.join(stale, kind.keys, "semi"),
        removed=stale.select(kind.keys).join(rows, kind.keys, "anti"),
    )


def read_back(connection: Connection, kind: Kind, schema: pl.Schema) -> pl.DataFrame:
    """The digests of what the server holds. An interrupted load resumes from these."""
    if isinstance(kind, Node):
        node, values = kind, {}
        match = f"WITH s AS x WHERE x.{MARK}"
    else:
        node, values = (
            kind.source,
            {"source": f"s.{kind.source.key}", "target": f"t.{kind.target.key}"},
        )
        match = f"MATCH (s)-[x:{kind.name}]->(t:{kind.target.name}) WHERE x.{MARK}"
    wire = {name: pl.Int64() if dtype.is_temporal() else dtype for name, dtype in schema.items()}
    fields = ", ".join(
        f"{values.get(name) or _value(name, dtype)} AS {quoted(name)}"
        for name, dtype in schema.items()
    )
    nodes, key = f"MATCH (s:{node.name})", f"s.{node.key}"
    pages, after = [digest(kind, schema.to_frame())], ""
    while last := connection.fetch(
        f"{nodes} WHERE {key} > $after WITH {key} AS k ORDER BY k LIMIT {_PAGE} RETURN max(k)",
        after=after,
    )[0][0]:
        cypher = f"{nodes} WHERE {key} > $after AND {key} <= $last {match} RETURN {fields}"
        page = connection.read(cypher, {"after": after, "last": last}, wire)
        pages.append(digest(kind, page.cast(schema)))
        after = last
    return pl.concat(pages)


def _value(name: str, dtype: pl.DataType) -> str:
    value = f"x.{quoted(name)}"
    # The driver builds dates and times slowly, and integers fast.
    if dtype == pl.Date:
        return f"duration.inDays(date('1970-01-01'), {value}).days"
    return f"{value}.epochSeconds * 1000000 + {value}.microsecond" if dtype == TIME else value
