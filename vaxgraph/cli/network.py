"""Commands on users and their ties."""

from vaxgraph.cli.options import SLICE, TIES, command, count, flag

COMMANDS = [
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
]
