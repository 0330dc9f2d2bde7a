"""Commands on stance and concerns."""

from vaxgraph.cli.options import SLICE, WINDOW, command, flag, option, period
from vaxgraph.core.vocabulary import WHOLE_SLICE

COMMANDS = [
    command(
        "stance",
        "Show anti, neutral and pro tweets over time.\n\n"
        "Once you have labelled a random sample, corrected shares stand beside the counted ones.",
        period("month"),
        WINDOW,
        option("--attribute", metavar="NAME", help="Split by a user attribute, such as party."),
        flag("--model-labels", "Correct by the labels of `labels ask`, where people gave none."),
        *SLICE,
    ),
    command(
        "concerns",
        "Show the reasons that English anti tweets give.",
        period(WHOLE_SLICE),
        WINDOW,
        *SLICE,
    ),
]
