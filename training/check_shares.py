"""Whether the model's error rates carry over between corpora: python -m training.check_shares DATA

If they did, shares could be corrected with no labels of the user's, by probabilistic adjusted
counts (Bella et al. 2010). Each set of human-labelled tweets is corrected with the rates of each
other one. The model was trained on none of them.
"""

import argparse
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import nnls

from training import datasets
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import default_model
from vaxgraph.nlp.text import fold

TARGET = 0.92
_RESAMPLES = 2000


def adjusted_counts(rates: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The shares that best explain a corpus's mean probabilities.

    Row k of `rates` is the model's mean probabilities for tweets whose true stance is k.
    """
    # The heavy last row holds the sum at one.
    shares, _ = nnls(np.vstack([rates.T, np.full(len(mean), 100.0)]), [*mean, 100.0])
    return shares / shares.sum()


def carry_over(source: pl.DataFrame, target: pl.DataFrame) -> pl.DataFrame:
    """Correct the target with the source's rates. Both are resampled for the 95% interval."""
    rng, columns = np.random.default_rng(0), [f"p_{name}" for name in STANCES]
    groups = [source.filter(stance=name)[columns].to_numpy() for name in STANCES]
    guesses = target[columns].to_numpy()

    def estimate(pick) -> np.ndarray:
        rates = np.array([pick(group).mean(axis=0) for group in groups])
        return adjusted_counts(rates, pick(guesses).mean(axis=0))

    draws = [estimate(lambda rows: rng.choice(rows, len(rows))) for _ in range(_RESAMPLES)]
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return pl.DataFrame(
        {
            "stance": STANCES,
            "true": [(target["stance"] == name).mean() for name in STANCES],
            "counted": [(target["guess"] == name).mean() for name in STANCES],
            "adjusted": estimate(lambda rows: rows),
            "low": low,
            "high": high,
        }
    ).with_columns(covered=pl.col("true").is_between("low", "high"))


def measure(data: Path) -> pl.DataFrame:
    earlier, later = datasets.poddar(data)
    sets = {
        "poddar earlier": _predicted(earlier),
        "poddar later": _predicted(later),
        "crowdbreaks": _predicted(datasets.crowdbreaks(data)[1]),
    }
    return pl.concat(
        carry_over(sets[source], sets[target]).select(
            pl.lit(source).alias("rates_from"), pl.lit(target).alias("corpus"), pl.all()
        )
        for source, target in permutations(sets, 2)
    )


def verdict(table: pl.DataFrame) -> str:
    """Pass if the intervals hold the true shares, and adjusting comes nearer than counting."""
    counted, adjusted = ((table[name] - table["true"]).abs() for name in ("counted", "adjusted"))
    passed = table["covered"].mean() >= TARGET and adjusted.mean() < counted.mean()
    return (
        f"{'pass' if passed else 'FAIL'}: {table['covered'].sum()} of {len(table)} intervals hold "
        f"the true share. The mean error is {adjusted.mean():.3f} adjusted (at worst "
        f"{adjusted.max():.3f}) and {counted.mean():.3f} counted (at worst {counted.max():.3f})."
    )


def _predicted(tweets: pl.DataFrame) -> pl.DataFrame:
    texts = tweets.select("text", folded=fold(tweets["text"]), lang=pl.lit("en"))
    said = default_model().predict(texts).rename({"stance": "guess"})
    return said.with_columns(tweets["stance"]).drop_nulls()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.check_shares", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    results = measure(parser.parse_args().data)
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=120, float_precision=3):
        print(results)
    print(verdict(results))
