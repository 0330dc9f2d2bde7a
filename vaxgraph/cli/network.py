"""Commands on users and their ties."""

import click

from vaxgraph.cli.options import SLICE, SPLIT, TIES, choice, command, count, flag, option, seed
from vaxgraph.core.vocabulary import (
    CLASS_STEPS,
    CLASS_VIEWS,
    CLASSES,
    COMMUNITY_VIEWS,
    COORDINATION_VIEWS,
    INFLUENCER_VIEWS,
    RANKINGS,
    SIGNALS,
    USER_VIEWS,
)

_BY = choice("--by", CLASS_STEPS, "Each month apart, or the whole period at once.")
_RULE = [
    count("--seconds", None, "Tweets this close in time match. [default: 60, in study.toml]", 0),
    count("--repeats", None, "Matched tweets that link two accounts. [default: 3, in study.toml]"),
    option(
        "--signals", metavar="KINDS", default=",".join(SIGNALS), help="What tweets may match on."
    ),
]

COMMANDS = [
    command(
        "classes",
        "Class each month's authors by their stance.",
        flag("--users", "List each author, not the totals."),
        choice(
            "--view",
            CLASS_VIEWS,
            "Shares, tweets per user, moves between months, or shares by activity beside noise.",
        ),
        _BY,
        option(
            "--wrong",
            type=float,
            metavar="SHARE",
            help="For --view activity, the share of wrong labels. [default: the model's own]",
        ),
        *SLICE,
    ),
    command(
        "influencers",
        "Rank each month's users by their distinct partners, or by another measure.",
        count("--top", 40, "How many to list in each month."),
        choice("--rank-by", RANKINGS, "The measure."),
        choice("--view", INFLUENCER_VIEWS, "The users, or each month's count of them by class."),
        TIES,
        *SLICE,
    ),
    command(
        "user",
        "Show one user's class and ties, month by month.\n\nUSER is a handle or a user id.",
        click.Argument(["user"]),
        choice("--view", USER_VIEWS, "A row for each month, or for each tie in each month."),
        TIES,
        *SLICE,
    ),
    command(
        "communities",
        "Find each period's communities, and follow them over time.\n\n"
        "On Neo4j they are also written into the graph.",
        choice("--view", COMMUNITY_VIEWS, "The communities, or their members."),
        _BY,
        SPLIT,
        count("--top", 20, "How many of the largest to list in each period."),
        option("--resolution", type=float, default=1.0, help="Higher gives smaller communities."),
        seed("The seed of the search."),
        TIES,
        *SLICE,
    ),
    command(
        "coordination",
        "Find accounts that repeatedly post the same thing within seconds of each other.",
        choice("--view", COORDINATION_VIEWS, "The groups, their accounts, or pairs of accounts."),
        *_RULE,
        *SLICE,
    ),
    command(
        "tweets",
        "List the tweets behind a tie, a class or a coordinated group.\n\n"
        "A tie: --user A --to B. A user's class: --user A --month M. A class: --class anti. "
        "A group: --group NAME, with the options that `coordination` had.",
        option("--user", metavar="USER", help="Only by this author, a handle or an id."),
        option("--to", metavar="USER", help="Only those that make a tie to this user."),
        option("--class", "user_class", type=click.Choice(CLASSES), help="Only by such authors."),
        _BY,
        option("--group", metavar="NAME", help="Only the evidence of this coordinated group."),
        *_RULE,
        count("--limit", None, "Only the earliest so many."),
        TIES,
        *SLICE,
    ),
]
