"""Commands on the words of tweets."""

import click

from vaxgraph.cli.options import (
    DATE_ORDER,
    ENCODING,
    SERIES,
    SLICE,
    SPLIT,
    choice,
    command,
    count,
    flag,
    option,
    pairs,
    period,
)
from vaxgraph.core.vocabulary import EMOTIONS, KEYWORD_VIEWS, SERIES_KINDS, STEPS, THEME_VIEWS

_WORDS = count("--top", 50, "How many words to list.")
_FEWEST = "Leave out periods with fewer scored tweets."
_SCORED = [
    flag("--second-pass", "Also rate the words that the lexicon lacks, from the whole study."),
    *SLICE,
]
# How to read a file of dated numbers.
DATED = [
    option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME",
        help="A column of FILE. Repeat it for more. [default: all that hold numbers]",
    ),
    option(
        "--where",
        multiple=True,
        metavar="COLUMN=VALUE",
        callback=pairs("country=Iran"),
        help="Read only these rows of FILE.",
    ),
    option(
        "--kind",
        type=click.Choice(SERIES_KINDS),
        help="Running totals, counts of each period, or levels to take as they are. "
        "[default: told from the values]",
    ),
    flag("--week-starts", "A date in FILE is the first day of its week, not the last."),
    option("--lag", default=0, metavar="DAYS", help="Take emotion this many days later."),
    count("--min-tweets", 1, _FEWEST),
    option("--date-column", metavar="NAME", help="The column of FILE that holds the dates."),
    DATE_ORDER,
    option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of FILE."),
    ENCODING,
]

COMMANDS = [
    command(
        "keywords",
        "Show how well the keywords find vaccine tweets.\n\n"
        "Views: matches by keyword and month; the daily share of relevant tweets, or with --split "
        "its mean and median on each side; words that suggest a missing keyword.",
        choice("--view", KEYWORD_VIEWS),
        SPLIT,
        flag("--in-context", "Take the share among tweets that match the context words."),
        _WORDS,
        *SLICE,
    ),
    command("emotion", "Show happiness and anger over time, from 1 to 9.", *SERIES, *_SCORED),
    command(
        "emotion-peaks",
        "List the peaks and valleys of happiness and anger.\n\n"
        "By day it finds sudden reactions; by ten-days or month, long waves.",
        period("day", STEPS),
        count("--around", 14, "Compare with this many periods on each side.", least=2),
        option("--threshold", default=3.5, help="How many standard errors make a peak."),
        count("--min-tweets", 10, _FEWEST),
        *_SCORED,
    ),
    command(
        "emotion-shift",
        "List the words that moved an emotion between two periods.\n\n"
        "Their contributions add up to the shift.",
        option("--split", metavar="DATE", required=True, help=SPLIT.help),
        option("--earlier-until", metavar="DATE", help="End the earlier period before this day."),
        choice("--emotion", EMOTIONS),
        count("--top", 30, "How many words to list."),
        *_SCORED,
    ),
    command(
        "emotion-correlation",
        "Correlate happiness with anger, or both with the series in FILE.\n\n"
        "FILE is a table with a date and numbers, such as cases, for each day, week or month.",
        click.Argument(["series"], required=False, metavar="[FILE]"),
        *DATED,
        *_SCORED,
    ),
    command(
        "themes",
        "Show the themes of each stance.\n\n"
        "Views: each theme's share; the coverage by any theme; the correlation between themes; "
        "frequent words of the uncovered tweets.",
        choice("--view", THEME_VIEWS),
        option("--by", type=click.Choice(STEPS), help="Give shares or coverage over time."),
        _WORDS,
        *SLICE,
    ),
]
