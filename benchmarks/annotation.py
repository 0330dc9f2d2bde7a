"""Time annotation on distinct real tweets, and stance alone beside scikit-learn's n-grams."""

import time
from collections.abc import Callable
from pathlib import Path

import click
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from training import corpora, datasets
from vaxgraph import Study
from vaxgraph.nlp.stance import default_model
from vaxgraph.nlp.text import fold
from vaxgraph.pipeline.memo import memoised


def rate(label: str, tweets: pl.DataFrame, work: Callable[[pl.DataFrame], object]) -> float:
    work(tweets.head(1000))
    start, used = time.perf_counter(), time.process_time()
    work(tweets)
    speed = len(tweets) / (time.perf_counter() - start)
    each = (time.process_time() - used) / len(tweets) * 1e6
    print(f"{label}: {speed:,.0f} a second, {each:.0f} µs of CPU each", flush=True)
    return speed


def stance(batch: pl.DataFrame) -> pl.DataFrame:
    return default_model().predict(
        batch.with_columns(folded=fold(batch["text"]), lang=pl.lit("en"))
    )


@click.command()
@click.option("--data", type=Path, required=True, help="The folder of real data.")
def main(data: Path) -> None:
    english = corpora.english(data).select("text").unique(maintain_order=True).head(100_000)
    persian = corpora.persian_stream(data).select("text").unique(maintain_order=True).head(50_000)
    no_study = Study(data / "no-study")
    for name, tweets in {"English": english, "Persian": persian}.items():
        rate(f"All of it, {len(tweets):,} {name} tweets", tweets, no_study.classify)

    labelled = datasets.english_model_labelled(data)
    ngrams = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2),
    )
    peer = make_pipeline(ngrams, LogisticRegression(max_iter=300))
    peer.fit(labelled["text"].to_list(), labelled["stance"].to_list())
    ours = rate("Stance alone", english, lambda rows: memoised(None, "Stance", rows, stance))
    theirs = rate("scikit-learn", english, lambda rows: peer.predict_proba(rows["text"].to_list()))
    print(f"Ours is {ours / theirs:.1f} times as fast.")


if __name__ == "__main__":
    main()
