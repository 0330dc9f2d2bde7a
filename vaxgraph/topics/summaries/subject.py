"""A topic's tweets as numbers, and how well any sentences speak for them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

from vaxgraph.nlp.stance.features import Floats
from vaxgraph.topics.summaries.sentences import count_words
from vaxgraph.topics.summaries.stems import stems

MOST_WORDS = 50

_HABITS = {
    "personal": r"(?i)\b(?:i|me|my|you|your|من|تو|شما|منم|خودم)\b",
    "hashtags": "#",
}
FEATURES = (
    *("keywords", "centre", "reach", "repetition", "length"),
    *_HABITS,
)
# About as many stems as a summary holds.
_ROOM = 25


class Background:
    """The words of all of a model's topics, which tell what is special to one."""

    def __init__(self, texts: pl.Series) -> None:
        self._counter = CountVectorizer(analyzer=list, binary=True, dtype=np.float64)
        # One empty stem, so that the vocabulary never is.
        bags = self._counter.fit_transform([*stems(texts).to_list(), [""]])
        self.shares: Floats = np.asarray(bags.mean(axis=0)).ravel()

    def bags(self, texts: pl.Series) -> Any:
        return self._counter.transform(stems(texts).to_list())

    @cached_property
    def rarity(self) -> dict[str, float]:
        """Each stem's inverse document frequency."""
        return {stem: -math.log(self.shares[at]) for stem, at in self._counter.vocabulary_.items()}


@dataclass(frozen=True)
class Sentences:
    """Sentences, each measured against a topic. Arrays have a row for each."""

    texts: pl.Series
    lengths: Floats
    # Whether it holds each of the topic's stems.
    bags: Floats
    # Its cosine with each tweet and with each other sentence, by TF-IDF.
    to_tweets: Floats
    to_others: Floats
    habits: Floats


class Subject:
    def __init__(self, texts: pl.Series, background: Background) -> None:
        self._background = background
        bags = background.bags(texts)
        self._used = np.unique(bags.indices)
        tweets, usual = bags[:, self._used].toarray(), background.shares[self._used]
        self._rarity = -np.log(usual)
        self._tweets = self._tfidf(tweets)
        self._centre = _unit(self._tweets.sum(axis=0))
        # A stem weighs more the more other tweets use it, and the more it is special to the topic.
        lift = np.log1p(tweets.mean(axis=0) / usual)
        self.keywords: Floats = _scaled((tweets.sum(axis=0) - 1) * lift)

    def measure(self, texts: pl.Series) -> Sentences:
        bags = self._background.bags(texts)[:, self._used].toarray()
        weighted = self._tfidf(bags)
        return Sentences(
            texts=texts,
            lengths=pl.select(count_words(pl.lit(texts))).to_series().to_numpy().astype(float),
            bags=bags,
            to_tweets=weighted @ self._tweets.T,
            to_others=weighted @ weighted.T,
            habits=np.column_stack([texts.str.contains(each) for each in _HABITS.values()]),
        )

    def features(self, sentences: Sentences, chosen: tuple[int, ...]) -> Floats:
        """What the scorer sees of the summary that these sentences make, in FEATURES' order."""
        rows = list(chosen)
        bag, lengths = sentences.bags[rows].max(axis=0), sentences.lengths[rows]
        among = np.triu(sentences.to_others[np.ix_(rows, rows)], 1)
        return np.array(
            [
                bag @ self.keywords,
                self.centrality(bag),
                sentences.to_tweets[rows].max(axis=0).mean(),
                among.max(),
                lengths.sum() / MOST_WORDS,
                *lengths @ sentences.habits[rows] / lengths.sum(),
            ]
        )

    def centrality(self, bags: Floats) -> Floats:
        """The cosine of each bag of stems with the topic's centre."""
        cosines: Floats = self._tfidf(bags) @ self._centre
        return cosines

    def _tfidf(self, bags: Floats) -> Floats:
        return _unit(bags * self._rarity)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit


def _scaled(weights: Floats) -> Floats:
    """So that a summary of the heaviest alone would weigh 1, whatever the topic's size."""
    scaled: Floats = weights / np.maximum(np.sort(weights)[-_ROOM:].sum(), 1e-12)
    return scaled
