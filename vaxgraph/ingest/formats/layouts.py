"""The flat exports that need more than the common column names. One entry is one format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import polars as pl

from vaxgraph.ingest.formats import reddit, twint
from vaxgraph.ingest.names import key


@dataclass(frozen=True)
class Layout:
    name: str
    # The table has this layout if it has all the columns of one of these.
    signatures: tuple[str, ...]
    # Field -> column names, in place of the common ones. An empty entry turns the field off.
    names: Mapping[str, str] = field(default_factory=dict)
    platform: str = "twitter"
    escaped: bool = True
    utc: bool = False
    adjust: Callable[[pl.DataFrame], pl.DataFrame] = lambda posts: posts


def _twarc_csv(posts: pl.DataFrame) -> pl.DataFrame:
    posts = posts.with_columns(pl.col("text").str.replace_all("\\n", "\n", literal=True))
    if "retweet_of_id" not in posts.columns:
        return posts
    # A retweet's row has the mentions of the original.
    lists = {"mentions", "mention_ids"} & set(posts.columns)
    return posts.with_columns(pl.when(pl.col("retweet_of_id").is_null()).then(n) for n in lists)


def _nodexl(posts: pl.DataFrame) -> pl.DataFrame:
    kind = pl.col("relationship").str.to_lowercase()
    return posts.with_columns(
        reply_to_handle=pl.when(kind == "replies to").then("target"),
        retweet_of_handle=pl.when(kind == "retweet").then("target"),
    )


TABLE = Layout("table", ())
LAYOUTS = (
    Layout(
        "TWINT",
        (
            "tweet username timezone",
            "tweet user_rt_id",
            "tweet nlikes",
            "tweet username reply_to time",
        ),
        twint.NAMES,
        adjust=twint.adjust,
    ),
    Layout(
        "twarc-csv",
        ("text author.username public_metrics.like_count", "text referenced_tweets.retweeted.id"),
        {"handle": "author.username", "website": "author.url"},
        adjust=_twarc_csv,
    ),
    Layout(
        "rtweet",
        (
            "status_id user_id screen_name text created_at display_text_width",
            "status_id mentions_user_id",
        ),
        {"link": "status_url", "website": "profile_expanded_url url"},
        utc=True,
    ),
    Layout(
        "Kaggle",
        ("user_name user_description user_created user_followers text",),
        {"name": "user_name", "author": ""},
        utc=True,
    ),
    Layout(
        "DMI-TCAT",
        ("from_user_name text created_at",),
        {
            "created_at": "time created_at",
            "handle": "from_user_name",
            "name": "from_user_realname",
            "bio": "from_user_description",
            "website": "from_user_url",
            "joined_at": "from_user_created_at",
            "user_tweets": "from_user_tweetcount",
            "user_likes": "from_user_favourites_count",
            "followers": "from_user_followercount",
            "following": "from_user_friendcount",
            "verified": "from_user_verified",
            "retweet_of_id": "retweet_id",
            "urls": "urls_expanded urls",
        },
        escaped=False,
        utc=True,
    ),
    Layout(
        "Reddit",
        ("subreddit author body", "subreddit author title"),
        reddit.NAMES,
        "reddit",
        utc=True,
        adjust=reddit.adjust,
    ),
    Layout(
        "4CAT",
        ("thread_id body author timestamp",),
        {"created_at": "unix_timestamp timestamp", "handle": "author", "name": "author_fullname"},
        utc=True,
    ),
    Layout("TAGS", ("id_str from_user text",), {"time": "", "mentions": ""}),
    Layout(
        "NodeXL",
        ("vertex_1 vertex_2 relationship tweet",),
        {
            "id": "imported_id",
            "handle": "vertex_1",
            "created_at": "tweet_date_utc relationship_date_utc",
            "time": "",
            "link": "twitter_page_for_tweet",
            "target": "vertex_2",
            "relationship": "relationship",
        },
        utc=True,
        adjust=_nodexl,
    ),
    Layout(
        "listener export",
        ("tweetid message screenname dataagent",),
        # Its collector wrote apostrophes as $q$.
        adjust=lambda posts: posts.with_columns(
            pl.col("text").str.replace_all("$q$", "'", literal=True)
        ),
    ),
)
_SIGNATURES = [
    (frozenset(map(key, signature.split())), layout)
    for layout in LAYOUTS
    for signature in layout.signatures
]


def find_layout(keys: set[str]) -> Layout:
    return next((layout for signature, layout in _SIGNATURES if signature <= keys), TABLE)
