"""Commands on stance and concerns."""

import click

from vaxgraph.cli.options import SERIES, SLICE, Parameter, command, flag, option
from vaxgraph.core.vocabulary import STEPS, WHOLE_SLICE


def _series(default: str) -> list[Parameter]:
    steps = click.Choice([*STEPS, WHOLE_SLICE])
    by = option("--by", type=steps, default=default, help="The length of a period.")
    return [by, *(each for each in SERIES if each.name != "by")]


COMMANDS = [
    command(
        "stance",
        "Show anti, neutral and pro tweets over time.\n\n"
        "Once you have labelled a random sample, corrected shares stand beside the counted ones.",
        *_series("month"),
        option("--attribute", metavar="NAME", help="Split by a user attribute, such as party."),
        flag("--model-labels", "Correct by the labels of `labels ask`, where people gave none."),
        *SLICE,
    ),
    command(
        "concerns", "Show the reasons that English anti tweets give.", *_series(WHOLE_SLICE), *SLICE
    ),
]
