"""Scoring texts with a table of word ratings."""

import numpy as np
import polars as pl

from vaxgraph.nlp.text import fold

EMOTIONS = ("happiness", "anger")
RATINGS = pl.Schema(
    {"lang": pl.String(), "word": pl.String()} | dict.fromkeys(EMOTIONS, pl.Float64())
)

_NEUTRAL = 5.0
_NEUTRAL_BAND = 1.0
_SPREAD = 2.0
_DECIMALS = 4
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
        # Sorted, so that the order of a file's rows cannot move the last digit of a mean.
        merged = ratings.group_by("lang", "word").agg(pl.col(EMOTIONS).sort().mean())
        shared = merged.filter(pl.col("lang").is_null())
        self._shared = _Scorer(shared) if len(shared) else None
        self._by_language = {
            lang: _Scorer(pl.concat([own, shared]).unique("word", keep="first"))
            for (lang,), own in merged.drop_nulls("lang").group_by("lang")
        }

    def score(self, folded: pl.Series, langs: pl.Series) -> pl.DataFrame:
        """Give each folded text its happiness and anger, or null where no word is scored."""
        folded, langs = folded.cast(pl.String), langs.cast(pl.String).fill_null("")
        parts = [(scorer, langs == lang) for lang, scorer in self._by_language.items()]
        if self._shared:
            parts.append((self._shared, ~langs.is_in(list(self._by_language))))
        scores = np.full((len(folded), len(EMOTIONS)), np.nan)
        for scorer, chosen in parts:
            if chosen.any():
                scores[chosen.to_numpy()] = scorer.score(folded.filter(chosen))
        frame = pl.DataFrame(scores.round(_DECIMALS), schema=list(EMOTIONS), orient="row")
        return frame.fill_nan(None)


class _Scorer:
    """The ratings of one language."""

    def __init__(self, ratings: pl.DataFrame) -> None:
        self._entries = ratings.select("word").with_row_index("entry")
        self._ratings = ratings.select(pl.col(EMOTIONS).fill_null(_NEUTRAL)).to_numpy()
        distance = np.abs(self._ratings - _NEUTRAL)
        self._weights = np.exp((distance / _SPREAD) ** 2 / 2) * (distance >= _NEUTRAL_BAND)
        word = pl.col("word")
        # Longest first, so that the longest phrase wins among those that start at one word.
        self._phrases = (
            ratings.filter(word.str.contains(" ", literal=True))
            .sort(word.str.len_bytes(), descending=True)
            .select(apart=_bracketed(word), together=pl.format("<{}>", word))
        )

    def score(self, folded: pl.Series) -> np.ndarray:
        """Return one row for each text and one column for each emotion, with NaN for no score."""
        apart, together = (pl.lit(forms).implode() for forms in self._phrases)
        spaced = pl.col("text").str.replace_all("_", " ", literal=True)
        marked = _bracketed(spaced).str.replace_many(apart, together, leftmost=True)
        found = (
            folded.to_frame("text")
            .with_row_index("row")
            .select("row", word=marked.str.strip_chars("<>").str.split("><"))
            .explode("word")
            .join(self._entries, on="word", maintain_order="left")
        )
        rows, entries = found["row"].to_numpy(), found["entry"].to_numpy()

        def total(values: np.ndarray) -> np.ndarray:
            # bincount adds in order, so a text's sum does not depend on its batch.
            return np.column_stack([np.bincount(rows, v, len(folded)) for v in values.T])

        weights = self._weights[entries]
        with np.errstate(invalid="ignore"):
            means: np.ndarray = total(weights * self._ratings[entries]) / total(weights)
        return means


def _bracketed(text: pl.Expr) -> pl.Expr:
    """Write "a b" as "<a><b>", so that a phrase matches whole words and leaves its neighbours."""
    return pl.format("<{}>", text.str.replace_all(" ", "><", literal=True))
