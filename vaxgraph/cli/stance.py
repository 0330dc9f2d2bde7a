"""Commands on stance and concerns."""

from vaxgraph.cli.options import SERIES, SLICE, command, option

COMMANDS = [
    command(
        "stance",
        "Show anti, neutral and pro tweets over time.",
        *SERIES,
        option("--attribute", metavar="NAME", help="Split by a user attribute, such as party."),
        *SLICE,
    ),
]
