"""The commands under `topics` for summaries and factors."""

import click

from vaxgraph.cli.options import SERIES, SLICE, command, count, flag, option
from vaxgraph.core.vocabulary import STEPS, WHOLE_SLICE
from vaxgraph.topics.factors import FACTOR_VIEWS, FACTORS, SUGGESTED
from vaxgraph.topics.summaries import DEFAULT_GENERATOR, SUMMARY_VIEWS

_CANDIDATES = [
    option(
        "--generator",
        metavar="[MODEL]",
        is_flag=False,
        flag_value=DEFAULT_GENERATOR,
        help=f"Generate with a model from a hub or a folder; alone, {DEFAULT_GENERATOR}. "
        "[default: quote the tweets]",
    ),
    option("--generator-lang", metavar="CODE", default="en", help="The language that it writes."),
    count("--seed", 0, "Another seed reads other tweets.", least=0),
]

COMMANDS = [
    command(
        "summarise",
        "Write and store a summary of each topic.\n\n"
        "A summary repeats what tweets claim, and lists those tweets. A scorer keeps the best "
        "candidate if a generator is named, or if you have trained the scorer.",
        *_CANDIDATES,
        *SLICE,
        method="topics_summarise",
    ),
    command(
        "summaries",
        "List the stored summaries, or the tweets that they rest on.",
        option("--view", type=click.Choice(SUMMARY_VIEWS), default=SUMMARY_VIEWS[0]),
        *SLICE,
        method="topics_summaries",
    ),
    command(
        "scorer",
        "Train the scorer of summaries on your own.\n\n"
        "FILE is a table with the columns topic and reference.",
        click.Argument(["file"], required=False),
        flag("--reset", "Go back to the shipped scorer."),
        option("--encoding", metavar="NAME", help="If the file is not UTF-8."),
        *_CANDIDATES,
        method="topics_scorer",
    ),
    command(
        "factor",
        "Choose a topic's factor.\n\n"
        f"FACTOR is one of {', '.join(FACTORS)}, or `{SUGGESTED}` to undo your choice.",
        click.Argument(["topic"]),
        click.Argument(["factor"]),
        method="topics_factor",
    ),
    command(
        "factors",
        "Show the factors' shares by brand and month, or each topic's factor.",
        option("--view", type=click.Choice(FACTOR_VIEWS), default=FACTOR_VIEWS[0]),
        option(
            "--by", type=click.Choice([*STEPS, WHOLE_SLICE]), default="month", help="The period."
        ),
        *(each for each in SERIES if each.name != "by"),
        *SLICE,
        method="topics_factors",
    ),
]
