"""Which topics are about vaccines, and which may be adopted as such."""

from collections.abc import Sequence

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries.context import Context
from vaxgraph.queries.keywords import BY_TOPIC
from vaxgraph.queries.topic_model import LEAST_WEIGHT, CurrentTopics, StoredTopics, listed

_LEAST_OFF_SUBJECT = 0.05
_WHY = "it knows no other subject, and would put any tweet in a vaccine topic"


def require_adoptable(model: StoredTopics, topics: Sequence[int] = ()) -> None:
    scope = model.manifest.scope
    if not scope.all_tweets or scope.within:
        raise InputError(
            f"The model {model.name} was fitted on the {scope} only, so {_WHY}. Run `vaxgraph "
            "topics fit --all-tweets`, or choose such a model with `vaxgraph topics use`."
        )
    chosen = model.places.filter(pl.col("topic").is_in(topics))
    for lang, count in chosen.group_by("lang").len().sort("lang").iter_rows():
        if (share := model.manifest.off_subject[lang]) < _LEAST_OFF_SUBJECT:
            raise InputError(
                f"Of the texts in {lang} that {model.name} was fitted on, {1 - share:.1%} were "
                f"relevant already, so {_WHY}. If your files were collected on the subject, load "
                "them with --all-relevant."
            )
        if count == model.places.filter(lang=lang).height:
            raise InputError(
                f"Those are all the topics in {lang}, so they would admit every tweet. Leave out "
                "those on other subjects, or load your files with --all-relevant."
            )


def suggest_topics(context: Context, part: Slice) -> Result:
    """Every topic by its share of keyword matches."""
    current = context.topics
    require_adoptable(current.model)
    table = _keyword_shares(current, context.tweets).with_columns(
        adopted=pl.col("topic").is_in(current.adopted)
    )
    suggested = table.filter("suggested")["topic"].sort().to_list()
    advice = (
        f"Read them with `vaxgraph topics show`, then run `vaxgraph topics adopt "
        f"{' '.join(map(str, suggested))}`."
        if suggested
        else "None is suggested. More topics (`vaxgraph topics fit --all-tweets --topics N`) may "
        "set vaccines apart."
    )
    note = (
        "Nothing was changed. A topic is suggested if at least half of its tweets match a keyword, "
        f"and more than in its language as a whole. {advice}"
    )
    columns = "topic", "lang", "name", "size", "keyword_share", "adds_alone", "suggested", "adopted"
    return Result(table.select(*columns, "words"), (note,))


def doubts(current: CurrentTopics, tweets: pl.LazyFrame, topics: Sequence[int]) -> list[str]:
    shares = _keyword_shares(current, tweets).filter(pl.col("topic").is_in(topics))
    weak = shares.filter(~pl.col("suggested"))["topic"].sort().to_list()
    note = (
        f"Few tweets of topic {listed(weak)} match a keyword, so it may admit other subjects. "
        "`vaxgraph topics adopt` with no topic gives the shares."
    )
    return [note] if weak else []


def _keyword_shares(current: CurrentTopics, tweets: pl.LazyFrame) -> pl.DataFrame:
    facts = tweets.select(
        "id",
        original=~pl.col("retweet"),
        keyword=pl.col("relevant_by").eq_missing("keyword"),
        missed=~pl.col("relevant") | BY_TOPIC,
    )
    counts = (
        current.assigned.join(facts, "id")
        .group_by("topic")
        .agg(
            size=pl.sum("original"),
            matches=(pl.col("keyword") & pl.col("original")).sum(),
            adds_alone=(pl.col("missed") & (pl.col("weight") >= LEAST_WEIGHT)).sum(),
        )
        .cast(pl.Int64)
        .collect()
    )
    share, usual = pl.col("keyword_share"), (pl.sum("matches") / pl.sum("size")).over("lang")
    return (
        current.model.topics.join(counts, "topic", "left")
        .with_columns(pl.col("size", "matches", "adds_alone").fill_null(0))
        .with_columns(keyword_share=(pl.col("matches") / pl.col("size")).fill_nan(None))
        .with_columns(suggested=((share >= 0.5) & (share > usual)).fill_null(False))
        .sort("keyword_share", "topic", descending=[True, False], nulls_last=True)
    )
