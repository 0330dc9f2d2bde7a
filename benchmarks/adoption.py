"""Adopt the suggested topics on the demo, and check the added tweets against its planted truth."""

import tempfile
from pathlib import Path

import click
import polars as pl

from vaxgraph import Study
from vaxgraph.demo import generate
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.topics.recipe import METHODS


@click.command()
@click.option("--tweets", default=20_000)
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS), default=METHODS)
def main(tweets: int, methods: tuple[str, ...]) -> None:
    demo = generate(tweets, seed=0)
    missed = set(demo.posts.filter(~pl.col("relevant"), pl.col("topic") != "everyday")["id"])
    print(f"{len(missed):,} of {tweets:,} tweets are about vaccines and have no keyword.")
    with tempfile.TemporaryDirectory() as name:
        source, study = Path(name) / "demo.csv", Study(Path(name) / "study")
        demo.write(source)
        study.ingest(source)
        for method in methods:
            study.topics_fit(method, all_tweets=True)
            topics = study.topics_adopt()
            study.topics_adopt(*topics["topic"][topics["suggested"]])
            state = Pipeline(StudyFolder(study.path)).update("relevance")
            added = set(state.tweets("relevance").filter(relevant_by="topic").collect()["id"])
            study.topics_adopt(undo=True)
            print(
                f"{method}: {topics['suggested'].sum()} of {len(topics)} topics add "
                f"{len(added):,} tweets, of which {len(added & missed):,} are about vaccines."
            )


if __name__ == "__main__":
    main()
