"""GraphML, for NetworkX, igraph, Cytoscape and Gephi."""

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


def write_graphml(file: IO[bytes], network: Network) -> None:
    users, ties = escaped_table(drawn_users(network)), escaped_table(network.ties)
    node_keys, node_data = _attributes("node", users.drop("user_id"))
    edge_keys, edge_data = _attributes("edge", ties.drop(ENDS))
    file.write(
        f'{DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f"<desc>{escaped(' '.join(network.notes))}</desc>\n"
        f'{node_keys}{edge_keys}<graph edgedefault="directed">\n'.encode()
    )
    write_lines(file, users, pl.format('<node id="{}">{}</node>', "user_id", node_data))
    write_lines(file, ties, pl.format('<edge source="{}" target="{}">{}</edge>', *ENDS, edge_data))
    file.write(b"</graph>\n</graphml>\n")


def _attributes(owner: str, table: pl.DataFrame) -> tuple[str, pl.Expr]:
    """The keys that declare the columns, and each row's data."""
    keys = {f"{owner[0]}{place}": column for place, column in enumerate(table)}
    declared = "".join(
        f'<key id="{key}" for="{owner}" attr.name="{escaped(column.name)}" '
        f'attr.type="{type_name(column, "int")}"/>\n'
        for key, column in keys.items()
    )
    data = (pl.format(f'<data key="{key}">{{}}</data>', own.name) for key, own in keys.items())
    return declared, joined(data)
