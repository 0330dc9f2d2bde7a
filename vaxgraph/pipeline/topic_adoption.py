"""Marking the vaccine topics, so that they admit the tweets that keywords missed."""

from collections.abc import Sequence

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current
from vaxgraph.pipeline.topic_store import Adopted, TopicStore
from vaxgraph.queries.keywords import BY_TOPIC
from vaxgraph.queries.topic_model import listed
from vaxgraph.queries.topic_relevance import doubts, require_adoptable
from vaxgraph.queries.topics import SHUFFLED, WORDING

_EXAMPLES = 10
_READ_THEM = (
    "If the keywords are good, a vaccine topic's tweets without one can be mostly on other "
    "subjects. Read these added ones, drawn at random, and go back unless most are about vaccines:"
)


def adopt(folder: StudyFolder, asked: Sequence[int | str]) -> Result:
    with folder.writing():
        store = TopicStore(folder.topics)
        model, earlier = store.require_current(), store.adopted
        names = [name for each in asked for name in _apart(each)]
        topics = tuple(sorted({model.find(name) for name in names}))
        require_adoptable(model, topics)
        state = Pipeline(folder).update("topics")
        current = state.topics()
        assert current is not None
        warnings = doubts(current, state.tweets(), topics)
        store.adopt(Adopted(model.name, topics))
        pipeline = Pipeline(folder)
        tweets = pipeline.update("relevance").tweets("relevance").filter("collected")
        counts = _counts(tweets)
        added, others = counts["added"][0], counts["tweets"][0] - counts["without_topics"][0]
        done = (
            f"The topics add {added:,} of the {others:,} tweets that were not relevant without "
            "them, and apply to later loads too. `vaxgraph topics adopt --undo` goes back."
        )
        notes = [done, *warnings]
        if earlier and earlier != Adopted(model.name, topics):
            notes.append(f"They replace {_in_words(earlier)}.")
        if added and pipeline.labels.samples:
            notes.append(
                "Your samples were not drawn from the added tweets, so corrected shares get wider "
                "intervals or none. Draw another with `vaxgraph labels sample`."
            )
        if added:
            notes += [_READ_THEM, *_examples(tweets)]
        keep_neo4j_current(folder, done)
    table = counts.select(pl.lit(model.name).alias("model"), pl.lit(list(topics)).alias("topics"))
    return Result(table.hstack(counts.drop("tweets")), tuple(notes))


def undo(folder: StudyFolder) -> Result:
    with folder.writing():
        store = TopicStore(folder.topics)
        earlier = store.adopted
        store.adopt(None)
        done = f"Gave up {_in_words(earlier)}." if earlier else "No topics were adopted."
        keep_neo4j_current(folder, done)
        tweets = Pipeline(folder).update("relevance").tweets("relevance")
        return Result(_counts(tweets).select("relevant"), (done,))


def _apart(topics: int | str) -> list[int | str]:
    """People write 2,5 for two topics."""
    pieces = [piece.strip() for piece in str(topics).split(",") if piece.strip()]
    return [*pieces] if pieces and all(piece.isdecimal() for piece in pieces) else [topics]


def _in_words(adopted: Adopted) -> str:
    return f"the adopted topics {listed(adopted.topics)} of {adopted.model}"


def _counts(tweets: pl.LazyFrame) -> pl.DataFrame:
    counts = tweets.select(
        tweets=pl.len(),
        without_topics=(pl.col("relevant") & ~BY_TOPIC).sum(),
        added=BY_TOPIC.sum(),
        relevant=pl.sum("relevant"),
    )
    return counts.cast(pl.Int64).collect()


def _examples(tweets: pl.LazyFrame) -> list[str]:
    drawn = tweets.filter(BY_TOPIC).select("id", "text").sort(SHUFFLED)
    rows = drawn.filter(WORDING.is_first_distinct()).head(_EXAMPLES).collect()
    return [f"- {' '.join(text.split())}" for text in rows["text"]]
