"""What two tweets can have in common. A tweet has at most one value of each signal."""

from collections.abc import Sequence

import polars as pl

from vaxgraph.core.calendar import Calendar

FEWEST_HASHTAGS = 3
FEWEST_WORDS = 3
# With more than this share of tweets at midnight sharp, a file gave days and no times.
_MIDNIGHT_SHARE = 0.01

_TEXT = pl.col("text")
_LINK = pl.coalesce(pl.col("urls").list.first(), _TEXT.str.extract(r"https?://\S+", 0))
_HASHTAGS = (
    pl.when(_TEXT.str.count_matches("#", literal=True) >= FEWEST_HASHTAGS)
    .then(_TEXT)
    .str.extract_all(r"\B#[\w\x{200C}]+")
)
_VALUES = {
    "text": _TEXT.str.replace_all(r"@\S*", "")
    .str.to_lowercase()
    .str.replace_all(r"\s\s+|[^\S ]", " ")
    .str.strip_chars(),
    "wording": pl.when(pl.col("folded").str.contains(rf"^(?:[^ ]+ ){{{FEWEST_WORDS - 1}}}")).then(
        "folded"
    ),
    # Links that were cut short look alike.
    "link": pl.when(~_LINK.str.contains(r"(?:…|\.\.\.)$")).then(_LINK),
    "hashtags": pl.when(_HASHTAGS.list.len() >= FEWEST_HASHTAGS).then(
        _HASHTAGS.list.join(" ").str.to_lowercase()
    ),
}


def timed_posts(
    tweets: pl.LazyFrame, signals: Sequence[str], calendar: Calendar
) -> tuple[pl.DataFrame, int]:
    """Give each tweet's id, user_id, created_at and a digest of each signal.

    Also count the tweets that are left out for having a day and no time.
    """
    posts = (
        tweets.filter(pl.col("author_id").is_not_null())
        .select("id", "created_at", user_id="author_id", **{s: _VALUES[s] for s in signals})
        .with_columns(pl.when(pl.col(s) != "").then(pl.col(s).hash()).alias(s) for s in signals)
        .collect(engine="streaming")
    )
    midnight = pl.any_horizontal(
        pl.col("created_at").dt.convert_time_zone(zone).dt.time() == pl.time(0)
        for zone in {"UTC", calendar.timezone}
    )
    timed = posts.filter(~midnight)
    untimed = posts.height - timed.height
    return (timed, untimed) if untimed > _MIDNIGHT_SHARE * posts.height else (posts, 0)
