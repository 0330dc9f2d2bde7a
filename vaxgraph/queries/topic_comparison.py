"""A study's topic models, scored on the same texts."""

from collections.abc import Iterator

import polars as pl

from vaxgraph.core.errors import NoDataError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import TOPIC_COMPARISONS
from vaxgraph.queries.context import Context
from vaxgraph.queries.topic_model import StoredTopics
from vaxgraph.queries.topics import SHUFFLED, WORDING, covered_tweets

_MOST_TEXTS = 20_000
_NAMES = dict.fromkeys(["model", "method", "brand", "lang"], pl.String())
_SCORES = dict.fromkeys(["c_v", "umass", "diversity", "perplexity"], pl.Float64())
_MODELS = {
    **_NAMES,
    **dict.fromkeys(["topics", "texts"], pl.Int64()),
    **_SCORES,
    **dict.fromkeys(["unassigned_share", "largest_share"], pl.Float64()),
}
_CANDIDATES = {**_NAMES, "topics": pl.Int64(), **_SCORES, "chosen": pl.Boolean()}
_MEANINGS = (
    "Higher is better for C_v, UMass and diversity, which are of each topic's first ten words. "
    "Perplexity is on texts held out of the fit, and compares only fits with the same vocabulary."
)


def compare_topics(context: Context, part: Slice, view: str = "models") -> Result:
    require_choice("view", view, TOPIC_COMPARISONS)
    current, models = context.topics.model, context.topic_models()
    if view == "candidates":
        rows = [row for model in models for row in _candidates(model)]
        table = pl.DataFrame(rows, _CANDIDATES, orient="row")
        on = (
            "Each fit scored its candidates on the texts that it was fitted on, whatever the slice."
        )
    else:
        texts = _texts(context, part)
        rows = [row for model in models for row in _scored(model, texts)]
        if not rows:
            raise NoDataError("No model knows the language of that slice's tweets. Widen it.")
        table = pl.DataFrame(rows, _MODELS, orient="row").sort("brand", "lang", maintain_order=True)
        on = (
            f"Rows of one language are scored on the same distinct texts: up to {_MOST_TEXTS:,} of "
            f"the slice's {current.manifest.scope}. A model fitted on other tweets is at a "
            "disadvantage."
        )
    return Result(table if table["brand"].count() else table.drop("brand"), (on, _MEANINGS))


def _texts(context: Context, part: Slice) -> pl.DataFrame:
    rows = covered_tweets(context, part)
    ids = (rows if part.topic is None else rows.filter(topic=part.topic)).lazy().select("id")
    texts = context.tweets.select("id", "text", "lang", "brands").join(ids, "id", "semi")
    return texts.sort(SHUFFLED).collect()


def _scored(model: StoredTopics, texts: pl.DataFrame) -> Iterator[tuple[object, ...]]:
    from vaxgraph.topics.coherence import diversity

    for index, part in enumerate(model.manifest.parts):
        fit = model.open(index)
        own = texts.filter(pl.col("brands").list.contains(part.brand)) if part.brand else texts
        for trial in fit.card.tried:
            if not trial.chosen or (sample := _sample(own, trial.lang)).is_empty():
                continue
            topics = model.places.filter(pl.col("brand").eq_missing(part.brand), lang=trial.lang)
            scores = fit.coherence(sample).join(fit.places.filter(lang=trial.lang), "topic", "semi")
            found = fit.assign(sample)["topic"]
            largest = found.drop_nulls().unique_counts().max() or 0
            yield (
                *(model.name, model.manifest.method, part.brand, trial.lang),
                *(topics.height, sample.height, *scores.select("c_v", "umass").mean().row(0)),
                *(diversity(topics["words"].to_list()), trial.perplexity),
                *(found.null_count() / sample.height, largest / sample.height),  # type: ignore[operator]
            )


def _sample(texts: pl.DataFrame, lang: str) -> pl.DataFrame:
    drawn = texts.filter(lang=lang).head(2 * _MOST_TEXTS)
    return drawn.filter(WORDING.is_first_distinct()).head(_MOST_TEXTS)


def _candidates(model: StoredTopics) -> Iterator[tuple[object, ...]]:
    for index, part in enumerate(model.manifest.parts):
        for trial in model.open(index).card.tried:
            scores = trial.c_v, trial.umass, trial.diversity, trial.perplexity
            named = model.name, model.manifest.method, part.brand, trial.lang
            yield *named, trial.topics, *scores, trial.chosen
