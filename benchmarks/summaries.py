"""Summaries and suggested factors on held-out topics: python -m benchmarks.summaries DATA

The scorer was trained on word overlap with the references of other topics. The judge here is a
sentence encoder, which it never met: a summary's cosine with the topic's reference, and its mean
cosine with tweets of the topic that neither the summariser nor the reference's writer saw.
"""

import argparse
import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

from training.summaries import FOLDER, Topic, labelled, topics
from vaxgraph.topics.encoder import embed
from vaxgraph.topics.factors.suggestion import suggest
from vaxgraph.topics.summaries import DEFAULT_GENERATOR
from vaxgraph.topics.summaries.candidates import Write, candidates
from vaxgraph.topics.summaries.generator import Generator
from vaxgraph.topics.summaries.scorer import Scorer
from vaxgraph.topics.summaries.sentences import count_words, quotable

UNSEEN, DRAWS = 40, 4
MEASURES = ("to_reference", "to_unseen")
COMPARED = [
    ("quoted, ranked", "quoted, first"),
    ("quoted, ranked", "random tweet"),
    ("quoted, ranked", "random sentences"),
    ("generated, ranked", "generated, first"),
    ("generated, ranked", "random tweet"),
    ("generated, ranked", "quoted, ranked"),
]


def remembering(name: str, kept: Path) -> Write:
    generator = cache(lambda: Generator.open(name))

    def write(passages: list[str]) -> list[str]:
        known = json.loads(kept.read_bytes()) if kept.exists() else {}
        if new := [passage for passage in passages if passage not in known]:
            known |= zip(new, generator()(new), strict=True)
            kept.write_text(json.dumps(known))
        return [known[passage] for passage in passages]

    return write


def written(topic: Topic, write: Write | None) -> list[tuple[str, str]]:
    """Each way's summaries of the topic. A way that draws at random gives several."""
    scorer, pool = Scorer.shipped(), quotable(topic.seen)["sentence"]
    rows = [("random tweet", text) for text in topic.seen.sample(DRAWS, seed=topic.number)]
    drawn = pool.sample(3 * DRAWS, shuffle=True, seed=topic.number)
    rows += [("random sentences", " ".join(drawn[at::DRAWS])) for at in range(DRAWS)]
    ways = {"quoted": None} | ({"generated": write} if write and topic.lang == "en" else {})
    for way, writer in ways.items():
        found = candidates(topic.seen, topic.background, writer)
        if found.generated == bool(writer):
            best = found.texts[scorer.best(found.features)]
            rows += [(f"{way}, first", found.texts[0]), (f"{way}, ranked", best)]
    return rows


def judged(topic: Topic, write: Write | None) -> pl.DataFrame:
    rows = pl.DataFrame(written(topic, write), ["way", "text"], orient="row")
    unseen = topic.unseen.sample(min(UNSEEN, len(topic.unseen)), seed=0)
    vectors = embed(pl.concat([pl.Series([topic.reference]), rows["text"], unseen]))
    reference, own, tweets = np.split(vectors, [1, 1 + len(rows)])
    return rows.with_columns(
        topic=topic.number,
        lang=pl.lit(topic.lang),
        words=count_words(pl.col("text")),
        to_reference=own @ reference[0],
        to_unseen=(own @ tweets.T).mean(axis=1),
    )


def differences(means: pl.DataFrame) -> pl.DataFrame:
    """Paired over topics, with 95% t intervals; also as a regression on the length has it at 0."""
    rows = []
    for way, other in COMPARED:
        pairs = means.filter(way=way).join(means.filter(way=other), "topic")
        for measure in MEASURES if pairs.height else ():
            gains, longer = (pairs[name] - pairs[f"{name}_right"] for name in (measure, "words"))
            line, count = stats.linregress(longer, gains), pairs.height
            plain = _interval(gains.mean(), stats.sem(gains), count - 1)
            level = _interval(line.intercept, line.intercept_stderr, count - 2)
            rows.append((way, other, measure, count, plain, level))
    names = ["way", "against", "measure", "topics", "gain", "at_equal_length"]
    return pl.DataFrame(rows, names, orient="row")


def _interval(mean: float, error: float, freedom: int) -> str:
    low, high = stats.t.interval(0.95, freedom, mean, error)
    return f"{mean:+.3f} ({low:+.3f} to {high:+.3f})"


def factors() -> pl.DataFrame:
    paper = pl.read_csv(FOLDER / "summaries_paper.tsv", separator="\t")
    ours = labelled("test").drop_nulls("factor").with_columns(labels=pl.lit("model-labelled"))
    theirs = paper.with_columns(lang=pl.lit("en"), labels=pl.lit("the Brand study's"))
    table = pl.concat([ours, theirs], how="diagonal").with_columns(pl.col("words").str.split(" "))
    right, clear = pl.col("suggested") == pl.col("factor"), pl.col("margin") >= 0.05
    return (
        table.hstack(suggest(table))
        .group_by("labels", "lang", maintain_order=True)
        .agg(
            topics=pl.len(),
            right=right.sum(),
            commonest_label=pl.col("factor").unique_counts().max(),
            margin_from_05=clear.sum(),
            right_of_those=(right & clear).sum(),
            right_by_their_cosines=(pl.col("nearest") == pl.col("factor")).sum(),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.summaries", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--generated", type=Path, help="also generate, keeping it in this file")
    parser.add_argument("--generator", default=DEFAULT_GENERATOR)
    parser.add_argument("--out", type=Path, help="write every summary and its scores, as CSV")
    options = parser.parse_args()
    write = options.generated and remembering(options.generator, options.generated)
    every = pl.concat(judged(topic, write) for topic in topics(options.data, "test"))
    if options.out:
        every.write_csv(options.out)
    means = every.drop("text").group_by("lang", "topic", "way", maintain_order=True).mean()
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print(means.drop("topic").group_by("lang", "way", maintain_order=True).mean())
        for (lang,), own in means.group_by("lang", maintain_order=True):
            print(lang, differences(own))
        print(factors())


if __name__ == "__main__":
    main()
