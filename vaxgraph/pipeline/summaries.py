"""Reading a topic model's stored summaries and factors, and choosing a factor."""

import polars as pl

from vaxgraph.core.errors import require_choice
from vaxgraph.core.result import Layout, Result
from vaxgraph.core.slice import Slice
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.summary_store import read_factors, read_summaries, save_factors
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.queries.context import Context
from vaxgraph.queries.factors import (
    factor_view,
    naming,
    sliced_topics,
    suggestion_notes,
    with_factors,
)
from vaxgraph.topics.factors import FACTORS, SUGGESTED
from vaxgraph.topics.summaries import SUMMARY_VIEWS

NOT_OURS = (
    "Each sentence of a summary repeats what one tweet claims, true or false. It is not "
    "vaxgraph's statement, nor what most authors think. `vaxgraph topics summaries --view tweets` "
    "lists those tweets."
)
_STORED = {
    "topic": pl.Int64(),
    **dict.fromkeys(["summary", "kind"], pl.String()),
    "tweet_ids": pl.List(pl.String),
    "tweets_read": pl.Int64(),
    **dict.fromkeys(["slice", "generator", "scorer"], pl.String()),
    "seed": pl.Int64(),
}


def list_summaries(context: Context, part: Slice, view: str = "summaries") -> Result:
    """A row for each of the slice's topics, with nulls where it has no summary."""
    require_choice("view", view, SUMMARY_VIEWS)
    model = context.topics.model
    topics = sliced_topics(context, part, read_factors(model))
    stored, sources = _standing(context)
    table = topics.join(stored, "topic", "left", maintain_order="left")
    notes = [NOT_OURS] if table["summary"].count() else []
    if lacking := table["summary"].null_count():
        notes.append(
            f"{lacking} of {table.height} topics have no summary. `vaxgraph topics summarise` "
            "writes one for each topic whose tweets have a whole sentence."
        )
    if table["summary"].count() and (table["slice"].count() or described(part)):
        notes.append("A summary is of the `slice` that it was written on: all tweets, if empty.")
    if view == "tweets":
        tweets = topics.select(naming(model)).join(sources, "topic", maintain_order="right")
        return Result(tweets, tuple(notes))
    shown = [*naming(model), "size", "factor", "factor_source", "margin", "kind"]
    sliced = ["slice"] if table["slice"].count() else []
    # A margin is the suggestion's, and would mislead beside a factor that the user chose.
    table = table.with_columns(pl.when(factor_source=SUGGESTED).then("margin"))
    return Result(
        table.select(*shown, *(name for name in _STORED if name not in shown)),
        (*notes, *suggestion_notes(topics)),
        layout=Layout({}, (*shown, *sliced, "tweet_ids"), ("summary",), ("name",)),
    )


def described(part: Slice) -> str | None:
    """The options that narrow the slice, apart from the topic."""
    usual = vars(Slice(topic=part.topic, ties=part.ties))
    given = {name: value for name, value in vars(part).items() if value != usual[name]}
    shown = {name: ",".join(v) if isinstance(v, tuple) else v for name, v in given.items()}
    return " ".join(f"{name}={value}" for name, value in shown.items()) or None


def _standing(context: Context) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The summaries whose tweets are all still in their topic, and those tweets."""
    current = context.topics
    stored = pl.DataFrame(list(map(vars, read_summaries(current.model).values())), _STORED)
    named = stored.lazy().select("topic", id="tweet_ids").explode("id")
    sources = (
        named.join(current.assigned, ["topic", "id"], "semi", maintain_order="left")
        .join(context.tweets.select("id", "created_at", "text"), "id", maintain_order="left")
        .collect()
    )
    stale = named.collect().join(sources, ["topic", "id"], "anti")
    return stored.join(stale, "topic", "anti"), sources.join(stale, "topic", "anti")


def factors(
    context: Context, part: Slice, view: str = "shares", by: str = "month", window: int = 1
) -> Result:
    return factor_view(context, part, read_factors(context.topics.model), view, by, window)


def choose_factor(folder: StudyFolder, topic: int | str, factor: str) -> Result:
    require_choice("factor", factor, (*FACTORS, SUGGESTED))
    with folder.writing():
        model = TopicStore(folder.topics).require_current()
        number, chosen = model.find(topic), read_factors(model)
        chosen.pop(number, None)
        chosen |= {} if factor == SUGGESTED else {number: factor}
        save_factors(model, chosen)
    row = with_factors(model.topics.filter(topic=number), chosen)
    return Result(row.select(*naming(model), "factor", "factor_source", "suggested", "margin"))
