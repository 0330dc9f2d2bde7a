"""Remakes the scorer of summaries: python -m training.summaries DATA

`data/summaries.tsv` holds topics of LDA and GSDMM fits, each with a model-labelled factor and a
model-written reference. `data/summaries_tweets.parquet` holds the ids of their tweets: `read` by
the writer of the reference, `seen` by the summariser, or `unseen` by both.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from training import corpora
from vaxgraph.topics.summaries.candidates import candidates
from vaxgraph.topics.summaries.scorer import SHIPPED, Example, Scorer, rouge, train
from vaxgraph.topics.summaries.subject import Background

FOLDER = Path(__file__).with_name("data")


@dataclass(frozen=True)
class Topic:
    number: int
    lang: str
    reference: str
    seen: pl.Series
    unseen: pl.Series
    background: Background


def labelled(split: str) -> pl.DataFrame:
    table = pl.read_csv(FOLDER / "summaries.tsv", separator="\t", quote_char=None)
    return table.filter(split=split)


def topics(data: Path, split: str) -> Iterator[Topic]:
    readers = (corpora.vaccine_monthly, corpora.vaccine_hashtags, corpora.persian_stream)
    texts = pl.concat(read(data) for read in readers).unique("id", keep="first")
    ids = pl.read_parquet(FOLDER / "summaries_tweets.parquet").cast({"id": pl.String})
    tweets = ids.join(texts, "id").sort("topic", "id")
    for _, fit in labelled(split).drop_nulls("reference").group_by("slice", maintain_order=True):
        background = Background(tweets.join(fit, "topic", "semi").filter(role="seen")["text"])
        for number, lang, reference in fit.select("topic", "lang", "reference").iter_rows():
            seen, unseen = (tweets.filter(topic=number, role=r)["text"] for r in ("seen", "unseen"))
            yield Topic(number, lang, reference, seen, unseen, background)


def build(data: Path) -> Scorer:
    examples = [
        Example(found.features, rouge(found.texts, topic.reference, topic.background.rarity))
        for topic in topics(data, "train")
        if (found := candidates(topic.seen, topic.background))
    ]
    scorer = train(examples, Scorer({}, 0))
    SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(scorer)) + b"\n")
    return scorer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.summaries", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    print(build(parser.parse_args().data))
