"""The topics of the current model, counted in a slice."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, require_choice, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES, TOPIC_VIEWS
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import finish, no_data_notes, ratio, roll_up, slice_notes
from vaxgraph.queries.stance import describe_labels

# Copies of a text differ in their links and handles, and a retweet in its start.
WORDING = (
    pl.col("text")
    .str.replace_all(r"^RT @\w+:?|https?://\S+|pic\.twitter\.com/\S+|@\w+", "")
    .str.to_lowercase()
    .str.replace_all(r"\s+", "")
    .hash()
)
# An order that has nothing to do with time or subject, and is the same in every release.
SHUFFLED = pl.col("id").str.reverse()
_CANDIDATES = 300


def collected_tweets(context: Context, part: Slice) -> pl.DataFrame:
    """id, day, month, stance and relevant, in no order."""
    return context.collected(part).select("id", "day", "month", "stance", "relevant").collect()


def assigned_tweets(context: Context, part: Slice) -> pl.DataFrame:
    """The slice's tweets that have a topic, by topic and then the weightiest first.

    The columns are id, text, lang, topic, weight, brands and month. With a fit for each brand, a
    tweet has a row for each fitted brand that it names.
    """
    rows = _chosen(covered_tweets(context, part), part).drop_nulls("topic")
    texts = context.tweets.select("id", "text", "lang", "brands")
    return (
        texts.join(rows.lazy(), "id")
        .select("id", "text", "lang", "topic", "weight", "brands", "month")
        .sort("topic", "weight", "id", descending=[False, True, False])
        .collect()
    )


def topic_list(context: Context, part: Slice) -> Result:
    """A row for each topic, also for one that has no tweet in the slice."""
    current, rows = context.topics, covered_tweets(context, part)
    table = shown_topics(context, part, current.model.sized(rows))
    columns = ["topic", "brand", "lang", "name", "size", "share"]
    if current.model.manifest.scope.all_tweets:
        relevant = rows.group_by("topic").agg(relevant_share=pl.mean("relevant"))
        table = table.join(relevant, "topic", "left", maintain_order="left").with_columns(
            adopted=pl.col("topic").is_in(current.adopted)
        )
        columns += ["relevant_share", "adopted"]
    table = table.select(*columns, "words", "unassigned_share", model=pl.lit(current.model.name))
    one_part = table["brand"].n_unique() == 1
    constants = ("unassigned_share", "model") if one_part else ("model",)
    return Result(_tidy(context, table), _notes(context, part, rows), constants)


def topic_view(
    context: Context,
    part: Slice,
    view: str = "tweets",
    top: int | None = None,
    by: str = "month",
    window: int = 1,
) -> Result:
    """One view of the slice's topic, or of every topic if it names none."""
    require_choice("view", view, TOPIC_VIEWS)
    require_positive("top", top)
    model, rows = context.topics.model, covered_tweets(context, part)
    topics, notes = shown_topics(context, part, model.sized(rows)), _notes(context, part, rows)
    named, one = topics.select("topic", "brand", "name"), part.topic is not None
    if view == "tweets":
        table = _typical(context, _chosen(rows, part), top or (10 if one else 3))
        table = named.join(table, "topic", maintain_order="right")
        notes += ("A typical tweet has a high weight in its topic, and many of its words.",)
    elif view == "words":
        words = model.words().filter(pl.col("rank") <= (top or (20 if one else 10)))
        table = named.join(words, "topic", maintain_order="right")
        notes += ("Words and their weights are those of the fit, whatever the slice.",)
    elif view == "time":
        table = _over_time(context, model.manifest.scope.narrow(part), rows, named, by, window)
    elif view == "stance":
        table = _by_stance(rows, named)
        notes += (
            "`share` is of the stance's tweets, and `stance_share` of the topic's that have one.",
            *_label_notes(context, rows),
        )
    else:
        table = topics.select("topic", "brand", "lang", "name", "x", "y", "size", "share")
        notes += (
            "Topics that are alike lie close together, and the axes mean nothing. Each language, "
            "and each brand that was fitted apart, has a map of its own.",
        )
    return Result(_tidy(context, table), notes)


def covered_tweets(context: Context, part: Slice) -> pl.DataFrame:
    """The slice's tweets in the model's scope, of any topic or none: what shares are taken of."""
    current, whole = context.topics, replace(part, topic=None)
    model, assigned = current.model, current.assigned
    if model.manifest.by_brand and part.brand:
        if part.brand not in (fitted := [each.brand or "" for each in model.manifest.parts]):
            raise InputError(
                f"The model {model.name} has no topics for {part.brand}. Choose from: "
                f"{', '.join(fitted)}."
            )
        assigned = assigned.filter(brand=part.brand)
    if ("topic_tweets", whole) not in context.remembered:
        sliced = collected_tweets(context, whole).lazy()
        context.remembered["topic_tweets", whole] = assigned.join(sliced, "id").collect()
    if (rows := context.remembered["topic_tweets", whole]).is_empty():
        raise NoDataError(
            " ".join(no_data_notes(context, part))
            or f"That slice holds none of the tweets that the model {model.name} covers, which "
            f"are the {model.manifest.scope}. Widen the slice, or fit another model."
        )
    return rows


def _chosen(table: pl.DataFrame, part: Slice) -> pl.DataFrame:
    return table if part.topic is None else table.filter(topic=part.topic)


def shown_topics(context: Context, part: Slice, topics: pl.DataFrame) -> pl.DataFrame:
    if context.topics.model.manifest.by_brand and part.brand:
        topics = topics.filter(brand=part.brand)
    if (topics := _chosen(topics, part)).is_empty():
        raise InputError(f"Topic {part.topic} is not one of {part.brand}. Leave out --brand.")
    return topics


def _tidy(context: Context, table: pl.DataFrame) -> pl.DataFrame:
    return table if context.topics.model.manifest.by_brand else table.drop("brand")


def _notes(context: Context, part: Slice, rows: pl.DataFrame) -> tuple[str, ...]:
    model = context.topics.model
    manifest, unassigned = model.manifest, rows["topic"].null_count()
    why = ": the model lacks their language, or all their words" if unassigned else ""
    counted = (
        "Shares are of each brand's tweets, and a tweet counts for every brand that it names: "
        if manifest.by_brand
        else "Shares are of those in this slice: "
    )
    return (
        f"The model {model.name} ({manifest.method}, seed {manifest.seed}, fitted on "
        f"{manifest.texts:,} texts) covers the {manifest.scope}. {counted}{rows.height:,}, of "
        f"which {unassigned:,} ({unassigned / rows.height:.1%}) are left unassigned{why}.",
        *slice_notes(context, replace(part, topic=None)),
    )


def _label_notes(context: Context, rows: pl.DataFrame) -> tuple[str, ...]:
    tweets = context.tweets.filter("relevant").join(rows.lazy(), "id", "semi")
    counts = tweets.group_by("lang", source="stance_source").len("tweets").collect()
    return describe_labels(context.labelling, counts)


def _typical(context: Context, rows: pl.DataFrame, top: int) -> pl.DataFrame:
    """Weight alone would favour a tweet of one word, so the topic's leading words count too."""

    def first(tweets: pl.DataFrame, by: str, count: int) -> pl.DataFrame:
        ranked = tweets.sort("topic", by, SHUFFLED, descending=[False, True, False])
        return ranked.filter(pl.int_range(pl.len()).over("topic") < count)

    model, drawn = context.topics.model, max(_CANDIDATES, 10 * top)
    # Copies could fill all the places, so more are read than are scored.
    heavy = first(rows.drop_nulls("topic"), "weight", 10 * drawn).lazy()
    texts = context.tweets.select("id", "created_at", "lang", "text").join(heavy, "id").collect()
    distinct = texts.sort("created_at", "id").filter(
        pl.struct("topic", WORDING).is_first_distinct()
    )
    tweets = first(distinct, "weight", drawn)
    words = [pl.DataFrame(schema={"topic": pl.Int64, "id": pl.String, "word": pl.String})]
    for index, each in enumerate(model.manifest.parts):
        if (own := tweets.filter(pl.col("brand").eq_missing(each.brand))).height:
            fit = model.open(index)
            for (lang,), some in own.group_by("lang"):
                found = fit.tokens(some["text"], str(lang))
                words.append(some.select("topic", "id", word=found).explode("word"))
    likeness = (
        pl.concat(words)
        .unique()
        .join(model.words(), ["topic", "word"], "left")
        .group_by("topic", "id")
        .agg(likeness=pl.col("weight").sqrt().sort().sum() / pl.len().sqrt())
    )
    scored = tweets.join(likeness, ["topic", "id"]).with_columns(
        score=(pl.col("weight") * pl.col("likeness")).round(6)
    )
    return first(scored, "score", top).select(
        "topic", "id", "created_at", "weight", "stance", "text"
    )


def _over_time(
    context: Context, part: Slice, rows: pl.DataFrame, named: pl.DataFrame, by: str, window: int
) -> pl.DataFrame:
    def counted(key: str, name: str) -> pl.DataFrame:
        daily = rows.group_by("day", key).agg(pl.len().cast(pl.Int64).alias(name))
        return roll_up(context, part, by, daily, named.select(key).unique(maintain_order=True))

    totals = counted("brand", "out_of").select("period", "brand", "out_of")
    table = (
        counted("topic", "tweets")
        .join(named, "topic", maintain_order="left")
        .join(totals, ["period", "brand"], nulls_equal=True, maintain_order="left")
        .select("period", "start", *named.columns, "tweets", "out_of", "note")
        .with_columns(share=ratio("tweets", "out_of"))
    )
    return finish(table, ["share"], window, "topic")


def _by_stance(rows: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    table = named.join(pl.DataFrame({"stance": STANCES}), how="cross", maintain_order="left_right")
    for key, name in (("topic", "tweets"), ("brand", "out_of")):
        counts = rows.group_by(key, "stance").agg(pl.len().cast(pl.Int64).alias(name))
        table = table.join(
            counts, [key, "stance"], "left", nulls_equal=True, maintain_order="left"
        ).with_columns(pl.col(name).fill_null(0))
    return (
        table.with_columns(labelled=pl.sum("tweets").over("topic"))
        .with_columns(share=ratio("tweets", "out_of"), stance_share=ratio("tweets", "labelled"))
        .drop("labelled")
    )
