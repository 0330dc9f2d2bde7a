"""The steps of annotation, each a pure function from a batch of rows to new columns."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vaxgraph.nlp.concerns import find_concerns
from vaxgraph.nlp.emotion import load_lexicon
from vaxgraph.nlp.keywords import load_brands, load_context, load_keywords
from vaxgraph.nlp.language import detect_languages
from vaxgraph.nlp.stance import StanceModel
from vaxgraph.nlp.text import fold, words
from vaxgraph.nlp.themes import load_themes


def language(batch: pl.DataFrame) -> pl.DataFrame:
    """From `text`, the language."""
    return detect_languages(batch["text"]).to_frame("lang")


class Screening:
    """From `text` and `on_subject`, the keywords that match and whether a context word does.

    Folding is the costliest step of all, so a text that will be annotated keeps its folded form.
    """

    def __init__(self, keywords: Path) -> None:
        self.keywords, self._context = load_keywords(keywords), load_context(keywords)

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        folded = fold(batch["text"])
        keywords = self.keywords.match(folded)
        return batch.select(
            keywords=keywords,
            in_context=self._context.match(folded).list.len() > 0,
            folded=pl.when(pl.col("on_subject") | (keywords.list.len() > 0)).then(folded),
        )


@dataclass(frozen=True)
class Stance:
    """From `text`, `folded` and `lang`, the model's stance and its probabilities."""

    model: StanceModel

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        return self.model.predict(batch).select(
            pl.col("stance").alias("model_stance"), pl.exclude("stance").cast(pl.Float64).round(4)
        )


def concerns(batch: pl.DataFrame) -> pl.DataFrame:
    """From `text` and `folded` of English anti tweets, their concerns."""
    return find_concerns(batch).to_frame()


class Content:
    """From `folded`, `lang` and `stance`, all that word lists say of a tweet."""

    def __init__(self, brands: Path, themes: Path, lexicon: Path | None) -> None:
        self.brands, self.themes = load_brands(brands), load_themes(themes)
        self._lexicon = load_lexicon(lexicon)

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        folded = batch["folded"]
        return self._lexicon.score(folded, batch["lang"]).with_columns(
            themes=self.themes.match(folded, batch["stance"]),
            brands=self.brands.match(folded),
            one_word=words(folded).list.len().fill_null(0) <= 1,
        )
