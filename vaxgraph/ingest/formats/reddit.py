"""Reddit comments and submissions, as Pushshift gives them in JSON lines or as a table."""

import polars as pl

NAMES = {
    "id": "id",
    "text": "body",
    "selftext": "selftext",
    "title": "title",
    "created_at": "created_utc timestamp created date",
    "handle": "author",
    "conversation_id": "link_id thread_id",
    "reply_to_id": "parent_id",
    "likes": "score",
    "urls": "url",
    # Reddit has keys of these names that mean something else.
    **dict.fromkeys(("name", "link", "author_id", "joined_at", "bio", "client"), ""),
}


def adjust(posts: pl.DataFrame) -> pl.DataFrame:
    def column(name: str) -> pl.Expr:
        return pl.col(name) if name in posts.columns else pl.lit(None, pl.String)

    submission = column("title").is_not_null() & column("reply_to_id").is_null()
    # Comments and submissions are numbered apart, so the prefix belongs in the key.
    prefix = pl.when(submission).then(pl.lit("t3_")).otherwise(pl.lit("t1_"))
    prefixed = column("id").str.contains("^t[13]_")
    key = pl.when(prefixed).then(column("id")).otherwise(prefix + column("id"))
    thread = "t3_" + column("conversation_id").str.strip_prefix("t3_")
    title = pl.when(submission).then(column("title"))
    return posts.with_columns(
        id=key,
        conversation_id=pl.when(submission).then(key).otherwise(thread),
        # A Reddit account never changes its name.
        author_id=pl.col("handle").str.to_lowercase(),
        text=pl.concat_str(
            title,
            column("selftext"),
            column("text").replace("", None),
            separator="\n\n",
            ignore_nulls=True,
        ),
    )
