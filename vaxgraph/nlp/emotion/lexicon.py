"""Scoring texts with a table of word ratings."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.text import fold

RATINGS = pl.Schema(
    {"lang": pl.String(), "word": pl.String()} | dict.fromkeys(EMOTIONS, pl.Float64())
)
DECIMALS = 4

_NEUTRAL = 5.0
_NEUTRAL_BAND = 1.0
_SPREAD = 2.0
_PLAIN_ENTRY = r"^#?[^[:punct:]]+(?:['_-][^[:punct:]]+)*$"


def entry_form(entries: pl.Series) -> pl.Series:
    """Fold lexicon entries as texts are folded. One that no folded text can hold becomes null.

    Texts lose their punctuation, so the emoticon ":D" must not pass its rating on to "d".

    >>> entry_form(pl.Series(["Well-being", "#CantWait", ":D"])).to_list()
    ['well being', 'cant wait', None]
    """
    folded = fold(entries).str.replace_all("_", " ", literal=True).replace("", None)
    return pl.select(pl.when(entries.str.contains(_PLAIN_ENTRY)).then(folded)).to_series()


class Lexicon:
    """Ratings of words and phrases, from 1 to 9 with 5 neutral.

    A text's score is sum(w * r) / sum(w) over each use of a rated word. Ratings r above 4 and
    below 6 are left out (Dodds et al. 2011), and w = exp((r - 5)^2 / 8) is the inverse of the
    normal density with mean 5 and spread 2, up to a factor that cancels.

    `ratings` has the columns of `RATINGS`, with words in `entry_form`. A row with no language
    serves every language that has no row of its own for the word. Repeated words are averaged.

    >>> rows = [("en", "joy", 9.0, None), ("en", "pain", 3.0, None)]
    >>> lexicon = Lexicon(pl.DataFrame(rows, schema=RATINGS, orient="row"))
    >>> lexicon.score(pl.Series(["joy and pain", "a table"]), pl.Series(["en", "en"])).rows()
    [(7.9054, None), (None, None)]
    """

    def __init__(self, ratings: pl.DataFrame) -> None:
        repeated = pl.len().over("lang", "word") > 1
        # Sorted, so that the order of a file's rows cannot move the last digit of a mean.
        means = ratings.filter(repeated).group_by("lang", "word").agg(pl.all().sort().mean())
        self._ratings = pl.concat([ratings.filter(~repeated), means])
        shared = self._ratings.filter(pl.col("lang").is_null())
        self._shared = _Scorer(shared) if len(shared) else None
        self._by_language = {
            lang: _Scorer(pl.concat([own, shared]).unique("word", keep="first"))
            for (lang,), own in self._ratings.drop_nulls("lang").group_by("lang")
        }

    def score(self, folded: pl.Series, langs: pl.Series) -> pl.DataFrame:
        """Give each folded text its happiness and anger, or null where no word is scored."""
        scores = np.full((len(folded), len(EMOTIONS)), np.nan)
        for scorer, rows in self._scorers(langs):
            scores[rows.to_numpy()] = scorer.score(folded.gather(rows))
        frame = pl.DataFrame(scores.round(DECIMALS), schema=list(EMOTIONS), orient="row")
        return frame.fill_nan(None)

    def entries(self, folded: pl.Series, langs: pl.Series) -> pl.DataFrame:
        """List the `row` and `word` of each use of a word or listed phrase, rated or not."""
        found = [
            scorer.split(folded.gather(rows)).with_columns(row=pl.lit(rows).gather("row"))
            for scorer, rows in self._scorers(langs)
        ]
        return pl.concat([pl.DataFrame(schema={"row": pl.UInt32, "word": pl.String}), *found])

    def shares(self, folded: pl.Series, langs: pl.Series, emotion: str) -> pl.DataFrame:
        """List the `row`, `word` and `rating` of each scored use, and its `share` of the weight.

        A text's shares add up to 1, and its score is the sum of share * rating.
        """
        numbers = dict.fromkeys(("rating", "share"), pl.Float64)
        found = [
            scorer.shares(folded.gather(rows), emotion).with_columns(row=pl.lit(rows).gather("row"))
            for scorer, rows in self._scorers(langs)
        ]
        nothing = pl.DataFrame(schema={"row": pl.UInt32, "word": pl.String, **numbers})
        return pl.concat([nothing, *found])

    def extended(self, ratings: pl.DataFrame) -> "Lexicon":
        """Add `RATINGS` that name their language, where this lexicon has none for the word."""
        ratings = ratings.with_columns(pl.col("lang").fill_null(""))
        filled = [
            scorer.ratings.join(ratings[rows], "word", "right", suffix="_new").select(
                "word", *(pl.coalesce(name, f"{name}_new") for name in EMOTIONS), "lang"
            )
            for scorer, rows in self._scorers(ratings["lang"])
        ]
        every = pl.concat([*filled, self._ratings], how="diagonal").select(RATINGS.names())
        return Lexicon(every.unique(["lang", "word"], keep="first"))

    def _scorers(self, langs: pl.Series) -> Iterator[tuple["_Scorer", pl.Series]]:
        """Yield each scorer that some row needs, with those rows."""
        langs = langs.cast(pl.String).fill_null("")
        parts = [(scorer, langs == lang) for lang, scorer in self._by_language.items()]
        if self._shared:
            parts.append((self._shared, ~langs.is_in(list(self._by_language))))
        return ((scorer, chosen.arg_true()) for scorer, chosen in parts if chosen.any())


class _Scorer:
    """The ratings of one language."""

    def __init__(self, ratings: pl.DataFrame) -> None:
        self.ratings = ratings.drop("lang")
        word = pl.col("word")
        # In this order the longest phrase wins among those that start at one word.
        self._phrases = (
            ratings.filter(word.str.contains(" ", literal=True))
            .select(apart=_bracketed(word), together=pl.format("<{}>", word))
            .sort("apart", descending=True)
        )
        values = ratings.select(pl.col(EMOTIONS).fill_null(_NEUTRAL)).to_numpy().T
        distance = np.abs(values - _NEUTRAL)
        weights = np.exp((distance / _SPREAD) ** 2 / 2) * (distance >= _NEUTRAL_BAND)
        self._values = dict(zip(EMOTIONS, values, strict=True))
        self._weights = dict(zip(EMOTIONS, weights, strict=True))
        self._scored = ratings.select("word").with_row_index("entry").filter(weights.any(axis=0))

    def split(self, folded: pl.Series) -> pl.DataFrame:
        """Cut texts into words, keeping each listed phrase whole."""
        apart, together = (pl.lit(forms).implode() for forms in self._phrases)
        spaced = pl.col("text").str.replace_all("_", " ", literal=True)
        marked = _bracketed(spaced).str.replace_many(apart, together, leftmost=True)
        return (
            folded.cast(pl.String)
            .to_frame("text")
            .with_row_index("row")
            .select("row", word=marked.str.strip_chars("<>").str.split("><"))
            .explode("word")
        )

    def score(self, folded: pl.Series) -> np.ndarray:
        """Return one row for each text and one column for each emotion, with NaN for no score."""
        found = self._uses(folded)
        rows, entries = found["row"].to_numpy(), found["entry"].to_numpy()

        def mean(emotion: str) -> np.ndarray:
            weights = self._weights[emotion][entries]
            # bincount adds in order, so a text's sum does not depend on its batch.
            total = np.bincount(rows, weights * self._values[emotion][entries], len(folded))
            return total / np.bincount(rows, weights, len(folded))

        with np.errstate(invalid="ignore"):
            return np.column_stack([mean(emotion) for emotion in EMOTIONS])

    def shares(self, folded: pl.Series, emotion: str) -> pl.DataFrame:
        found = self._uses(folded)
        found = found.filter(self._weights[emotion][found["entry"].to_numpy()] > 0)
        rows, entries = found["row"].to_numpy(), found["entry"].to_numpy()
        weights = self._weights[emotion][entries]
        return found.select(
            "row",
            "word",
            rating=pl.Series(self._values[emotion][entries]),
            share=pl.Series(weights / np.bincount(rows, weights)[rows]),
        )

    def _uses(self, folded: pl.Series) -> pl.DataFrame:
        return self.split(folded).join(self._scored, on="word", maintain_order="left")


def _bracketed(text: pl.Expr) -> pl.Expr:
    """Write "a b" as "<a><b>", so that a phrase matches whole words and leaves its neighbours."""
    return pl.format("<{}>", text.str.replace_all(" ", "><", literal=True))
