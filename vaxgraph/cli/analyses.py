"""Commands that print an analysis."""

import click

from vaxgraph.cli.options import SLICE, SPLIT, THRESHOLD, TIES, command, count, flag, option
from vaxgraph.core.vocabulary import KEYWORD_VIEWS, STEPS, THEME_VIEWS

_SERIES = [
    option("--by", type=click.Choice(STEPS), default="month", help="The length of a period."),
    count("--window", 1, "Add moving averages over this many periods."),
]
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
    command(
        "stance",
        "Show anti, neutral and pro tweets over time.",
        *_SERIES,
        option("--attribute", metavar="NAME", help="Split by a user attribute, such as party."),
        *SLICE,
    ),
    command("emotion", "Show happiness and anger over time, from 1 to 9.", *_SERIES, *SLICE),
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
    command(
        "classes",
        "Class each month's authors by their stance.",
        flag("--users", "List each author, not the totals."),
        *SLICE,
    ),
    command(
        "influencers",
        "Rank each month's users by their distinct partners.",
        count("--top", 40, "How many to list in each month."),
        TIES,
        *SLICE,
    ),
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
