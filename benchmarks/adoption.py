"""Adopt the suggested topics, and check the tweets that they add.

The demo has planted truth. Real tweets have none, so some of the added ones are printed to be read.
"""

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import polars as pl

from vaxgraph import Study
from vaxgraph.demo import generate
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries.changes.robustness import PAPER_KEYWORDS
from vaxgraph.topics.recipe import METHODS

EVERY_NTH_ACCOUNT, TO_READ = 5, 40


def relevant_by(study: Study, rule: str) -> pl.DataFrame:
    state = Pipeline(StudyFolder(study.path)).update("relevance")
    return state.tweets("relevance").filter(relevant_by=rule).select("id", "text").collect()


def added_by(study: Study, methods: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The `id` and `text` of the tweets that each method's suggested topics add."""
    for method in methods:
        study.topics_fit(method, all_tweets=True)
        topics = study.topics_adopt()
        study.topics_adopt(*topics["topic"][topics["suggested"]])
        added = relevant_by(study, "topic")
        study.topics_adopt(undo=True)
        print(
            f"{method}: {topics['suggested'].sum()} of {len(topics)} topics add {len(added):,}. "
            f"The highest share of keyword matches is {topics['keyword_share'].max():.0%}."
        )
        yield added


def on_demo(study: Study, tweets: int, methods: Sequence[str]) -> None:
    demo, source = generate(tweets, seed=0), study.path.with_name("demo.csv")
    missed = set(demo.posts.filter(~pl.col("relevant"), pl.col("topic") != "everyday")["id"])
    print(f"{len(missed):,} of {tweets:,} tweets are about vaccines and have no keyword.")
    demo.write(source)
    study.ingest(source)
    for added in added_by(study, methods):
        print(f"  {len(missed & set(added['id'])):,} of them are about vaccines.")


def on_congress(study: Study, data: Path, paper_keywords: bool, methods: Sequence[str]) -> None:
    study.ingest(
        *sorted((data / "corpora/en-congress-timelines").glob("*.gz"))[::EVERY_NTH_ACCOUNT]
    )
    ours = set(relevant_by(study, "keyword")["id"])
    if paper_keywords:
        terms = json.dumps(PAPER_KEYWORDS)
        (study.path / "keywords.toml").write_text(f"[keywords]\npaper = {terms}\n", "utf-8")
    missed = ours - set(relevant_by(study, "keyword")["id"])
    print(
        f"The default keywords match {len(ours):,} tweets, and those in use miss {len(missed):,}."
    )
    for added in added_by(study, methods):
        if paper_keywords:
            print(f"  {len(missed & set(added['id'])):,} of them match a default keyword.")
        else:
            for text in added.sort("id").sample(min(TO_READ, len(added)), seed=0)["text"]:
                print("  -", *text.split())


@click.command()
@click.option("--tweets", default=20_000, help="The size of the demo.")
@click.option("--data", type=Path, help="The folder of real data: use Congress, not the demo.")
@click.option("--paper-keywords", is_flag=True, help="With --data: the Persian study's nine.")
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS), default=METHODS)
def main(tweets: int, data: Path | None, paper_keywords: bool, methods: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as name:
        study = Study(Path(name) / "study")
        if data:
            on_congress(study, data, paper_keywords, methods)
        else:
            on_demo(study, tweets, methods)


if __name__ == "__main__":
    main()
