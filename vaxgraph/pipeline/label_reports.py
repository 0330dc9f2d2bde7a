"""What labels a study holds, how far its raters agree, and how often its model is right."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import combinations

import polars as pl

from vaxgraph.core.errors import NoDataError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.vocabulary import LABEL_VIEWS, STANCES
from vaxgraph.pipeline import models
from vaxgraph.pipeline.label_store import FILE_RATER, MODEL, PEOPLE, STORED_ID
from vaxgraph.pipeline.labels import labelled_tweets
from vaxgraph.pipeline.model_scores import confusion
from vaxgraph.pipeline.sampling import sample_rows
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries import agreement as measures

_Row = tuple[str, str, str, int, measures.Measured]
_AGREEMENT = {
    **dict.fromkeys(["measure", "between", "on"], pl.String()),
    "tweets": pl.Int64(),
    **dict.fromkeys(["value", "low", "high"], pl.Float64()),
}
_NONE_YET = "This study has no labels of yours yet. Start with `vaxgraph labels sample`."
_BY_STANCE = [(pl.col("stance") == name).sum().alias(name) for name in STANCES]


def list_labels(pipeline: Pipeline, view: str) -> Result:
    require_choice("view", view, LABEL_VIEWS)
    labels = _every_label(pipeline)
    if view == "raters":
        table = labels.group_by("rater", "by").agg(pl.len().alias("labels"), *_BY_STANCE)
        table = table.sort("by", "rater", descending=[True, False])
    elif view == "tweets":
        table = labels.select(pl.col("shown").alias("id"), "rater", "by", "stance", "text")
        table = table.sort("id", "by", "rater")
    else:
        table = _samples(pipeline, labels)
    return Result(table, (_NONE_YET,) if labels.is_empty() and table.is_empty() else ())


def agreement(pipeline: Pipeline, sample: int | None) -> Result:
    labels, scope = _every_label(pipeline), "all labels"
    if sample is not None:
        labels = labels.join(sample_rows(pipeline.labels, sample), "id", "semi")
        scope = f"sample {sample}"
    if labels.is_empty():
        raise NoDataError(_NONE_YET if sample is None else f"Sample {sample} has no labels yet.")
    among, against = list(_among_raters(labels, scope)), list(_model_rows(pipeline, labels, sample))
    rows = [(*row[:-1], *astuple(row[-1])) for row in (*among, *against)]
    notes = ["low and high are a 95% interval."]
    if not among:
        notes.append("Agreement needs two raters who labelled the same tweets.")
    if any(row[-1].value is None for row in among):
        notes.append("A kappa or alpha is undefined where every label is the same.")
    if against:
        notes.append(
            "The model is measured on labels that it was not trained on. Only a whole random "
            "sample speaks for the tweets that it was drawn from."
        )
    else:
        notes.append("The model was trained on all these tweets, or lacks their language.")
    return Result(pl.DataFrame(rows, _AGREEMENT, orient="row"), tuple(notes))


def _every_label(pipeline: Pipeline) -> pl.DataFrame:
    """id, rater, by and stance, with the tweet's `shown` id and text."""
    tweets = pipeline.for_reading(through="corpus").table("tweets")
    tweets = tweets.select(STORED_ID, "text", "own_stance", shown="id")
    stored = [
        pipeline.labels.labels(by).lazy().with_columns(by=pl.lit(by)) for by in (PEOPLE, MODEL)
    ]
    own = tweets.select("id", rater=pl.lit(FILE_RATER), stance="own_stance", by=pl.lit(PEOPLE))
    every = pl.concat([*stored, own.drop_nulls()], how="diagonal")
    return every.join(tweets, "id").drop("origin", "own_stance").collect()


def _samples(pipeline: Pipeline, labels: pl.DataFrame) -> pl.DataFrame:
    store, trained = pipeline.labels, models.trained_on(pipeline.folder)
    frames = {
        number: rows.select(pl.len()).collect().item()
        for number, (kind, rows) in store.samples.items()
        if kind == "random"
    }

    def among(ids: pl.Series) -> pl.Expr:
        return pl.col("id").is_in(ids.implode()).sum()

    return (
        store.drawn()
        .filter("on_sheet")
        .group_by(sample="number", kind="sample")
        .agg(
            tweets=pl.len(),
            by_people=among(labels.filter(by=PEOPLE)["id"]),
            by_models=among(labels.filter(by=MODEL)["id"]),
            trained_on=among(trained),
        )
        .with_columns(
            drawn_from=pl.col("sample").replace_strict(frames, default=None, return_dtype=pl.Int64)
        )
        .sort("sample")
    )


def _among_raters(labels: pl.DataFrame, scope: str) -> Iterator[_Row]:
    people = labels.filter(by=PEOPLE).filter(pl.len().over("id") > 1)
    if people.height:
        votes = people.group_by("id").agg(_BY_STANCE).drop("id").to_numpy().astype(float)
        who = f"{people['rater'].n_unique()} people"
        for measure in (measures.krippendorff_alpha, measures.fleiss_kappa):
            yield measure.__name__, who, scope, len(votes), measures.of_votes(measure, votes)
    raters = labels.sort("by", "rater", descending=[True, False]).partition_by("by", "rater")
    for first, second in combinations(raters, 2):
        if (both := first.join(second, "id")).height:
            who = " and ".join(
                _named(*rows.select("rater", "by").row(0)) for rows in (first, second)
            )
            found = measures.of_pairs(
                measures.cohen_kappa, confusion(both["stance"], both["stance_right"])
            )
            yield "cohen_kappa", who, scope, both.height, found


def _model_rows(pipeline: Pipeline, labels: pl.DataFrame, sample: int | None) -> Iterator[_Row]:
    """Samples are measured apart, since each may come from another slice."""
    guesses = pipeline.for_reading().tweets().select(STORED_ID, "model_stance").drop_nulls()
    tweets = (
        labelled_tweets(pipeline)
        .join(labels, "id", "semi")
        .filter(~pl.col("id").is_in(models.trained_on(pipeline.folder).implode()))
        .join(guesses.collect(), "id")
        .drop("sample")
        .join(pipeline.labels.drawn(), "id", "left")
        .sort("by", "number", "lang", descending=[True, False, False], nulls_last=True)
    )
    tweets = tweets if sample is None else tweets.filter(number=sample)
    parts = tweets.group_by("by", "number", "sample", "lang", maintain_order=True)
    for (by, number, kind, lang), rows in parts:
        who = f"{pipeline.annotator.model.name} and {'people' if by == PEOPLE else 'asked models'}"
        scope = f"{kind} sample {number}, {lang}" if kind else f"no sample, {lang}"
        for measure in (measures.accuracy, measures.macro_f1):
            found = measures.of_pairs(measure, confusion(rows["stance"], rows["model_stance"]))
            yield measure.__name__, who, scope, rows.height, found


def _named(rater: str, by: str) -> str:
    return f"{rater} (a model)" if by == MODEL else rater
