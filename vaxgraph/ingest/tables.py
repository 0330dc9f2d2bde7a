"""Draft the posts or the users of a flat table."""

import re

import polars as pl

from vaxgraph.ingest import cells, names
from vaxgraph.ingest.columns import Plan, plan_table
from vaxgraph.ingest.formats.layouts import TABLE, Layout
from vaxgraph.ingest.ids import linked_handle, linked_id
from vaxgraph.ingest.model import Draft, ReadOptions, Rows
from vaxgraph.ingest.table_people import add_replies_and_mentions, author_kind, split_author

_PLATFORMS = "twitter bluesky mastodon reddit telegram facebook instagram tiktok youtube threads"
# What collectors write about an account beside its profile. It is no researcher's attribute.
_ACCOUNT_DETAIL = re.compile(
    r"(profile|default|background|entities|status|withheld|publicmetrics|column\d|unnamed).*"
    r"|id|media|avatar|listedcount|joindate|jointime|type"
)


class TableReader:
    """Drafts the blocks of one table. The first block decides what it holds."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._columns: list[str] = []
        self._plan: Plan | None = None
        self._author_kind: str | None = None

    def draft(self, rows: Rows) -> Draft:
        frame = rows.frame
        if self._plan is None or frame.columns != self._columns:
            self._plan, self._columns = plan_table(frame, self._options), frame.columns
        layout, found = self._plan.layout, self._plan.found
        fields = pl.DataFrame([frame[column].alias(field) for field, column in found.items()])
        fields = fields.with_row_index("row")
        if "time" in found:
            fields = _join_clock(fields, "created_at" if layout else "joined_at")
        if "author" in found:
            self._author_kind = self._author_kind or author_kind(fields, found["author"])
            fields = split_author(fields, self._author_kind)
        if "platform" in found:
            platform = pl.col("platform").str.strip_chars().str.to_lowercase()
            known = pl.when(platform.is_in(_PLATFORMS.split())).then(platform)
            fields = fields.with_columns(known.otherwise(pl.lit((layout or TABLE).platform)))
        elif "id" in found and fields["id"].str.starts_with("at://").any():
            fields = fields.with_columns(platform=pl.lit("bluesky"))
        labels = dict(found)
        if self._author_kind in ("handle", "author_id"):
            labels.setdefault(self._author_kind, found["author"])
        if layout is None:
            users = _add_attributes(fields, frame, found)
            return Draft("table of users", rows.origin, users=users, labels=labels)
        if layout.platform != "twitter":
            labels.pop("handle", None)
        return Draft(
            layout.name,
            rows.origin,
            _posts(fields, rows, layout, found),
            platform=layout.platform,
            escaped=layout.escaped,
            utc=layout.utc,
            numbered=self._plan.numbered,
            labels=labels,
            notes=self._plan.notes,
        )


def _posts(posts: pl.DataFrame, rows: Rows, layout: Layout, found: dict[str, str]) -> pl.DataFrame:
    lists = {"hashtags", "urls", "mentions", "mention_ids", "reply_to"} & set(found)
    empty = {name for name in lists if (posts[name] == "[]").all()}
    filled = {column.name for column in posts if column.null_count() < posts.height} - empty
    added = {}
    if "hashtags" in filled:
        added["hashtags"] = cells.hashtags(posts["hashtags"])
    if "urls" in filled:
        added["urls"] = cells.links(pl.col("urls"))
    if "quote_url" in filled and "quote_of_id" not in filled:
        added["quote_of_id"] = linked_id(pl.col("quote_url"))
        added["quote_of_handle"] = linked_handle(pl.col("quote_url"))
    posts = add_replies_and_mentions(posts.drop(empty).with_columns(**added), filled)
    if layout is not TABLE and "text" in found:
        # In a known export, a post without text is one that has only a picture.
        posts = posts.with_columns(pl.col("text").fill_null(""))
    if rows.absent:
        authors = [found[name] for name in ("handle", "author", "author_id") if name in found]
        lacking = [authors, [found["text"]] if "text" in found and "title" not in found else []]
        problems = [
            pl.when(pl.all_horizontal(map(rows.absent, keys))).then(
                pl.lit(f"'{keys[0]}' is missing")
            )
            for keys in lacking
            if keys
        ]
        posts = posts.with_columns(problem=pl.coalesce(*problems, pl.lit(None, pl.String)))
    return layout.adjust(posts)


def _join_clock(fields: pl.DataFrame, name: str) -> pl.DataFrame:
    """Add the time of day where it has a column of its own."""
    if name not in fields.columns or fields[name].str.contains(r":(?:[0-9].*[1-9]|.*[A-Z])").all():
        return fields
    # A spreadsheet gives a date a clock of midnight, and a clock a date in 1899.
    day = pl.col(name).str.strip_chars().str.strip_suffix(" 00:00:00")
    clock = pl.col("time").str.strip_chars().str.strip_prefix("1899-12-31 ")
    apart = clock.str.contains(r"^\d\d?:\d\d") & ~day.str.contains(r":|^[0-9.]{9,}$")
    apart |= clock.str.contains(r"^\d\d?:\d\d") & day.str.contains(r"^\d+\.\d+\.\d+$")
    return fields.with_columns(pl.when(apart).then(day + " " + clock).otherwise(name).alias(name))


def _add_attributes(
    users: pl.DataFrame, frame: pl.DataFrame, found: dict[str, str]
) -> pl.DataFrame:
    own = [name for name in frame.columns if name not in found.values()]
    if "followers" in found:
        own = [name for name in own if not _ACCOUNT_DETAIL.fullmatch(names.key(name))]
    if not own:
        return users
    value = pl.element().struct.field("value")
    pairs = [pl.struct(name=pl.lit(name), value=pl.col(name).str.strip_chars()) for name in own]
    attributes = frame.select(
        pl.concat_list(pairs).list.filter(value.is_not_null() & (value != ""))
    ).to_series()
    return users.with_columns(attributes=attributes)
