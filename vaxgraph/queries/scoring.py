"""The emotion scores that an analysis reads: the graph's first pass, or a second on top of it.

The second pass depends on the whole study. Stored on tweets, it would change every one of them
with each load, so it is worked out here when it is asked for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.emotion import Lexicon, load_lexicon, second_pass
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import ratio, slice_notes

SCALE = 10_000
_BATCH = 50_000
_KEYS = {"day": pl.String(), "lang": pl.String()}
_SUMS = ["tweets", *(f"{name}{end}" for name in EMOTIONS for end in ("_tweets", "", "_squares"))]
_DAILY = _KEYS | dict.fromkeys(_SUMS, pl.Int64())


@dataclass(frozen=True)
class Scoring:
    context: Context
    # The study's folder, which may hold the user's lexicon.
    folder: Path = Path()
    second: bool = False

    @cached_property
    def lexicon(self) -> Lexicon:
        """The ratings in force. The second pass learns from each distinct relevant text once."""
        name = self.context.settings.lexicon
        first = load_lexicon(self.folder / name if name else None)
        if not self.second:
            return first
        rows = (
            self.context.tweets.select("relevant", text=pl.struct("folded", "lang").hash())
            .with_row_index("row")
            .filter("relevant")
            .collect(engine="streaming")
        )
        distinct = rows.filter(pl.col("text").is_first_distinct()).select("row")
        return second_pass(first, self._read(distinct, *EMOTIONS))

    def texts(self, part: Slice) -> Iterator[pl.DataFrame]:
        """Yield `day`, `folded` and `lang` of the slice's tweets, in batches."""
        chosen = self.context.read("emotion_tweets", part, {"id": pl.String, "day": pl.String})
        numbered = self.context.tweets.select("id").with_row_index("row")
        rows = numbered.join(chosen.lazy(), "id").select("row", "day")
        return self._read(rows.collect(engine="streaming"))

    def daily(self, part: Slice) -> pl.DataFrame:
        """By `day` and `lang`, the tweets, those scored, and sums of scores and of their squares.

        The sums are whole numbers of 1 / `SCALE`.
        """
        if not self.second:
            return self.context.read("emotion", part, _DAILY)
        sums = [
            _sums(batch.hstack(self.lexicon.score(batch["folded"], batch["lang"])))
            for batch in self.texts(part)
        ]
        return pl.concat([pl.DataFrame(schema=_DAILY), *sums]).group_by(*_KEYS).sum()

    def result(self, table: pl.DataFrame, part: Slice, langs: pl.Series, *constants: str) -> Result:
        """Mark a table with how it was scored. `langs` are those of the scored tweets."""
        scoring = pl.lit("second pass" if self.second else "first pass")
        table = table.with_columns(scoring=scoring).select(pl.exclude("note"), pl.col("^note$"))
        notes = slice_notes(self.context, part)
        if len(names := langs.drop_nulls().unique().sort()) > 1:
            notes += (
                f"These scores mix languages ({', '.join(names)}), so a change in the mix can move "
                "them. Choose one with --lang.",
            )
        return Result(table, notes, (*constants, "scoring") if len(table) else ())

    def _read(self, rows: pl.DataFrame, *more: str) -> Iterator[pl.DataFrame]:
        """Add texts from the folder to a table whose `row` numbers the study's tweets."""
        tweets = self.context.tweets.select("folded", "lang", *more)
        blocks = rows.with_columns(block=pl.col("row") // _BATCH)
        for (block,), wanted in blocks.group_by("block"):
            stored = tweets.slice(block * _BATCH, _BATCH).collect()
            yield wanted.drop("row", "block").hstack(stored[wanted["row"] % _BATCH])


def mean_score(emotion: str) -> pl.Expr:
    """From the sums of `Scoring.daily`, the mean of the tweets that have a score."""
    return ratio(pl.col(emotion) / SCALE, f"{emotion}_tweets").alias(emotion)


def scored_languages(daily: pl.DataFrame) -> pl.Series:
    return daily.filter(pl.any_horizontal(pl.col(EMOTIONS) > 0))["lang"]


def _sums(tweets: pl.DataFrame) -> pl.DataFrame:
    score = pl.col(EMOTIONS)

    def total(value: pl.Expr) -> pl.Expr:
        return (value * SCALE + 0.5).floor().cast(pl.Int64).sum()

    sums = tweets.group_by(*_KEYS).agg(
        score.count().name.suffix("_tweets"),
        total(score),
        total(score.pow(2)).name.suffix("_squares"),
        tweets=pl.len(),
    )
    return sums.select(*_KEYS, pl.col(_SUMS).cast(pl.Int64))
