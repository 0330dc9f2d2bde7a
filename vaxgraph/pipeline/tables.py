"""A state of a study, laid out as the graph's tables."""

import polars as pl

from vaxgraph.graph import schema
from vaxgraph.graph.schema import Kind
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.topic_graph import queried_topics, with_topics
from vaxgraph.queries.coordination.groups import in_whole_study
from vaxgraph.queries.days import collected_days, day_and_month
from vaxgraph.queries.derived import Derived

# All that our own queries read of a tweet.
_QUERIED = [
    *("id", "day", "month", "lang", "relevant", "keywords", "retweet"),
    *("stance", "stance_source", "happiness", "anger", "themes", "concerns", "brands"),
    *("repeated_text", "one_word", "author_coordinated"),
]
_FOR_PEOPLE = [
    *("text", "created_at", "platform", "truncated", "conversation_id", "urls", "client"),
    *("collected", "in_context", "replies", "retweets", "likes", "relevant_by"),
    *("model_stance", "p_anti", "p_neutral", "p_pro"),
]
_PARENTS = {
    schema.REPLIES_TO: "reply_to_id",
    schema.RETWEETS: "retweet_of_id",
    schema.QUOTES: "quote_of_id",
}
_LINK = r"https?://[^\s…]+"


def queried_tables(state: State) -> dict[Kind, pl.LazyFrame]:
    """Only what our queries read, which is all that the embedded engine needs."""
    tables = _tables(state, pl.col("relevant"))
    for kind in (schema.GROUP, schema.IN_GROUP, schema.EVIDENCE_FOR):
        del tables[kind]
    tweets = tables[schema.TWEET] = tables[schema.TWEET].select(_QUERIED)
    ends = [tables[tie].select(id="target") for tie in schema.TIES.values()]
    tied = pl.concat([tables[schema.POSTED].select(id="source"), *ends]).unique()
    tables[schema.USER] = (
        tables[schema.USER].select("id", "in_coordinated_group").join(tied, "id", "semi")
    )
    if topics := queried_topics(state):
        members = topics[schema.IN_TOPIC]
        topics[schema.IN_TOPIC] = members.join(tweets.select(source="id"), "source", "semi")
    return tables | topics


def all_tables(state: State, derived: Derived) -> dict[Kind, pl.LazyFrame]:
    """The whole graph, less the users' overall class. Nodes come before their relationships."""
    tables, tweets = _tables(state, pl.lit(True)), state.tweets()
    text = pl.col("text")
    urls = (
        pl.when(pl.col("urls").list.len() > 0).then("urls").otherwise(text.str.extract_all(_LINK))
    )
    tables[schema.TWEET] = (
        tables[schema.TWEET]
        .with_columns(urls=urls.list.unique().list.sort())
        .select(*_QUERIED, *_FOR_PEOPLE)
        # Neo4j's importer cannot store an empty list, so neither does any other path.
        .with_columns(_null_if_empty(name) for name in ("urls", "keywords", "themes", "brands"))
    )
    written = text.str.extract_all(rf"{_LINK}|\B#[\w\x{{200C}}]+…?").list.filter(
        pl.element().str.contains(r"^#.*\p{L}") & ~pl.element().str.ends_with("…")
    )
    tagged = (
        pl.concat(
            tweets.select(source="id", target=tags).explode("target")
            for tags in ("hashtags", written)
        )
        .drop_nulls()
        .with_columns(pl.col("target").str.strip_chars("#\u200c").str.to_lowercase().str.head(280))
        .unique()
        .collect()
        .lazy()
    )
    tables[schema.HASHTAG] = tagged.select(name=pl.col("target").unique())
    tables[schema.TAGGED] = tagged
    for kind, parent in _PARENTS.items():
        pairs = tweets.select(source="id", target=parent).drop_nulls()
        tables[kind] = pairs.join(tweets.select(target="id"), "target", "semi")
    dates = state.plan.settings.dates
    days = collected_days(tweets, dates).filter("has_data")["day"]
    tables[schema.MONTH] = (
        dates.periods(days, "month").lazy().select(id="period", start="start").unique()
    )
    tables[schema.INTERACTED] = derived.interacted.lazy()
    tables[schema.ACTIVE_IN] = derived.active_in().lazy()
    return with_topics(tables, state)


def _tables(state: State, kept: pl.Expr) -> dict[Kind, pl.LazyFrame]:
    dates, every = state.plan.settings.dates, state.tweets()
    tweets = every.with_row_index("row").filter(kept)
    days = tweets.select(dates.day_of(pl.col("created_at")).unique()).collect().to_series()
    sources = tweets.select("row", source="id")
    ties = state.table("ties").join(sources, "row").select("source", "target", "kind", "quoted")
    by_kind = ties.collect()
    found = in_whole_study(every, state.plan.settings)
    members = found.accounts["user_id"].implode()

    def coordinated(user: str) -> pl.Expr:
        return pl.when(pl.col(user).is_in(members)).then(True)

    dated = tweets.with_columns(*day_and_month(days, dates))
    return {
        schema.USER: state.table("users").with_columns(in_coordinated_group=coordinated("id")),
        schema.TWEET: dated.with_columns(author_coordinated=coordinated("author_id")),
        schema.POSTED: tweets.select(source="author_id", target="id").drop_nulls(),
        **{tie: by_kind.filter(kind=kind).lazy() for kind, tie in schema.TIES.items()},
        schema.GROUP: found.groups.lazy().rename({"group": "id"}),
        schema.IN_GROUP: found.accounts.lazy().select("tweets", source="user_id", target="group"),
        schema.EVIDENCE_FOR: found.evidence.lazy().select("signals", source="id", target="group"),
    }


def _null_if_empty(name: str) -> pl.Expr:
    return pl.when(pl.col(name).list.len() > 0).then(name).alias(name)
