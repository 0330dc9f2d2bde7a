"""Fitting a topic model: a sample, a vocabulary and the most coherent topics for each language."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.core.progress import progress
from vaxgraph.topics.card import Card, Trial
from vaxgraph.topics.coherence import TOP_WORDS, Reference, diversity
from vaxgraph.topics.lemmas import LANGUAGES, require_lemmas
from vaxgraph.topics.method import Candidate, Corpus
from vaxgraph.topics.model import Part, TopicModel
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.sampling import draw_sample
from vaxgraph.topics.tokens import Floats, Numbers
from vaxgraph.topics.vocabulary import Vocabulary

FEWEST_TEXTS = 30
_FEWEST_WORDS = 4
_SMALLEST_LANGUAGE = 0.01
_TEXTS_FOR_A_TOPIC = 5
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1_000
_STORED_WORDS = 30
_MOST_TRIALS = 7


@dataclass(frozen=True)
class Sample:
    """One language's texts, read."""

    lang: str
    vocabulary: Vocabulary
    corpus: Corpus
    reference: Reference
    notes: list[str]

    @property
    def size(self) -> int:
        return int(self.corpus.counts.shape[0])


def fit(texts: pl.DataFrame, recipe: Recipe) -> TopicModel:
    """Fit topics to a table of `text` and `lang`. The order of its rows does not matter."""
    texts = texts.select(pl.col("text", "lang").cast(pl.String))
    method = import_module(f"vaxgraph.topics.{recipe.method}")
    with threadpool_limits(1):
        samples = _samples(texts, recipe)
        fits = []
        for sample, sizes in zip(samples, _sizes(samples, recipe), strict=True):
            found = []
            with progress(f"Fitting {LANGUAGES[sample.lang]} topics", len(sizes)) as advance:
                for candidate in method.candidates(sample.corpus, sizes, recipe):
                    found.append(candidate)
                    advance(1)
            fits.append(_choose(sample, found))
    return _assemble(texts, recipe, fits)


def read_sample(texts: pl.Series, lang: str, recipe: Recipe) -> Sample | None:
    """Return what to fit on in one language, or None if it has too few words."""
    rows, copies = draw_sample(texts, recipe.sample + _MOST_HELD_OUT, recipe.seed)
    held = min(int(_HELD_OUT_SHARE * len(rows)), _MOST_HELD_OUT)
    fitted, held_out = rows.head(min(len(rows) - held, recipe.sample)), rows.tail(held)
    if len(rows) < FEWEST_TEXTS:
        return None
    vocabulary, common = Vocabulary.learn(fitted["text"], fitted["folded"], lang)
    if len(vocabulary.words) < _FEWEST_WORDS:
        return None
    tokens = vocabulary.read(fitted["folded"])
    counts = tokens.counts()[np.flatnonzero(tokens.lengths())]
    if counts.shape[0] < 2 * _TEXTS_FOR_A_TOPIC:
        return None
    corpus = Corpus(counts, vocabulary.words, vocabulary.read(held_out["folded"]), held_out["text"])
    name, notes = LANGUAGES[lang], []
    if copies:
        notes.append(f"{copies:,} {name} texts that nearly repeat another were not fitted on.")
    if common:
        notes.append(f"Left out for being in over half of the {name} texts: {', '.join(common)}.")
    return Sample(lang, vocabulary, corpus, Reference(tokens), notes)


def _samples(texts: pl.DataFrame, recipe: Recipe) -> list[Sample]:
    own = {lang: texts.filter(lang=lang)["text"].drop_nulls() for lang in LANGUAGES}
    known = sum(map(len, own.values()))
    least = max(FEWEST_TEXTS, _SMALLEST_LANGUAGE * known)
    languages = [lang for lang in own if len(own[lang]) >= least]
    if not languages:
        raise NoDataError(
            f"Topics need at least {FEWEST_TEXTS} tweets in English or in Persian, and there are "
            f"{len(own['en'])} and {len(own['fa'])}, of {len(texts):,} in all. "
            "Load more tweets, or choose a wider slice."
        )
    for lang in languages:
        require_lemmas(lang)
    with progress("Reading words"):
        samples = [found for lang in languages if (found := read_sample(own[lang], lang, recipe))]
    if not samples:
        raise NoDataError(
            f"The {known:,} tweets have too few words for topics, once stop words and those in "
            "only one tweet or in most are left out. Load more tweets, or choose a wider slice."
        )
    return samples


def _sizes(samples: Sequence[Sample], recipe: Recipe) -> list[list[int]]:
    """Return the numbers of topics to try in each language."""
    room = np.array([min(s.size // _TEXTS_FOR_A_TOPIC, len(s.corpus.words) // 2) for s in samples])
    if recipe.topics is None:
        every = np.arange(recipe.fewest, recipe.most + 1)
        spread = np.geomspace(recipe.fewest, recipe.most, _MOST_TRIALS).round().astype(int)
        tried = every if len(every) <= _MOST_TRIALS + 1 else spread
        return [np.unique(np.minimum(tried, most)).tolist() for most in room]
    if recipe.topics > room.sum():
        raise InputError(
            f"These tweets have texts and words for at most {room.sum()} topics, not "
            f"{recipe.topics}. Ask for fewer, or choose a wider slice."
        )
    if recipe.topics < 2 * len(samples):
        raise InputError(
            f"{recipe.topics} topics would only tell English from Persian, which are fitted apart. "
            f"Ask for {2 * len(samples)} or more, or choose one language with --lang."
        )
    # Shared by the square root of size: twice the texts do not hold twice the subjects.
    claims, given = np.sqrt([sample.size for sample in samples]), np.full(len(samples), 2)
    while given.sum() < recipe.topics:
        given[np.argmax(claims / (given + 0.5) * (given < room))] += 1
    return [[int(size)] for size in given]


@dataclass(frozen=True)
class _Fit:
    """The chosen topics of one language, the largest first."""

    sample: Sample
    best: Candidate
    tried: list[Trial]

    @property
    def trial(self) -> Trial:
        return next(trial for trial in self.tried if trial.chosen)


def best_words(scores: Floats, most: int) -> list[Numbers]:
    """Return the numbers of each topic's best words, without those that do not belong to it."""
    order = np.argsort(-scores, axis=1, kind="stable")[:, :most]
    return [
        words[: max(np.sum(row[words] > 0), 2)] for row, words in zip(scores, order, strict=True)
    ]


def _choose(sample: Sample, found: Sequence[Candidate]) -> _Fit:
    tried = []
    for candidate in found:
        words = best_words(candidate.scores, TOP_WORDS)
        c_v, umass = sample.reference.score(words).mean().row(0)
        variety = diversity([topic.tolist() for topic in words])
        tried.append(
            Trial(sample.lang, len(words), c_v, umass, variety, candidate.perplexity, False)
        )
    chosen = int(np.argmax([trial.c_v for trial in tried]))
    tried[chosen], best = replace(tried[chosen], chosen=True), found[chosen]
    main = best.topics.weights(sample.corpus.counts).argmax(axis=1)
    order = np.argsort(-np.bincount(main, minlength=len(best.scores)), kind="stable")
    topics = best.topics.only(order)
    best = replace(best, topics=topics, scores=best.scores[order], points=best.points[order])
    return _Fit(sample, best, sorted(tried, key=lambda trial: trial.topics))


def _assemble(texts: pl.DataFrame, recipe: Recipe, fits: Sequence[_Fit]) -> TopicModel:
    words, places = [], []
    for fitted in fits:
        sample, best = fitted.sample, fitted.best
        for scores, numbers, (x, y) in zip(
            best.scores, best_words(best.scores, _STORED_WORDS), _flat(best.points), strict=True
        ):
            weights = np.maximum(scores[numbers], 1e-9)
            named = zip(sample.corpus.words.gather(numbers), weights / weights.sum(), strict=True)
            words += [(len(places), rank, *pair) for rank, pair in enumerate(named, 1)]
            places.append((len(places), sample.lang, x, y))
    word_columns = {"topic": pl.Int32, "rank": pl.Int32, "word": pl.String, "weight": pl.Float64}
    place_columns = {"topic": pl.Int32, "lang": pl.String, "x": pl.Float64, "y": pl.Float64}
    return TopicModel(
        _card(texts, recipe, fits),
        pl.DataFrame(words, pl.Schema(word_columns), orient="row"),
        pl.DataFrame(places, pl.Schema(place_columns), orient="row"),
        {each.sample.lang: Part(each.sample.vocabulary, each.best.topics) for each in fits},
    )


def _flat(points: Floats) -> list[list[float]]:
    """Project points on their two principal axes."""
    centred = (points - points.mean(axis=0)).astype(np.float64)
    variances, axes = np.linalg.eigh(centred @ centred.T)
    flat = (axes * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :2]
    flat = np.pad(flat, ((0, 0), (0, 2 - flat.shape[1])))
    return list((flat * np.where(flat[0] > 0, -1, 1)).round(6).tolist())


def _card(texts: pl.DataFrame, recipe: Recipe, fits: Sequence[_Fit]) -> Card:
    languages = tuple(each.sample.lang for each in fits)
    chosen = [each.trial for each in fits]
    sizes = [trial.topics for trial in chosen]
    others = len(texts) - int(texts["lang"].is_in(languages).sum())
    notes = [note for each in fits for note in each.sample.notes]
    perplexities = [trial.perplexity for trial in chosen if trial.perplexity]
    return Card(
        recipe=recipe,
        languages=languages,
        topics=sum(sizes),
        texts=len(texts),
        other_languages=others,
        fitted_on=sum(each.sample.size for each in fits),
        c_v=float(np.average([trial.c_v for trial in chosen], weights=sizes)),
        umass=float(np.average([trial.umass for trial in chosen], weights=sizes)),
        diversity=float(np.average([trial.diversity for trial in chosen], weights=sizes)),
        perplexity=float(np.exp(np.log(perplexities).mean())) if perplexities else None,
        agreement=None,
        agreement_texts=0,
        tried=tuple(trial for each in fits for trial in each.tried),
        notes=tuple(notes),
    )
