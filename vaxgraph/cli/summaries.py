"""The commands under `topics` for summaries and factors."""

import click

from vaxgraph.cli.options import (
    ENCODING,
    SLICE,
    WINDOW,
    choice,
    command,
    flag,
    option,
    period,
    seed,
)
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
    seed("Another seed reads other tweets."),
]

COMMANDS = [
    command(
        "summarise",
        "Write and store a summary of each topic.\n\n"
        "A summary repeats what tweets claim, and lists those tweets. A scorer keeps the best "
        "candidate if a generator is named, or if you have trained the scorer.",
        *_CANDIDATES,
        *SLICE,
    ),
    command(
        "summaries",
        "List the stored summaries, or the tweets that they rest on.",
        choice("--view", SUMMARY_VIEWS),
        *SLICE,
    ),
    command(
        "scorer",
        "Train the scorer of summaries on your own.\n\n"
        "FILE is a table with the columns topic and reference.",
        click.Argument(["file"], required=False),
        flag("--reset", "Go back to the shipped scorer."),
        ENCODING,
        *_CANDIDATES,
    ),
    command(
        "factor",
        "Choose a topic's factor.\n\n"
        f"FACTOR is one of {', '.join(FACTORS)}, or `{SUGGESTED}` to undo your choice.",
        click.Argument(["topic"]),
        click.Argument(["factor"]),
    ),
    command(
        "factors",
        "Show the factors' shares by brand and month, or each topic's factor.",
        choice("--view", FACTOR_VIEWS),
        period("month"),
        WINDOW,
        *SLICE,
    ),
]
