"""Commands on the words of tweets."""

import click

from vaxgraph.cli.options import SERIES, SLICE, SPLIT, command, count, flag, option
from vaxgraph.core.vocabulary import KEYWORD_VIEWS, STEPS, THEME_VIEWS

_WORDS = count("--top", 50, "How many words to list.")

COMMANDS = [
    command(
        "keywords",
        "Show how well the keywords find vaccine tweets.\n\n"
        "Views: matches by keyword and month; the daily share of relevant tweets, or with --split "
        "its mean and median on each side; words that suggest a missing keyword.",
        option("--view", type=click.Choice(KEYWORD_VIEWS), default=KEYWORD_VIEWS[0]),
        SPLIT,
        flag("--in-context", "Take the share among tweets that match the context words."),
        _WORDS,
        *SLICE,
    ),
    command("emotion", "Show happiness and anger over time, from 1 to 9.", *SERIES, *SLICE),
    command(
        "themes",
        "Show the themes of each stance.\n\n"
        "Views: each theme's share; the coverage by any theme; the correlation between themes; "
        "frequent words of the uncovered tweets.",
        option("--view", type=click.Choice(THEME_VIEWS), default=THEME_VIEWS[0]),
        option("--by", type=click.Choice(STEPS), help="Give shares or coverage over time."),
        _WORDS,
        *SLICE,
    ),
]
