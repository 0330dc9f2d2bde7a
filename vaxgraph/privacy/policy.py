"""What becomes of each column under pseudonyms. A column that is not decided here is dropped."""

from enum import Enum, auto

import polars as pl

from vaxgraph.core.vocabulary import CLASSES, EMOTIONS
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX


class Rule(Enum):
    KEEP = auto()
    DROP = auto()
    USER = auto()  # a user's id
    HANDLE = auto()  # the handle of a user whose id is in another column
    NAMED = auto()  # a list of users, each by handle or else by id
    RATER = auto()
    RATERS = auto()  # two of them, as "A and B"
    VALUE = auto()  # a value of a user attribute
    COMMUNITY = auto()  # its number, which follows the members' ids among equals
    WORDS = auto()  # from tweets
    TOPIC = auto()  # its name, which is made of its words until the user gives one
    PROSE = auto()  # ours, around what a user may have given
    DAY = auto()
    MONTH = auto()
    ROUNDED = auto()


def _each(rule: Rule, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


# Our own vocabulary, the names in the study's word lists, and the names of periods.
_TEXTS = {
    **_each(
        Rule.KEEP,
        "month period day start previous split date side class was became stance stance_source "
        "lang kind emotion scoring step method theme other themes concern concerns keyword "
        "keywords brand brands signal signals measure verdict picture variant engine pending by "
        "on version factor factor_source suggested",
    ),
    **_each(Rule.USER, "user_id source target"),
    **_each(
        Rule.PROSE,
        "note sentence tested homophily_by series model base covers slice generator scorer",
    ),
    **_each(Rule.DAY, "first last before_first before_last after_first after_last"),
    **_each(Rule.WORDS, "word words"),
    **_each(Rule.DROP, "text example summary raw reason file"),
    "top_users": Rule.NAMED,
    "rater": Rule.RATER,
    "between": Rule.RATERS,
    "created_at": Rule.MONTH,
}
# Dropped whatever their type. With any of them, a profile or a tweet can be looked up.
_IDENTIFYING = {
    *(
        "id",
        "tweet_id",
        "tweet_ids",
        "name",
        "bio",
        "location",
        "url",
        "urls",
        "joined_at",
        "platform",
    ),
    *("followers", "following", "likes", "link", "verified", "private", "hashtags"),
    # Anyone with our model can compute these for a public tweet, and so match it.
    *("p_anti", "p_neutral", "p_pro"),
}
# The numbers that a row about one user, tie or tweet may have. Totals need no list.
_PERSONAL_NUMBERS = {
    *("rank", "degree", "in_degree", "out_degree", "interactions", "pagerank", "tweets"),
    *("weight", "retweet", "topic", *CLASSES),
}
ID_OF_HANDLE = {"handle": "user_id", "source_handle": "source", "target_handle": "target"}


def is_personal(schema: pl.Schema) -> bool:
    """Whether a row is about one user, tie or tweet."""
    ends = "source" in schema and "expected" not in schema
    return ends or not {"id", "user_id", "handle", "created_at", "text"}.isdisjoint(schema)


def rule_for(name: str, schema: pl.Schema) -> Rule | None:
    """None for a column that nobody has decided."""
    dtype = schema[name]
    if name == "name" and "topic" in schema and "user_id" not in schema:
        return Rule.TOPIC
    if name in _IDENTIFYING or name.startswith(ATTRIBUTE_PREFIX):
        return Rule.DROP
    if name in ID_OF_HANDLE:
        return Rule.HANDLE if ID_OF_HANDLE[name] in schema else Rule.DROP
    if (shared := _by_table(name, schema)) is not None:
        return shared
    if dtype.is_numeric() or dtype in (pl.Boolean, pl.Null, pl.List(pl.Int64)):
        if _TEXTS.get(name) == Rule.USER:
            return Rule.USER
        return Rule.KEEP if name in _PERSONAL_NUMBERS or not is_personal(schema) else None
    rule = _TEXTS.get(name)
    return None if rule == Rule.KEEP and dtype == pl.Datetime else rule


def _by_table(name: str, schema: pl.Schema) -> Rule | None:
    """The names that mean one thing in one table and another in the next."""
    coordinated = "accounts" in schema or "user_id" in schema
    if name == "group":
        return Rule.KEEP if coordinated else Rule.VALUE
    if name in ("source", "target") and "expected" in schema:
        return Rule.VALUE
    if name == "tweets":
        # Beside followers it is the profile's count, unless it is split by stance.
        return Rule.DROP if "followers" in schema and "anti" not in schema else Rule.KEEP
    if name in ("mentions", "replies", "retweets", "quotes") and is_personal(schema):
        # Beside a weight they are its parts, and otherwise a tweet's public counts.
        return Rule.KEEP if "weight" in schema else Rule.DROP
    if name == "weight" and is_personal(schema) and schema[name].is_float():
        return Rule.DROP  # a topic's in one tweet
    if name in EMOTIONS and is_personal(schema):
        return Rule.ROUNDED
    return Rule.COMMUNITY if name == "community" else None
