"""The column names that we recognise in any table, best first."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from vaxgraph.core.errors import InputError

POST_NAMES = {
    "id": "id_str tweet_id status_id post_id tweet_id_str id _id message_id comment_id uri",
    "text": "full_text extended_tweet.full_text raw_content text tweet content tweet_text body "
    "message post_text tweet_content original_text original_tweet status_text post comment "
    "tweets rendered_content متن توییت",
    "created_at": "created_at tweet_created_at created_utc datetime date_time timestamp_utc "
    "timestamp date tweet_date date_created tweet_created tweet_time tweet_timestamp post_date "
    "posted_at published_at created created_time creation_date posted published time تاریخ",
    "time": "time ساعت",
    "author_id": "author_id user_id_str user_id from_user_id_str from_user_id author.id",
    "handle": "screen_name user_screen_name author_handle author_username author_screen_name "
    "user.username handle user_handle twitter_handle twitter_username from_user نام_کاربری",
    "author": "username author user account twitter کاربر نویسنده",
    "name": "display_name user_display_name author_name author_fullname full_name name نام",
    "link": "tweet_url status_url tweet_link post_url permalink link twitter_url url",
    "platform": "platform",
    "lang": "lang language tweet_language tweet_lang زبان",
    "truncated": "truncated",
    "conversation_id": "conversation_id conversation_id_str thread_id",
    "reply_to": "reply_to in_reply_to replying_to",
    "reply_to_id": "reply_to_id in_reply_to_status_id_str in_reply_to_status_id "
    "in_reply_to_tweet_id reply_to_status_id reply_to_tweet_id in_reply_to_id in_reply_tweet_id "
    "reply_to_status referenced_tweets.replied_to.id parent_id",
    "reply_to_user_id": "reply_to_user_id in_reply_to_user_id_str in_reply_to_user_id "
    "in_reply_user_id to_user_id",
    "reply_to_handle": "reply_to_handle in_reply_to_screen_name reply_to_screen_name "
    "in_reply_to_username reply_to_username in_reply_screen_name reply_to_user in_reply_to_user "
    "to_user_name replied_user replied_author",
    "is_retweet": "is_retweet retweet",
    "retweet_of_id": "retweet_of_id retweeted_status.id_str retweeted_status_id retweet_status_id "
    "retweeted_tweet_id retweet_tweet_id retweeted_id referenced_tweets.retweeted.id",
    "retweet_of_user_id": "retweet_of_user_id retweeted_user_id retweet_user_id "
    "retweeted_status.user.id_str",
    "retweet_of_handle": "retweet_of_handle retweeted_username retweeted_screen_name "
    "retweet_screen_name retweeted_user retweeted_status.user.screen_name",
    "quote_of_id": "quote_of_id quoted_status_id_str quoted_status_id quoted_tweet_id "
    "quote_tweet_id quoted_id referenced_tweets.quoted.id",
    "quote_of_user_id": "quote_of_user_id quoted_user_id quoted_status.user.id_str",
    "quote_of_handle": "quote_of_handle quoted_username quoted_screen_name quoted_user "
    "quote_author quoted_status.user.screen_name",
    "quote_url": "quote_url",
    "mentions": "mentions user_mentions mentions_screen_name mentioned_users mentioned_names "
    "entities.mentions entities.user_mentions",
    "mention_ids": "mention_ids mentions_user_id mentioned_ids",
    "hashtags": "hashtags entities.hashtags",
    "urls": "urls_expanded_url urls outlinks links entities.urls",
    "client": "client source_label source tweet_client_name",
    "replies": "replies replies_count reply_count nreplies public_metrics.reply_count num_comments",
    "retweets": "retweets retweets_count retweet_count nretweets public_metrics.retweet_count "
    "repost_count reposts",
    "likes": "likes likes_count like_count favorite_count favorites nlikes number_of_likes "
    "public_metrics.like_count",
    "stance": "stance",
}

# Each is also known after "user" and "author", as in user_location and author.location.
_PROFILE_NAMES = {
    "bio": "bio description profile_description",
    "location": "location reported_location",
    "website": "website profile_expanded_url link_url",
    "joined_at": "joined_at account_created_at account_created account_creation_date join_date",
    "user_tweets": "statuses_count tweet_count total_tweets public_metrics.tweet_count",
    "user_likes": "favourites_count favourites",
    "followers": "followers followers_count follower_count public_metrics.followers_count",
    "following": "following_count friends_count friends following public_metrics.following_count",
    "private": "private protected",
    "verified": "verified",
}
_ONLY_AFTER_OWNER = {"joined_at": "created_at created", "user_tweets": "tweets"}
PROFILE_NAMES = {
    field: " ".join(
        f"{owner}_{name}"
        for owner in ("user", "author")
        for name in f"{names} {_ONLY_AFTER_OWNER.get(field, '')}".split()
    )
    + f" {names}"
    for field, names in _PROFILE_NAMES.items()
}

# In a table of users the plain names describe the user.
USER_NAMES = {
    "author_id": f"{POST_NAMES['author_id']} account_id twitter_id id_str id",
    **{field: POST_NAMES[field] for field in ("handle", "author", "name", "platform")},
    **PROFILE_NAMES,
    "website": f"{PROFILE_NAMES['website']} url",
    "joined_at": f"join_datetime {PROFILE_NAMES['joined_at']} created_at created joined",
    "time": "join_time",
    "user_tweets": f"{PROFILE_NAMES['user_tweets']} tweets",
    "user_likes": f"{PROFILE_NAMES['user_likes']} likes",
}


_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def key(name: str) -> str:
    """Return a column name without its letter case and punctuation.

    >>> key(" Created At"), key("created_at")
    ('createdat', 'createdat')
    """
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", name).casefold())


def keyed(names: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    return {field: tuple(map(key, spellings.split())) for field, spellings in names.items()}


POST_KEYS = keyed(POST_NAMES | PROFILE_NAMES)
USER_KEYS = keyed(USER_NAMES)
KNOWN_KEYS = frozenset(k for table in (POST_KEYS, USER_KEYS) for ks in table.values() for k in ks)


def field_named(name: str) -> str:
    """Return the field that the left side of `--column` means: ours, or any name that we know."""
    if name in POST_KEYS:
        return name
    for field, keys in POST_KEYS.items():
        if key(name) in keys:
            return field
    raise InputError(f"--column does not know '{name}'. Use one of: {', '.join(POST_KEYS)}.")


def header_score(cells: Iterable[str], mapped: Iterable[str]) -> int:
    """Count the cells of a line that are column names known to us or given by the user."""
    keys = {key(cell) for cell in cells if len(cell) < 100}
    return len(keys & KNOWN_KEYS) + len(keys & set(map(key, mapped)))


def inert(name: str) -> str:
    """Change a column name that Polars would take for a pattern of names."""
    return f"({name})" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def distinct_names(cells: Iterable[str]) -> list[str]:
    """Name every column of a header once, the unnamed and the repeated by their position."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = inert(cell.strip()) or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)
