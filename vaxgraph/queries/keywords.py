"""How well the keywords find the tweets about vaccines."""

from datetime import date

import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import KEYWORD_VIEWS
from vaxgraph.nlp.keywords import suggest_keywords
from vaxgraph.nlp.text import fold
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import complete, finish, ratio, roll_up, slice_notes

BY_TOPIC = pl.col("relevant_by").eq_missing("topic")


def keyword_table(
    context: Context,
    part: Slice,
    view: str = "matches",
    split: date | None = None,
    in_context: bool = False,
    top: int = 50,
) -> Result:
    require_choice("view", view, KEYWORD_VIEWS)
    if view != "share" and (split or in_context):
        raise InputError("--split and --in-context apply to the relevant share. Add --view share.")
    if view != "matches" and (part.stance or part.theme or part.brand):
        raise InputError(
            "Only relevant tweets have a stance, theme or brand, so this view cannot be "
            "narrowed by one. Leave that option out."
        )
    by_topic = view != "matches" and part.topic is not None
    if by_topic and not context.topics.model.manifest.scope.all_tweets:
        raise InputError(
            "Only relevant tweets have a topic of this model, so this view cannot be narrowed "
            "by one. Leave that option out, or fit topics with --all-tweets."
        )
    if view == "matches":
        table = _matches(context, part)
    elif view == "share":
        table = _daily_share(context, part, in_context)
        if split:
            context.span_around(part, split)
            table = _share_around(table, split)
    else:
        table = _suggestions(context, part, top)
    return Result(table, (*slice_notes(context, part), *adoption_notes(context.tweets)))


def adoption_notes(tweets: pl.LazyFrame) -> tuple[str, ...]:
    added = tweets.select(BY_TOPIC.sum()).collect().item()
    note = f"In the whole study, {added:,} relevant tweets have no keyword, but an adopted topic."
    return (note,) if added else ()


def _matches(context: Context, part: Slice) -> pl.DataFrame:
    columns = {"month": pl.String, "keyword": pl.String, "tweets": pl.Int64}
    counts = context.read("keywords", part, columns).rename({"month": "period"})
    keywords = pl.DataFrame({"keyword": context.labelling.keywords}, {"keyword": pl.String})
    table = complete(context.periods(part, "month"), counts, keywords)
    return table.drop("start").rename({"period": "month"})


def _daily_share(context: Context, part: Slice, in_context: bool) -> pl.DataFrame:
    tweets = context.collected(part)
    daily = (
        (tweets.filter("in_context") if in_context else tweets)
        .group_by("day")
        .agg(tweets=pl.len().cast(pl.Int64), relevant=pl.sum("relevant").cast(pl.Int64))
        .collect()
    )
    table = roll_up(context, part, "day", daily).with_columns(share=ratio("relevant", "tweets"))
    return finish(table, [])


def _share_around(daily: pl.DataFrame, split: date) -> pl.DataFrame:
    share, before = pl.col("share"), pl.col("start") < split
    return pl.concat(
        daily.filter(side).select(
            period=pl.lit(name),
            days=share.count().cast(pl.Int64),
            mean=share.mean(),
            median=share.median(),
        )
        for name, side in (("before", before), ("after", ~before))
    )


def _suggestions(context: Context, part: Slice, top: int) -> pl.DataFrame:
    # What an adopted topic admits is still missed by the keywords.
    texts = context.collected(part).select("text", pl.col("relevant") & ~BY_TOPIC).collect()
    folded = fold(texts["text"])
    return suggest_keywords(
        folded.filter(texts["relevant"]), folded.filter(~texts["relevant"]), top
    )
