"""The tweets that the user has labelled."""

import polars as pl

from vaxgraph.pipeline.label_store import MODEL, PEOPLE, STORED_ID, label_of, majority
from vaxgraph.pipeline.stages import Pipeline


def labelled_tweets(pipeline: Pipeline) -> pl.DataFrame:
    """Each relevant tweet with a label of the user's: id, text, folded, lang, stance, by, sample.

    `id` is the record's, which no later load changes. Raters' majority comes first, then the
    loaded file's column, then the models that were asked. `sample` is the kind of draw, if any.
    """
    store, state = pipeline.labels, pipeline.for_reading(through="relevance")
    people = pl.coalesce(label_of(majority(store.labels(PEOPLE))), "own_stance")
    # Where people tie, a model does not cast the deciding vote.
    asked = majority(store.labels(MODEL).join(store.labels(PEOPLE), "id", "anti"))
    # A tweet in samples of both kinds counts as informative, which sorts first.
    kinds = store.drawn().group_by("id").agg(pl.min("sample"))
    return (
        state.tweets("relevance")
        .filter("relevant")
        .select(
            STORED_ID,
            "text",
            "folded",
            "lang",
            stance=pl.coalesce(people, label_of(asked)),
            by=pl.when(people.is_not_null()).then(pl.lit(PEOPLE)).otherwise(pl.lit(MODEL)),
        )
        .drop_nulls("stance")
        .join(kinds.lazy(), "id", "left")
        .sort("id")
        .collect()
    )
