"""A stored topic model as the analyses see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vaxgraph.core.errors import InputError, StudyError
from vaxgraph.core.slice import Slice

if TYPE_CHECKING:
    from vaxgraph.topics import TopicModel

NO_MODEL = "This study has no topic model yet. Fit one with `vaxgraph topics fit`."
WORDS = "words.parquet"
# Of a tweet's weight in the adopted topics, to be relevant.
LEAST_WEIGHT = 0.5
_NAMED_BY = 3


@dataclass(frozen=True)
class Scope:
    """The tweets that a model assigns. The period holds `since` and not `until`."""

    all_tweets: bool = False
    since: date | None = None
    until: date | None = None
    lang: str | None = None
    stance: str | None = None
    theme: str | None = None
    brand: str | None = None
    # Another model, and the topic of it that this one divides.
    within: tuple[str, int] | None = None

    def __str__(self) -> str:
        within = self.within and f"{self.within[1]} of {self.within[0]}"
        said = {
            "from": self.since,
            "before": self.until,
            "in": self.lang,
            "with the stance": self.stance,
            "with the theme": self.theme,
            "that name": self.brand,
            "in topic": within,
        }
        limits = [f"{words} {value}" for words, value in said.items() if value]
        return " ".join(["collected tweets" if self.all_tweets else "relevant tweets", *limits])

    def narrow(self, part: Slice) -> Slice:
        """Outside this scope a topic has no tweets, which must not read as a share of zero."""
        since = max(filter(None, (part.since, self.since)), default=None)
        until = min(filter(None, (part.until, self.until)), default=None)
        if since and until and since >= until:
            raise InputError(
                f"The topic model covers only the {self}. Choose a period inside that, or fit "
                "another model."
            )
        stance, theme = part.stance or self.stance, part.theme or self.theme
        return replace(part, since=since, until=until, stance=stance, theme=theme)


@dataclass(frozen=True)
class Part:
    """One fit. A model has one, or one for each brand."""

    brand: str | None
    # What to add to the fit's own topic numbers, so that no two parts share one.
    offset: int
    texts: int


@dataclass(frozen=True)
class Manifest:
    """What a study knows of a model besides its weights."""

    version: int
    # A fingerprint of the weights and the scope.
    id: str
    # The order in which the study's models were fitted.
    serial: int
    method: str
    seed: int
    scope: Scope
    parts: tuple[Part, ...]
    # By language, the share of the slice's texts that were not relevant when it was fitted.
    off_subject: dict[str, float]

    @property
    def texts(self) -> int:
        return sum(part.texts for part in self.parts)

    @property
    def by_brand(self) -> bool:
        return self.parts[0].brand is not None


@dataclass(frozen=True)
class StoredTopics:
    name: str
    folder: Path
    manifest: Manifest
    # topic (from 0), brand, lang, words (the first ten), x and y.
    places: pl.DataFrame
    # The names that the user gave, by topic.
    names: Mapping[int, str]

    @property
    def topics(self) -> pl.DataFrame:
        """`places` with each topic's `name`. Until it is renamed, a topic goes by its words."""
        usual = pl.col("words").list.head(_NAMED_BY).list.join(" ")
        name = pl.col("topic").replace_strict(self.names, default=usual, return_dtype=pl.String)
        return self.places.with_columns(name=name if self.names else usual)

    def sized(self, assigned: pl.DataFrame) -> pl.DataFrame:
        """`topics` with size, share and unassigned_share, from the brand and topic of tweets."""
        sizes = assigned.group_by("topic").agg(size=pl.len().cast(pl.Int64))
        totals = assigned.group_by("brand").agg(
            total=pl.len(), unassigned_share=pl.col("topic").is_null().mean()
        )
        return (
            self.topics.join(sizes, "topic", "left", maintain_order="left")
            .join(totals, "brand", "left", nulls_equal=True, maintain_order="left")
            .with_columns(pl.col("size").fill_null(0))
            .with_columns(share=pl.col("size") / pl.col("total"))
            .drop("total")
        )

    def words(self) -> pl.DataFrame:
        """topic, rank, word and weight."""
        return pl.read_parquet((self.folder / WORDS).read_bytes())

    def open(self, part: int) -> "TopicModel":
        """The weights of one of the manifest's parts, which number their topics from 0."""
        from vaxgraph.topics import load

        try:
            return load(fit_folder(self.folder, part))
        except StudyError as error:
            raise StudyError(f"{error} `vaxgraph topics remove {self.name}` drops it.") from None

    def describe(self, topic: int) -> str:
        name = self.topics.filter(topic=topic)["name"][0]
        return (
            f"Topic {topic} ({name}) is one of the model {self.name}, which covers the "
            f"{self.manifest.scope}."
        )

    def find(self, topic: int | str) -> int:
        """The number of the topic with this number or name."""
        topics, asked = self.topics, " ".join(str(topic).split())
        if asked.isdecimal():
            found = topics.filter(pl.col("topic").cast(pl.String) == str(int(asked)))
        else:
            found = topics.filter(pl.col("name").str.to_lowercase() == asked.lower())
        if found.height > 1:
            raise InputError(
                f"The topics {listed(found['topic'].to_list())} are all named {asked}. Give one "
                "of these numbers."
            )
        if found.is_empty():
            raise InputError(
                f"The model {self.name} has no topic {asked!r}. Give a number from "
                f"{topics['topic'][0]} to {topics['topic'][-1]}, or a name from `vaxgraph topics "
                "list`."
            )
        return int(found["topic"][0])


@dataclass(frozen=True)
class CurrentTopics:
    """The study's current model, and what it says of each tweet in its scope."""

    model: StoredTopics
    # id, brand, topic and weight. `topic` is null for a tweet left unassigned. With a fit for
    # each brand, a tweet has a row for each fitted brand that it names; otherwise `brand` is null.
    assigned: pl.LazyFrame
    # Those of its topics that make a tweet relevant.
    adopted: tuple[int, ...]


def fit_folder(model: Path, part: int) -> Path:
    return model / f"fit-{part}"


def listed(topics: Sequence[int]) -> str:
    return ", ".join(map(str, topics))
