"""Commands that fill a study, or say what it holds."""

import click

from vaxgraph.cli.options import (
    DATE_ORDER,
    ENCODING,
    SPLIT,
    THRESHOLD,
    choice,
    command,
    count,
    flag,
    option,
    pairs,
    seed,
)
from vaxgraph.core.vocabulary import CALENDARS

_COLUMN = option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=pairs("author=user"),
    help="Say which column holds a field, such as text=body. Repeat it for each field.",
)
_SCHEDULER = option(
    "--scheduler",
    metavar="ADDRESS",
    help="Annotate on a Dask cluster, such as tcp://HOST:8786. The texts go to its workers.",
)
_FILES = [
    click.Argument(["sources"], nargs=-1, required=True, metavar="FILE..."),
    _COLUMN,
    flag("--handle-from-filename", "Each file is one account's timeline, named after its handle."),
    flag("--all-relevant", "Count every tweet in these files as being about vaccines."),
    flag("--replace", "These are corrected files: drop what their earlier versions gave."),
    option("--timezone", metavar="ZONE", help="The zone of times that name none."),
    DATE_ORDER,
    ENCODING,
]

COMMANDS = [
    command(
        "run",
        "Load files, analyse them and write report.html.\n\nRun again, it does only what is new.",
        *_FILES,
        SPLIT,
        THRESHOLD,
        _SCHEDULER,
    ),
    command(
        "demo",
        "Do `run` on generated Persian and English tweets.",
        count("--tweets", 20_000, "How many to generate.", least=100),
        seed("Another seed gives other tweets."),
    ),
    command(
        "init",
        "Start an empty study, to edit its settings and keywords first.",
        option("--timezone", default="UTC", metavar="ZONE", help="Cut days in this zone."),
        choice("--calendar", CALENDARS),
    ),
    command(
        "ingest",
        "Load files or folders of posts and users.",
        *_FILES,
        flag("--dry-run", "Show what would be read from each file, and write nothing."),
    ),
    command(
        "annotate", "Attach relevance, brands, stance, emotion, themes and concerns.", _SCHEDULER
    ),
    command("status", "Show what the study holds, its quality, and what is pending."),
    command("rejected", "List the rows that could not be loaded, with the reasons."),
    command(
        "classify",
        "Annotate a table with a text column, with no study.",
        click.Argument(["table"], metavar="FILE"),
        _COLUMN,
        ENCODING,
        _SCHEDULER,
    ),
    command(
        "forget",
        "Remove a person from the study and from later loads.\n\n"
        "USER is a handle or a user id. This cannot be undone.",
        click.Argument(["user"]),
    ),
]
