"""What a fit starts from in each language: a sample of the texts, read by their vocabulary."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from vaxgraph.core.errors import NoDataError
from vaxgraph.topics.coherence import WINDOW, Reference
from vaxgraph.topics.lemmas import LANGUAGES, require_lemmas
from vaxgraph.topics.method import Corpus
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.sampling import draw_sample
from vaxgraph.topics.vocabulary import Vocabulary

FEWEST_TEXTS = 30
_SMALLEST_LANGUAGE = 0.01
_TEXTS_FOR_A_TOPIC, _WORDS_FOR_A_TOPIC = 5, 2
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1_000
_WIDEN = "Load more tweets, or choose a wider slice."


@dataclass(frozen=True)
class Sample:
    lang: str
    vocabulary: Vocabulary
    corpus: Corpus
    reference: Reference
    notes: list[str]

    @property
    def size(self) -> int:
        return int(self.corpus.counts.shape[0])

    @property
    def room(self) -> int:
        """The most topics that it has texts and words for."""
        return min(self.size // _TEXTS_FOR_A_TOPIC, len(self.corpus.words) // _WORDS_FOR_A_TOPIC)


def read_samples(texts: pl.DataFrame, recipe: Recipe) -> list[Sample]:
    """Return a sample of each language that has enough texts and words for topics."""
    own = {lang: texts.filter(lang=lang)["text"].drop_nulls() for lang in LANGUAGES}
    known = sum(map(len, own.values()))
    least = max(FEWEST_TEXTS, _SMALLEST_LANGUAGE * known)
    languages = [lang for lang in own if len(own[lang]) >= least]
    if not languages:
        raise NoDataError(
            f"Topics need at least {FEWEST_TEXTS} tweets in English or in Persian, and there are "
            f"{len(own['en'])} and {len(own['fa'])}, of {len(texts):,} in all. {_WIDEN}"
        )
    for lang in languages:
        require_lemmas(lang)
    samples = [_read(own[lang], lang, recipe) for lang in languages]
    if not (usable := [sample for sample in samples if sample and sample.room >= 2]):
        raise NoDataError(
            f"The {known:,} tweets have too few words for topics, once stop words and those in "
            f"only one tweet or in most are left out. {_WIDEN}"
        )
    return usable


def _read(texts: pl.Series, lang: str, recipe: Recipe) -> Sample | None:
    rows, copies = draw_sample(texts, recipe.sample + _MOST_HELD_OUT, recipe.seed)
    if rows.is_empty():
        return None
    held_out = rows.tail(min(int(_HELD_OUT_SHARE * len(rows)), _MOST_HELD_OUT))
    fitted = rows.head(min(len(rows) - len(held_out), recipe.sample))
    vocabulary, common = Vocabulary.learn(fitted["text"], fitted["folded"], lang)
    if vocabulary.forms.is_empty():
        return None
    tokens = vocabulary.read(fitted["folded"])
    tokens = tokens.only(tokens.places() < WINDOW)
    counts = tokens.counts()[np.flatnonzero(tokens.lengths())]
    corpus = Corpus(counts, vocabulary.words, vocabulary.read(held_out["folded"]), held_out["text"])
    name, notes = LANGUAGES[lang], []
    if copies:
        notes.append(f"{copies:,} {name} tweets that mostly repeat another were not fitted on.")
    if common:
        notes.append(f"Left out for being in over half of the {name} tweets: {', '.join(common)}.")
    return Sample(lang, vocabulary, corpus, Reference(tokens), notes)
