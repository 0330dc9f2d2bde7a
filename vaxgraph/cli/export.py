"""The command that writes exports."""

import click

from vaxgraph.cli.options import PSEUDONYMS, SLICE, TIES, command, flag, option
from vaxgraph.core.vocabulary import CLASS_STEPS, WHOLE_SLICE
from vaxgraph.export import TABLES

COMMANDS = [
    command(
        "export",
        "Write the network or a table to FILE, in the format of its extension.\n\n"
        "\b\n"
        ".gexf     the network for Gephi, with colours, a layout and months\n"
        ".graphml  the network for NetworkX, igraph or Cytoscape\n"
        ".csv      a table, which Excel opens with Persian intact\n"
        ".xlsx     a table, in which Excel also keeps long ids\n"
        ".parquet  a table, for pandas, R or DuckDB\n"
        ".ids      tweet ids with their labels and nothing else, as CSV",
        click.Argument(["file"]),
        option("--table", type=click.Choice(TABLES), help="What a row is. [default: tweets]"),
        option(
            "--by",
            type=click.Choice(CLASS_STEPS),
            default=WHOLE_SLICE,
            help="Users or ties in each month apart, or over the whole period.",
        ),
        PSEUDONYMS,
        flag("--overwrite", "Replace a table that is not an earlier export."),
        TIES,
        *SLICE,
    )
]
