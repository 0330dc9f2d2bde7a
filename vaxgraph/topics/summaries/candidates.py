"""Candidate summaries of one topic: sentences that are quoted, or generated and then checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.nlp.stance.features import Floats
from vaxgraph.topics.summaries.faithfulness import sources
from vaxgraph.topics.summaries.sentences import plainest, quotable
from vaxgraph.topics.summaries.subject import MOST_WORDS, Background, Sentences, Subject

# From passages to a summary of each.
Write = Callable[[list[str]], list[str]]
Chosen = tuple[int, ...]
# The worth of a summary with each sentence added to those chosen.
_Worth = Callable[[list[int]], Floats]

MOST_SENTENCES, _FEWEST_WORDS = 3, 20
_SHORTLIST, _OPENINGS = 60, 10
_PASSAGES, _PASSAGE_WORDS = 3, 130
# Two sentences with a higher cosine say the same.
_REPEATS = 0.4
# A sentence's gain is divided by this power of its length (Lin and Bilmes 2010).
_THRIFT = 0.3


@dataclass(frozen=True)
class Candidates:
    """The first is the one that would be given without a scorer."""

    generated: bool
    texts: pl.Series
    # For each, the positions of the tweets that its sentences come from.
    tweets: list[list[int]]
    features: Floats


def candidates(
    texts: pl.Series, background: Background, write: Write | None = None
) -> Candidates | None:
    """None if no tweet has a whole sentence. Quoted if nothing generated is faithful."""
    pool = plainest(quotable(texts).unique("sentence", keep="first", maintain_order=True))
    if pool.is_empty() or not (subject := Subject(texts, background)).keywords.size:
        return None
    sentences = subject.measure(pool["sentence"])
    pool = pool[_best(sentences.bags @ subject.keywords / sentences.lengths**0.5)[:_SHORTLIST]]
    sentences = subject.measure(pool["sentence"])
    whole: list[Chosen] = []
    if write and (written := _faithful(write(_passages(subject, sentences)), pool)).height:
        pool, sentences = written, subject.measure(written["sentence"])
        outputs = written.with_row_index().group_by("output", maintain_order=True).agg("index")
        whole = [_cut(sentences, rows) for rows in outputs["index"].to_list()]
    distinct: dict[frozenset[str], Chosen] = {}
    for chosen in [*whole, *_selections(subject, sentences)]:
        distinct.setdefault(frozenset(sentences.texts.gather(list(chosen))), chosen)
    every = distinct.values()
    return Candidates(
        generated=bool(whole),
        texts=pl.Series([" ".join(sentences.texts.gather(list(chosen))) for chosen in every]),
        tweets=[list(dict.fromkeys(pool["tweet"].gather(list(chosen)))) for chosen in every],
        features=np.array([subject.features(sentences, chosen) for chosen in every]),
    )


def _selections(subject: Subject, sentences: Sentences) -> Iterator[Chosen]:
    """Greedy summaries for each idea of worth, from each of its best opening sentences."""
    for worth in _worths(subject, sentences):
        gains = worth([]) / sentences.lengths**_THRIFT
        for opening in _best(gains)[:_OPENINGS]:
            yield _grow(sentences, worth, [opening], MOST_WORDS, MOST_SENTENCES)


def _worths(subject: Subject, sentences: Sentences) -> list[_Worth]:
    """Lying at the topic's centre, resembling each of its tweets, and covering its key words."""

    def added(held: Floats, chosen: list[int]) -> Floats:
        union: Floats = np.maximum(held, held[chosen].max(axis=0, initial=0))
        return union

    return [
        lambda chosen: subject.centrality(added(sentences.bags, chosen)),
        lambda chosen: added(sentences.to_tweets, chosen).mean(axis=1),
        lambda chosen: added(sentences.bags, chosen) @ subject.keywords,
    ]


def _grow(sentences: Sentences, worth: _Worth, chosen: list[int], words: int, most: int) -> Chosen:
    while len(chosen) < most:
        worths = worth(chosen)
        # A sentence adds nothing to itself, so a chosen one's entry is the worth so far.
        gains = (worths - worths[chosen].max()) / sentences.lengths**_THRIFT
        short = sentences.lengths[chosen].sum() < _FEWEST_WORDS
        useful = _fits(sentences, chosen, words) & ((gains > 1e-9) | short)
        if not useful.any():
            break
        chosen = [*chosen, _best(np.where(useful, gains, -np.inf))[0]]
    return tuple(chosen)


def _fits(sentences: Sentences, chosen: list[int], words: int) -> NDArray[np.bool_]:
    fits: NDArray[np.bool_] = sentences.lengths + sentences.lengths[chosen].sum() <= words
    fits &= sentences.to_others[chosen].max(axis=0) < _REPEATS
    fits[chosen] = False
    return fits


def _best(gains: Floats) -> list[int]:
    """Rounded, so that the order of a processor's sums breaks no tie."""
    return list(np.argsort(-gains.round(9), kind="stable").tolist())


def _cut(sentences: Sentences, rows: list[int]) -> Chosen:
    chosen = rows[:1]
    for row in rows[1:]:
        if len(chosen) < MOST_SENTENCES and _fits(sentences, chosen, MOST_WORDS)[row]:
            chosen.append(row)
    return tuple(chosen)


def _passages(subject: Subject, sentences: Sentences) -> list[str]:
    """What the generator reads: the sentences that speak for most tweets, each used once."""
    reach, passages = _worths(subject, sentences)[1], list[str]()
    unused = np.ones(len(sentences.texts), bool)

    def worth(chosen: list[int]) -> Floats:
        return reach(chosen) * unused

    while len(passages) < _PASSAGES and unused.any():
        opening = _best(np.where(unused, reach([]), -1))[0]
        chosen = _grow(sentences, worth, [opening], _PASSAGE_WORDS, _PASSAGE_WORDS)
        passages.append(" ".join(sentences.texts.gather(list(chosen))))
        unused[list(chosen)] = False
    return passages


def _faithful(outputs: list[str], pool: pl.DataFrame) -> pl.DataFrame:
    """Each written `sentence` that a `tweet` says, and the `output` that it is part of."""
    written = quotable(pl.Series(outputs, dtype=pl.String)).rename({"tweet": "output"})
    said_by = pool["tweet"].gather(sources(written["sentence"], pool["sentence"]))
    return written.with_columns(tweet=said_by).drop_nulls("tweet")
