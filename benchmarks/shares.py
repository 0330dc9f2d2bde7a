"""How often the 95% intervals of corrected shares hold the truth, and how wide they are."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import click
import numpy as np
import polars as pl

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import default_model
from vaxgraph.nlp.text import fold
from vaxgraph.queries.arrays import Floats
from vaxgraph.queries.correction import correct, reliance

TARGET = 0.92
SIZES = (10, 30, 100, 300, 1000)
SHARES = ((0.33, 0.33, 0.34), (0.15, 0.6, 0.25), (0.02, 0.9, 0.08))
# The share of tweets that a model gets right, and the probability that it gives its guess.
MODELS = {
    "chance": (1 / 3, 0.6),
    "weak and too sure": (0.5, 0.99),
    "fair": (0.7, 0.7),
    "near perfect": (0.98, 0.99),
}
_TWEETS = 5000

# From the true labels, a sample size and chance: the drawn tweets, the strata and the labels.
Design = Callable[[Floats, int, np.random.Generator], tuple[np.ndarray, np.ndarray, Floats]]


def planted(
    shares: tuple[float, ...], model: str, tweets: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A model's probabilities and the true labels. Its errors lean to one stance."""
    right, sure = MODELS[model]
    true = rng.choice(3, tweets, p=shares)
    wrong = (true + np.where(rng.random(tweets) < (0.5 if model == "chance" else 0.8), 1, 2)) % 3
    guess = np.eye(3)[np.where(rng.random(tweets) < right, true, wrong)]
    return guess * sure + (1 - guess) * (1 - sure) / 2, np.eye(3)[true]


def one_draw(truth, size, rng):
    drawn = np.zeros(len(truth), bool)
    drawn[rng.choice(len(truth), size, replace=False)] = True
    return drawn, np.zeros(len(truth), np.int64), np.where(drawn[:, None], truth, np.nan)


def two_draws(truth, size, rng):
    """Half of the labels go to a slice that holds most of the anti tweets."""
    inside = np.where(
        truth[:, 0] == 1, np.arange(len(truth)) % 5 > 0, np.arange(len(truth)) % 9 < 1
    )
    drawn = one_draw(truth, size // 2, rng)[0]
    drawn[rng.choice(np.flatnonzero(inside), size // 2, replace=False)] = True
    return drawn, inside.astype(np.int64), np.where(drawn[:, None], truth, np.nan)


def skipping(truth, size, rng):
    """The rater leaves a fifth of the anti tweets blank."""
    drawn, strata, labels = one_draw(truth, size, rng)
    labels[(truth[:, 0] == 1) & (rng.random(len(truth)) < 0.2)] = np.nan
    return drawn, strata, labels


def measure(
    guesses: Floats,
    truth: Floats,
    size: int,
    runs: int,
    rng: np.random.Generator,
    design: Design = one_draw,
) -> dict[str, float]:
    """Coverage and bias for the worst of the three stances, over the runs that give a result."""
    true, found = truth.mean(axis=0), []
    for _ in range(runs):
        drawn, strata, labels = design(truth, size, rng)
        known = ~np.isnan(labels[:, 0])
        on = reliance(guesses[known], labels[known])
        if shares := correct(guesses, labels, drawn, strata, on):
            found.append((shares.low, shares.estimate, shares.high))
    low, estimate, high = np.array(found).transpose(1, 0, 2)
    return {
        "coverage": ((low <= true + 1e-9) & (true <= high + 1e-9)).mean(axis=0).min(),
        "half_width": (high - low).mean() / 2,
        "bias": np.abs(estimate.mean(axis=0) - true).max(),
        "counted_bias": np.abs(np.eye(3)[guesses.argmax(axis=1)].mean(axis=0) - true).max(),
    }


def real(data: Path) -> Iterator[tuple[str, Floats, Floats]]:
    """The shipped model's probabilities for human-labelled tweets that it was not trained on."""
    from training import datasets

    sets = {
        "poddar": pl.concat(datasets.poddar(data)),
        "crowdbreaks": datasets.crowdbreaks(data)[1],
    }
    for name, tweets in sets.items():
        texts = tweets.select("text", folded=fold(tweets["text"]), lang=pl.lit("en"))
        guesses = default_model().predict(texts).drop("stance").fill_null(1 / 3).to_numpy()
        truth = tweets["stance"].to_numpy()[:, None] == np.array(STANCES)
        yield name, guesses.astype(float), truth.astype(float)


@click.command()
@click.option("--data", type=Path, help="The folder of real data, for real labelled tweets.")
@click.option("--runs", default=2000, help="Samples drawn for each case.")
def main(data: Path | None, runs: int) -> None:
    rng, rows = np.random.default_rng(0), []
    for model, shares in product(MODELS, SHARES):
        guesses, truth = planted(shares, model, _TWEETS, rng)
        cases = [(one_draw, size) for size in SIZES]
        for design, size in [*cases, *product((two_draws, skipping), (30, 300))]:
            found = measure(guesses, truth, size, runs, rng, design)
            rows.append({"design": design.__name__, "labels": size, "case": model, **found})
    for (name, guesses, truth), size in product(real(data) if data else [], SIZES[:-1]):
        found = measure(guesses, truth, size, runs, rng)
        rows.append({"design": "real", "labels": size, "case": name, **found})
    table = (
        pl.DataFrame(rows)
        .group_by("design", "labels", "case", maintain_order=True)
        .agg(pl.min("coverage"), pl.mean("half_width"), pl.max("bias", "counted_bias"))
        .sort("design", "labels", maintain_order=True)
    )
    with pl.Config(tbl_rows=-1, float_precision=3, tbl_hide_dataframe_shape=True):
        print(table)
    lowest = min(row["coverage"] for row in rows)
    print(f"{'pass' if lowest >= TARGET else 'FAIL'}: the lowest coverage is {lowest:.1%}.")


if __name__ == "__main__":
    main()
