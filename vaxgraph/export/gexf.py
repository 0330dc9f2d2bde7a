"""GEXF 1.2 for Gephi, with each month as a spell that its timeline can play."""

from typing import IO

import polars as pl

from vaxgraph.export.drawing import drawn_users
from vaxgraph.export.markup import (
    DECLARATION,
    escaped,
    escaped_table,
    joined,
    type_name,
    write_lines,
)
from vaxgraph.export.network import ENDS, Network
from vaxgraph.export.tables import Tables

# The name that Gephi and NetworkX know version 1.2 by.
_NAMESPACE = "http://www.gexf.net/1.2draft"
_VIZ = (
    '<viz:color r="{}" g="{}" b="{}"/><viz:position x="{}" y="{}" z="0"/><viz:size value="{}"/>',
    *("r", "g", "b", "x", "y", "size"),
)


def write_gexf(file: IO[bytes], network: Network, tables: Tables) -> None:
    spans = (
        tables.context.periods(tables.part, "month")
        .group_by(month="period")
        .agg(span=pl.format('start="{}" end="{}"', pl.min("day"), pl.max("day")))
    )
    monthly_users, monthly_ties = tables.timeline()
    users = _Elements("node", network.users.drop("color"), monthly_users, ["user_id"])
    # Gephi would average a dynamic `weight`, so that one stays the total.
    ties = _Elements("edge", network.ties.drop("weight"), monthly_ties, list(ENDS))
    file.write(
        f'{DECLARATION}<gexf xmlns="{_NAMESPACE}" xmlns:viz="{_NAMESPACE}/viz" version="1.2">\n'
        "<meta><creator>vaxgraph</creator>"
        f"<description>{escaped(' '.join(network.notes))}</description></meta>\n"
        '<graph defaultedgetype="directed" mode="dynamic" timeformat="date">\n'
        f"{users.declarations()}{ties.declarations()}<nodes>\n".encode()
    )
    node = pl.format(
        '<node id="{}" label="{}">{}{}</node>', "user_id", "label", users.body(), pl.format(*_VIZ)
    )
    write_lines(file, users.with_months(drawn_users(network), spans), node)
    file.write(b"</nodes>\n<edges>\n")
    edge = pl.format(
        '<edge id="e{}" source="{}" target="{}" weight="{}">{}</edge>',
        *("number", *ENDS, "weight", ties.body()),
    )
    write_lines(file, ties.with_months(network.ties.with_row_index("number"), spans), edge)
    file.write(b"</edges>\n</graph>\n</gexf>\n")


class _Elements:
    """The attributes of the nodes or of the edges: some hold throughout, and some for a month."""

    def __init__(
        self, owner: str, static: pl.DataFrame, monthly: pl.DataFrame, key: list[str]
    ) -> None:
        self._owner, self._key, self._static = owner, key, static.drop(key)
        self._months = monthly.rename(
            {name: f"monthly_{name}" for name in monthly.drop("month", *key).columns}
        )
        self._dynamic = self._months.drop("month", *key)

    def declarations(self) -> str:
        return "".join(
            f'<attributes class="{self._owner}" mode="{mode}">\n'
            + "".join(
                f'<attribute id="{escaped(column.name)}" title="{escaped(column.name)}" '
                f'type="{type_name(column, "integer")}"/>\n'
                for column in table
            )
            + "</attributes>\n"
            for mode, table in (("static", self._static), ("dynamic", self._dynamic))
        )

    def with_months(self, table: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
        """The table, escaped, with a list of each row's months."""
        months = (
            self._months.join(spans, "month")
            .sort("month")
            .group_by(self._key)
            .agg(months=pl.struct("span", *self._dynamic.columns))
        )
        return escaped_table(table.join(months, self._key, "left", maintain_order="left"))

    def body(self) -> pl.Expr:
        def value(name: str, of: pl.Expr, when: pl.Expr) -> pl.Expr:
            return pl.format(f'<attvalue for="{escaped(name)}" value="{{}}"{{}}/>', of, when)

        def each_month(text: pl.Expr) -> pl.Expr:
            return pl.col("months").list.eval(text).list.join("")

        field = pl.element().struct.field
        span = " " + field("span")
        return pl.format(
            "<attvalues>{}{}</attvalues><spells>{}</spells>",
            joined(value(name, pl.col(name), pl.lit("")) for name in self._static.columns),
            each_month(joined(value(name, field(name), span) for name in self._dynamic.columns)),
            each_month(pl.format("<spell{}/>", span)),
        )
