"""The command that compares periods."""

import click

from vaxgraph.cli.options import (
    SLICE,
    SPLIT,
    THRESHOLD,
    TIES,
    choice,
    command,
    count,
    flag,
    option,
    seed,
)
from vaxgraph.core.vocabulary import BLOCK_DAYS, COMPARE_VIEWS

COMMANDS = [
    command(
        "compare",
        "Say whether the network changed at a date.\n\n"
        "\b\n"
        "verdicts     five measures before and after, each with a verdict\n"
        "blocks       the series that the verdicts rest on\n"
        "periods      a row for each period\n"
        "mixing       ties by the classes at their ends\n"
        "equal        the measures in equal windows at equal volume\n"
        "same-users   the same, among users active on both sides\n"
        "other-dates  the same step at other dates\n"
        "robustness   the verdicts under other ties, keywords and filters\n"
        "top          how many influencers survive those",
        option(
            "--split",
            required=True,
            multiple=True,
            metavar="DATE",
            help=f"{SPLIT.help} Repeat it for more periods.",
        ),
        choice("--view", COMPARE_VIEWS),
        flag("--check", "Only say whether the data can bear a verdict, and what it lacks."),
        option("--attribute", metavar="NAME", help="Homophily by this user attribute."),
        option(
            "--block-days",
            type=click.Choice(BLOCK_DAYS),
            help="The length of a block. [default: the longest of which there are enough]",
        ),
        THRESHOLD,
        count("--top", 40, "How many influencers the view `top` follows."),
        seed("Decides the thinning, the rewiring and the sampled paths."),
        TIES,
        *SLICE,
    ),
]
