"""What `models train` gains from each number of labels, on tweets that people labelled.

Each corpus is split at random, many times, into 300 texts to test on and the rest to draw from.
The default model was trained on none of them.
"""

from pathlib import Path

import click
import numpy as np
import polars as pl

from training import datasets
from vaxgraph.nlp.stance import default_model
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.guesses import PROBABILITIES
from vaxgraph.nlp.stance.own.adapting import adapt_and_guess
from vaxgraph.nlp.stance.own.folds import shuffled
from vaxgraph.nlp.text import fold
from vaxgraph.pipeline.model_scores import FEWEST_TEXTS, confusion
from vaxgraph.pipeline.model_training import FEWEST_FROM_NOTHING
from vaxgraph.queries.agreement import macro_f1

TESTED = 300
SIZES = (FEWEST_TEXTS, 100, 200, 400, 650)


def corpora(data: Path) -> dict[str, tuple[str, pl.DataFrame]]:
    others = datasets.other_languages(data)
    return {
        "Poddar, later half": ("en", datasets.poddar(data)[1]),
        "Crowdbreaks, held out": ("en", datasets.crowdbreaks(data)[1]),
        "Mawqif": ("ar", others.filter(pl.col("text").str.count_matches(r"\p{Arabic}") > 10)),
    }


def calibration_error(stances: pl.Series, guessed: pl.DataFrame) -> float:
    """Over tenths of probability, the mean gap between it and how often it came true."""
    said, true = guessed[PROBABILITIES].to_numpy().ravel(), one_hot(stances).ravel()
    return float(np.abs(np.bincount((said * 10).astype(int), said - true)).sum() / len(said))


def curve(tweets: pl.DataFrame, repeats: int) -> pl.DataFrame:
    base, rows = default_model(), []
    known = tweets["lang"][0] in base.languages
    for seed in range(repeats):
        places = shuffled(tweets, seed)
        test = tweets.filter(places < TESTED)
        found = {0: base.predict(test)} if known else {}
        for size in SIZES:
            if (known or size >= FEWEST_FROM_NOTHING) and TESTED + size <= places.n_unique():
                train = tweets.filter(places.is_between(TESTED, TESTED + size, "left"))
                found[size] = adapt_and_guess(base, 0, train, test)
        for size, guessed in found.items():
            f1 = float(macro_f1(confusion(test["stance"], guessed["stance"])))
            rows.append((seed, size, f1, calibration_error(test["stance"], guessed)))
    runs = pl.DataFrame(rows, ["seed", "labels", "macro_f1", "calibration_error"], orient="row")
    gain = pl.col("macro_f1") - pl.col("macro_f1").filter(pl.col("labels") == 0).mean().over("seed")
    return (
        runs.with_columns(gain=gain)
        .group_by("labels", maintain_order=True)
        .agg(
            pl.mean("macro_f1", "gain"),
            pl.min("gain").alias("least_gain"),
            pl.std("macro_f1").alias("sd"),
            pl.mean("calibration_error"),
        )
    )


@click.command()
@click.option("--data", type=Path, required=True, help="The folder of real data.")
@click.option("--repeats", default=10, help="Random splits of each corpus.")
def main(data: Path, repeats: int) -> None:
    for name, (lang, tweets) in corpora(data).items():
        rows = tweets.with_columns(folded=fold(tweets["text"]), lang=pl.lit(lang))
        click.echo(f"{name} ({lang}, {len(rows):,} texts)")
        click.echo(curve(rows, repeats).write_csv(separator="\t", float_precision=3))


if __name__ == "__main__":
    main()
