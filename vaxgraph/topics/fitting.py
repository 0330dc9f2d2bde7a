"""Fitting a topic model: the most coherent topics of each language, and its card."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import polars as pl

from vaxgraph.core.progress import progress
from vaxgraph.topics.card import Card, Trial
from vaxgraph.topics.choosing import Scored, best_words, choose, sizes_to_try
from vaxgraph.topics.lemmas import LANGUAGES
from vaxgraph.topics.model import Part, TopicModel
from vaxgraph.topics.reading import Sample, read_samples
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Floats

_STORED_WORDS = 30
_WORDS = pl.Schema({"topic": pl.Int32, "rank": pl.Int32, "word": pl.String, "weight": pl.Float64})
_PLACES = pl.Schema({"topic": pl.Int32, "lang": pl.String, "x": pl.Float64, "y": pl.Float64})


@dataclass(frozen=True)
class _Fit:
    sample: Sample
    best: Scored
    tried: list[Trial]


def fit(texts: pl.DataFrame, recipe: Recipe) -> TopicModel:
    """Fit topics to a table of `text` and `lang`. The order of its rows does not matter."""
    texts = texts.select(pl.col("text", "lang").cast(pl.String))
    with progress("Reading words"):
        samples = read_samples(texts, recipe)
    method = import_module(f"vaxgraph.topics.{recipe.method}")
    fits = [
        _Fit(sample, *choose(sample, method.prepare(sample.corpus, recipe), sizes))
        for sample, sizes in zip(samples, sizes_to_try(samples, recipe), strict=True)
    ]
    parts = {f.sample.lang: Part(f.sample.vocabulary, f.best.candidate.topics) for f in fits}
    return TopicModel(_card(texts, recipe, fits), *_tables(fits), parts)


def _tables(fits: Sequence[_Fit]) -> tuple[pl.DataFrame, pl.DataFrame]:
    words: list[tuple[object, ...]] = []
    places: list[tuple[object, ...]] = []
    for fitted in fits:
        sample, best = fitted.sample, fitted.best.candidate
        named = best_words(best.scores, _STORED_WORDS)
        for scores, numbers, place in zip(best.scores, named, _flat(best.points), strict=True):
            weights = np.maximum(scores[numbers], 1e-9)
            pairs = zip(sample.corpus.words.gather(numbers), weights / weights.sum(), strict=True)
            words += [(len(places), rank, *pair) for rank, pair in enumerate(pairs, 1)]
            places.append((len(places), sample.lang, *place))
    return pl.DataFrame(words, _WORDS, orient="row"), pl.DataFrame(places, _PLACES, orient="row")


def _flat(points: Floats) -> Floats:
    """Project points on their two principal axes, with the first point at the lower left."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    spread, axes = np.linalg.eigh(np.einsum("ij,kj->ik", centred, centred))
    flat = np.pad(axes * np.sqrt(np.maximum(spread, 0)), ((0, 0), (1, 0)))[:, [-1, -2]]
    return np.asarray(flat * np.where(flat[0] > 0, -1, 1)).round(6) + 0.0


def _card(texts: pl.DataFrame, recipe: Recipe, fits: Sequence[_Fit]) -> Card:
    languages = tuple(each.sample.lang for each in fits)
    others = len(texts) - int(texts["lang"].is_in(languages).sum())
    chosen = [each.best.trial for each in fits]
    sizes = [trial.topics for trial in chosen]
    perplexities = [trial.perplexity for trial in chosen if trial.perplexity]
    agrees = [same for each in fits for same in each.best.candidate.agrees]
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
        agreement=float(np.mean(agrees)) if agrees else None,
        agreement_texts=len(agrees),
        tried=tuple(trial for each in fits for trial in each.tried),
        notes=tuple(_notes(texts, recipe, fits)),
    )


def _notes(texts: pl.DataFrame, recipe: Recipe, fits: Sequence[_Fit]) -> Iterator[str]:
    sizes = {each.sample.lang: each.best.trial.topics for each in fits}
    if len(sizes) > 1:
        each_has = " and ".join(f"{size} {LANGUAGES[lang]}" for lang, size in sizes.items())
        yield f"Each language was fitted apart: {each_has} topics."
    if sum(sizes.values()) < (recipe.topics or 0):
        yield f"The tweets filled only {sum(sizes.values())} of the {recipe.topics} topics."
    for each in fits:
        name = LANGUAGES[each.sample.lang]
        yield from each.sample.notes
        if each.best.largest > 0.5 and each.best.trial.topics != 2:
            yield f"One topic holds {each.best.largest:.0%} of the {name} tweets. Try more topics."
        if len(each.tried) > 1 and each.best.trial.topics == recipe.most:
            yield f"The most {name} topics that were tried did best, so more may do better still."
    for lang, name in LANGUAGES.items():
        if lang not in sizes and (count := int((texts["lang"] == lang).sum())):
            yield f"{count:,} {name} tweets have too few texts or words to get topics of their own."
    if count := len(texts) - int(texts["lang"].is_in(list(LANGUAGES)).sum()):
        yield f"{count:,} tweets in other or unknown languages get no topic."
