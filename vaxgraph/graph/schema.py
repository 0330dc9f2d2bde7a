"""The nodes and relationships of a study's graph.

A graph is a mapping from these kinds to tables. A node's table has its key column, and a
relationship's has `source` and `target`. Every other column is a property.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from vaxgraph.core.vocabulary import CLASSES


@dataclass(frozen=True)
class Node:
    name: str
    key: str = "id"

    @property
    def keys(self) -> list[str]:
        return [self.key]


@dataclass(frozen=True)
class Relationship:
    name: str
    source: Node
    target: Node
    # Properties that tell apart several relationships between the same two nodes.
    qualifiers: tuple[str, ...] = ()

    @property
    def keys(self) -> list[str]:
        return ["source", "target", *self.qualifiers]


Kind = Node | Relationship
Tables = Mapping[Kind, pl.LazyFrame]

USER = Node("User")
TWEET = Node("Tweet")
HASHTAG = Node("Hashtag", key="name")
MONTH = Node("Month")

POSTED = Relationship("POSTED", USER, TWEET)
TAGGED = Relationship("TAGGED", TWEET, HASHTAG)
TIES = {
    "mention": Relationship("MENTIONS", TWEET, USER),
    "reply": Relationship("REPLIES_TO_USER", TWEET, USER),
    "retweet": Relationship("RETWEETS_USER", TWEET, USER),
    "quote": Relationship("QUOTES_USER", TWEET, USER),
}
REPLIES_TO = Relationship("REPLIES_TO", TWEET, TWEET)
RETWEETS = Relationship("RETWEETS", TWEET, TWEET)
QUOTES = Relationship("QUOTES", TWEET, TWEET)

# Derived: the queries compute these from the rest.
INTERACTED = Relationship("INTERACTED", USER, USER, qualifiers=("month",))
ACTIVE_IN = Relationship("ACTIVE_IN", USER, MONTH)

GROUP = Node("CoordinatedGroup")
IN_GROUP = Relationship("IN_GROUP", USER, GROUP)
EVIDENCE_FOR = Relationship("EVIDENCE_FOR", TWEET, GROUP)

# Not among the KINDS that a database must be free of, since analysts use this label too.
TOPIC = Node("Topic")
IN_TOPIC = Relationship("IN_TOPIC", TWEET, TOPIC)

# Finding communities is slow, so Neo4j holds them only from that command until the next update.
COMMUNITY = Node("LeidenCommunity")
IN_COMMUNITY = Relationship("IN_COMMUNITY", USER, COMMUNITY)

# Neo4j Browser colours by label alone, so a user's class over the whole study is a label too.
CLASS_LABELS = {name: f"{name.capitalize()}User" for name in CLASSES}

# A researcher's own user attributes carry this prefix, so they cannot replace a profile field.
ATTRIBUTE_PREFIX = "attr_"

KINDS: tuple[Kind, ...] = (
    *(USER, TWEET, HASHTAG, MONTH),
    *(POSTED, TAGGED, *TIES.values(), REPLIES_TO, RETWEETS, QUOTES, INTERACTED, ACTIVE_IN),
    *(GROUP, IN_GROUP, EVIDENCE_FOR, IN_TOPIC),
)

# In Neo4j, all that we write has this property. What lacks it is an analyst's, and is left alone.
MARK = "vaxgraph"
