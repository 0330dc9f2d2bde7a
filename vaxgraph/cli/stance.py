"""Commands on stance."""

import click

from vaxgraph.cli.options import SERIES, SLICE, command, flag, option
from vaxgraph.core.vocabulary import STEPS, WHOLE_SLICE

COMMANDS = [
    command(
        "stance",
        "Show anti, neutral and pro tweets over time.\n\n"
        "Once you have labelled a random sample, corrected shares stand beside the counted ones.",
        option(
            "--by",
            type=click.Choice([*STEPS, WHOLE_SLICE]),
            default="month",
            help="The length of a period.",
        ),
        *(each for each in SERIES if each.name != "by"),
        option("--attribute", metavar="NAME", help="Split by a user attribute, such as party."),
        flag("--model-labels", "Correct by the labels of `labels ask`, where people gave none."),
        *SLICE,
    ),
]
