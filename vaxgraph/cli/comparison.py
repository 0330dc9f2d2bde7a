"""The command that compares periods."""

from vaxgraph.cli.options import SLICE, SPLIT, THRESHOLD, TIES, command, count, option

COMMANDS = [
    command(
        "compare",
        "Describe the network before and after a date.",
        option("--split", required=True, metavar="DATE", help=SPLIT.help),
        THRESHOLD,
        count("--seed", 0, "Picks the sources of path length on a large network.", least=0),
        TIES,
        *SLICE,
    ),
]
