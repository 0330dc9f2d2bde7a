"""The words that the tweets of each stance, or about each brand, use most."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from vaxgraph.nlp.text import fold, normalise, words
from vaxgraph.queries.context import Context

LANGUAGES = ("en", "fa")
MOST_TEXTS = 60_000
# A word marks a group whose tweets hold it this many times as often as the other tweets do.
MARKED = 1.5

_FEWEST_TWEETS = 5
_SPELLING_TEXTS = 5_000


@dataclass(frozen=True)
class Words:
    """Tables of lang, group, word, tweets, of (the group's tweets) and marked, commonest first."""

    by_stance: pl.DataFrame
    by_brand: pl.DataFrame
    sampled: bool


def frequent_words(context: Context, top: int) -> Words:
    """Count the distinct relevant texts that hold each word. A large study gives a sample.

    Stop words, numbers, handles and links are left out, as is a word that over half of a
    group's tweets hold, since that is its subject.
    """
    tweets = context.tweets.filter(
        "relevant", ~pl.col("retweet"), ~pl.col("repeated_text"), pl.col("lang").is_in(LANGUAGES)
    )
    # Evenly spaced in time, since a sample by hash would change with the release of Polars.
    stride = (pl.len().over("lang") - 1) // MOST_TEXTS + 1
    in_order = tweets.select("lang", "created_at", "id").collect().sort("created_at", "id")
    drawn = in_order.filter(pl.int_range(pl.len()).over("lang") % stride == 0)["id"]
    # Only Persian needs the texts as they were written, which are slow to read.
    written = pl.col("text") if "fa" in in_order["lang"] else pl.lit("")
    texts = (
        tweets.filter(pl.col("id").is_in(drawn.implode()))
        # Copies, since a text that is only picked keeps all its neighbours in memory.
        .select("lang", "stance", "brands", pl.col("id", "folded") + "", text=written + "")
        .collect(engine="streaming")
    )
    texts = texts.with_columns(word=words(texts["folded"]).list.unique())
    spellings = _spellings(texts.filter(lang="fa").sort("id").head(_SPELLING_TEXTS)["text"])
    groups = (
        texts.select("lang", "word", group="stance"),
        texts.select("lang", "word", group="brands").explode("group"),
    )
    by_stance, by_brand = (
        _commonest(each.drop_nulls("group"), top).with_columns(pl.col("word").replace(spellings))
        for each in groups
    )
    return Words(by_stance, by_brand, len(drawn) < in_order.height)


def _commonest(texts: pl.DataFrame, top: int) -> pl.DataFrame:
    sizes = texts.group_by("lang", "group").len("of")
    sizes = sizes.with_columns(others=pl.sum("of").over("lang") - pl.col("of"))
    tweets, word = pl.col("tweets"), pl.col("word")
    elsewhere = (tweets.sum().over("lang", "word") - tweets) / pl.col("others")
    return (
        texts.explode("word")
        .group_by("lang", "group", "word")
        .len("tweets")
        .join(sizes, ["lang", "group"])
        .with_columns(marked=(tweets / pl.col("of") >= MARKED * elsewhere) & (pl.col("others") > 0))
        .filter(
            tweets.is_between(_FEWEST_TWEETS, pl.col("of") // 2),
            word.str.contains(r"^\p{L}{3,}$"),
            ~word.is_in(_stop_words().implode()),
        )
        .sort("tweets", "word", "lang", "group", descending=[True, False, False, False])
        .filter(pl.int_range(pl.len()).over("lang", "group") < top)
        .select("lang", "group", "word", pl.col("tweets", "of").cast(pl.Int64), "marked")
    )


def _spellings(persian: pl.Series) -> dict[str, str]:
    """Folding drops half-spaces and the mark on alef. Find how each word is usually written."""
    found = normalise(pl.lit(persian)).str.extract_all(r"[[\p{Arabic}&&\p{L}]\u200c]+")
    written = pl.select(written=found.explode()).drop_nulls().group_by("written").len()
    written = written.sort("len", "written")
    return dict(zip(fold(written["written"]), written["written"], strict=True))


@cache
def _stop_words() -> pl.Series:
    package = Path(__file__).parents[1]
    lists = (package / layer / "stop_words.txt" for layer in ("topics", "queries"))
    lines = (line for path in lists for line in path.read_text("utf-8").splitlines())
    return fold(pl.Series([word for line in lines if line[:1] != "#" for word in line.split()]))
