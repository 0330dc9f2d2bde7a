"""The tables of a slice: its tweets, their ids, its users and their ties."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS, STANCES
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX
from vaxgraph.privacy import Pseudonyms
from vaxgraph.queries.classes import CLASS, class_notes, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.corrected import sliced_tweets
from vaxgraph.queries.influencers import DEGREES
from vaxgraph.queries.series import no_data_notes
from vaxgraph.queries.stance import label_notes
from vaxgraph.queries.ties import ties_by_kind

KIND_COUNTS = {"mention": "mentions", "reply": "replies", "retweet": "retweets", "quote": "quotes"}
LABELS = ["stance", "stance_source", *EMOTIONS, "themes", "concerns", "brands"]
CHANCES = [f"p_{name}" for name in STANCES]
COUNTS = ["tweets", *STANCES, *DEGREES]
PROFILE = ["name", "bio", "location", "joined_at", "followers", "following", "verified"]

_TOPIC = "^topic$"  # a pattern, since not every study has the column
# Ids that we made, or that count the rows of a file, are stored with `row:`.
_REAL_ID = ~pl.coalesce("record_id", "id").str.contains("row:[0-9a-f]") & (
    (pl.col("platform") != "twitter") | pl.col("id").str.contains(r"^[0-9]+$")
)


@dataclass(frozen=True)
class Tables:
    context: Context
    part: Slice
    pseudonyms: Pseudonyms | None
    study_notes: tuple[str, ...]

    def result(self, name: str, monthly: bool) -> Result:
        if name in ("users", "ties"):
            table = self.users(monthly) if name == "users" else self.ties(monthly)
            return Result(table, self.network_notes(classes=name == "users"))
        result = self._ids() if name == "ids" else Result(self._shown(self._tweets()))
        return result.noting(*self._notes(*class_notes(self.context, self.part)))

    def network_notes(self, classes: bool = True) -> tuple[str, ...]:
        kinds = ", ".join(self.part.ties)
        return self._notes(
            f"A tie's weight counts the tweets from one user to another ({kinds})."
            if self._interactions.height
            else f"The slice has no ties ({kinds}). --ties chooses other kinds.",
            *no_data_notes(self.context, self.part),
            *(label_notes(self.context, self.part.on_any_subject()) if classes else ()),
        )

    def ties(self, monthly: bool, *, handles: bool = True) -> pl.DataFrame:
        """A row for each directed pair of users, in each month or over the whole slice."""
        period = ["month"] if monthly else []
        counts = {KIND_COUNTS[kind]: kind for kind in self.part.ties}
        kinds = (pl.when(pl.col(name) > 0).then(pl.lit(kind)) for name, kind in counts.items())
        ties = self._pairs(monthly).select(
            *period,
            *("source", "target", "weight"),
            pl.concat_str(kinds, separator="+", ignore_nulls=True).alias("kind"),
            *counts,
        )
        ties = _as_texts(ties.sort(*period, -pl.col("weight"), "source", "target"))
        if handles:
            ties = ties.with_columns(
                self.context.with_handles(ties.select(user_id=end))["handle"].alias(f"{end}_handle")
                for end in ("source", "target")
            )
        return self._shown(ties)

    def users(self, monthly: bool) -> pl.DataFrame:
        """A row for each user who posted or has a tie, in each month or over the whole slice."""
        period = ["month"] if monthly else []
        profile = [] if monthly else [*PROFILE, f"^{ATTRIBUTE_PREFIX}.*$"]
        profiles = self.context.users.select("handle", *profile, user_id="id").collect()
        users = self._activity(monthly).join(profiles, "user_id", "left")
        users = users.select(*period, "user_id", "handle", "class", *COUNTS, *profile)
        return self._shown(users, *period, -pl.col("degree"), -pl.col("interactions"), "user_id")

    def timeline(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The few columns of each month's users and ties that a timeline needs, in no order."""
        users = self._activity(True).select("month", "user_id", "class", "tweets", "degree")
        ties = _as_texts(self._pairs(True).select("month", "source", "target", "weight"))
        if self.pseudonyms:
            names = self.pseudonyms.names
            users = users.with_columns(user_id=names(users["user_id"]))
            ties = ties.with_columns(source=names(ties["source"]), target=names(ties["target"]))
        return users, ties

    def _activity(self, monthly: bool) -> pl.DataFrame:
        key = ["month", "user_id"] if monthly else ["user_id"]
        whole = self.part.on_any_subject()
        classes = user_classes(self.context, whole, monthly=monthly)
        if whole == self.part:
            users = self._degrees(monthly).join(classes, key, "full", coalesce=True)
        else:
            authors = user_classes(self.context, self.part, monthly=monthly).select(key)
            users = self._degrees(monthly).join(authors, key, "full", coalesce=True)
            users = users.join(classes, key, "left")
        return users.select(*key, CLASS, pl.col(COUNTS).fill_null(0))

    @cached_property
    def _interactions(self) -> pl.DataFrame:
        """Users and months are numbered in their order, which makes grouping and sorting quick."""
        self.context.require_authors()
        found = ties_by_kind(self.context, self.part)
        users = pl.Enum(pl.concat([found["source"], found["target"]]).unique().sort())
        months = pl.Enum(found["month"].unique().sort())
        return found.cast({"source": users, "target": users, "month": months})

    def _pairs(self, monthly: bool) -> pl.DataFrame:
        weight = pl.col("weight")
        return (
            self._interactions.with_columns(
                (weight * (pl.col("kind") == kind)).alias(KIND_COUNTS[kind])
                for kind in self.part.ties
            )
            .group_by(*(["month"] if monthly else []), "source", "target")
            .agg(pl.col(pl.Int64).sum())
        )

    def _degrees(self, monthly: bool) -> pl.DataFrame:
        period = ["month"] if monthly else []
        both_ways = pl.concat(
            self._interactions.select(*period, "weight", user_id=one, partner=other, sent=sent)
            for one, other, sent in (("source", "target", True), ("target", "source", False))
        )
        return (
            both_ways.group_by(*period, "user_id", "partner")
            .agg(pl.sum("weight"), sent=pl.any("sent"), received=~pl.all("sent"))
            .group_by(*period, "user_id")
            .agg(
                degree=pl.len(),
                in_degree=pl.sum("received"),
                out_degree=pl.sum("sent"),
                interactions=pl.sum("weight"),
            )
            .cast(dict.fromkeys(DEGREES, pl.Int64))
            .pipe(_as_texts)
        )

    def _in_slice(self) -> pl.LazyFrame:
        days = sliced_tweets(self.context, self.part)
        months = self.context.periods(self.part, "month").select(
            pl.col("day").cast(pl.String), month="period"
        )
        tweets = self.context.tweets.join(days.join(months, "day").drop("day").lazy(), "id")
        topics = self.context.current_topics()
        # With a fit for each brand, a tweet has no one topic.
        if topics is None or topics.model.manifest.by_brand:
            return tweets
        return tweets.join(topics.assigned.select("id", "topic"), "id", "left")

    def _tweets(self) -> pl.DataFrame:
        # Excel rounds a long id, and leaves the one in a link alone.
        link = pl.when(_REAL_ID, platform="twitter").then("https://x.com/i/status/" + pl.col("id"))
        tweets = self._in_slice().select(
            *("id", "created_at", "month"),
            pl.col("author_id").alias("user_id"),
            *("lang", "retweet", *LABELS, _TOPIC, *CHANCES),
            *([] if self.pseudonyms else [link.alias("link"), pl.col("text")]),
        )
        table = self.context.with_handles(tweets.collect(engine="streaming"))
        first = ["id", "created_at", "month", "user_id", "handle"]
        return table.select(*first, pl.exclude(first)).sort("created_at", "id")

    def _ids(self) -> Result:
        tweets = (
            self._in_slice()
            .select("id", *LABELS, _TOPIC, real=_REAL_ID)
            .collect(engine="streaming")
        )
        real = tweets.filter("real").drop("real").sort(pl.col("id").str.len_bytes(), "id")
        if tweets.height and real.is_empty():
            raise NoDataError(
                "None of these tweets has an id from its platform, so nobody could look them up. "
                "Load files that have the ids, or export the table tweets."
            )
        made = tweets.height - real.height
        note = f"{made:,} tweets are left out: their files gave no id from the platform."
        return Result(real, (note,) if made else ())

    def _notes(self, *notes: str) -> tuple[str, ...]:
        every = (*notes, *self.study_notes)
        return tuple(map(self.pseudonyms.note, every)) if self.pseudonyms else every

    def _shown(self, table: pl.DataFrame, *order: str | pl.Expr) -> pl.DataFrame:
        if self.pseudonyms:
            return self.pseudonyms.table(table)
        return table.sort(order) if order else table


def _as_texts(table: pl.DataFrame) -> pl.DataFrame:
    return table.cast({name: pl.String for name, dtype in table.schema.items() if dtype == pl.Enum})
