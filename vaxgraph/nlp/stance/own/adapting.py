"""Learning a correction to a model from one language's labels."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import log_softmax
from sklearn.metrics import f1_score

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import StanceModel
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.fitting import one_hot, regress
from vaxgraph.nlp.stance.guesses import guesses, leaning, softmax
from vaxgraph.nlp.stance.own.adapted import Correction, Vocabulary, log_odds, ngram_counts
from vaxgraph.nlp.stance.own.folds import assign_folds

# Standard deviations of the normal priors on the weights: of n-grams, which cross-validation
# chooses from, of the base's scores, and of the intercepts.
_STRENGTHS = (0.5, 1.25, 3.0, 7.5)
_SLOPES, _INTERCEPTS = 0.2, 0.5
_FOLDS = 3
# This many held-out texts settle the strength, so a large set needs only one fold.
_ENOUGH = 1000
# How many times likelier a correction must make the held-out labels.
_EVIDENCE = 50
_FEWEST_TEXTS = 2
_DAMPING = 0.5


@dataclass(frozen=True)
class _Examples:
    counts: tuple[sparse.csr_array, ...]
    base: Floats
    targets: Floats

    def take(self, rows: pl.Series) -> "_Examples":
        at = rows.arg_true().to_numpy()
        return _Examples(tuple(block[at] for block in self.counts), self.base[at], self.targets[at])

    def losses(self, scores: Floats) -> Floats:
        found: Floats = -(self.targets * log_softmax(scores, axis=1)).sum(axis=1)
        return found


def adapt(base: StanceModel, tweets: pl.DataFrame, seed: int) -> Correction | None:
    """Return the correction with the least cross-validated log loss.

    Few labels must not hurt. So return None unless it makes the held-out labels far likelier than
    the base does, and has the higher macro-F1 on them.
    """
    guessed = base.predict(tweets)
    examples = _Examples(ngram_counts(tweets), log_odds(guessed), one_hot(tweets["stance"]))
    fold = assign_folds(tweets, _FOLDS, seed)
    numbers = fold.unique().sort().head(-(-_ENOUGH * _FOLDS // len(tweets)))
    splits = [(_Problem(examples.take(fold != n)), examples.take(fold == n)) for n in numbers]
    best = _try(_STRENGTHS[0], splits)
    for strength in _STRENGTHS[1:]:
        if (trial := _try(strength, splits)).losses.mean() >= best.losses.mean():
            break
        best = trial
    if guessed["stance"].count():
        rows = pl.concat((fold == number).arg_true() for number in numbers)
        gains = np.concatenate([held.losses(held.base) for _, held in splits]) - best.losses
        before, after = (
            f1_score(tweets["stance"][rows].to_numpy(), labels.to_numpy(), average="macro")
            for labels in (guessed["stance"][rows], best.labels)
        )
        if gains.sum() < np.log(_EVIDENCE) or after <= before:
            return None
    return _Problem(examples).fit(best.strength)


def adapt_and_guess(
    base: StanceModel, seed: int, tweets: pl.DataFrame, others: pl.DataFrame
) -> pl.DataFrame:
    correction, guessed = adapt(base, tweets, seed), base.predict(others)
    return correction.apply(others, guessed) if correction else guessed


class _Problem:
    """Training texts, weighed once for all strengths."""

    def __init__(self, examples: _Examples) -> None:
        self._examples = examples
        self._vocabulary = _vocabulary(examples.counts)
        rest = [examples.base, np.ones((len(examples.base), 1))]
        ngrams = self._vocabulary.weigh(examples.counts)
        self._design = sparse.hstack([ngrams, *rest], format="csr", dtype=np.float32)

    def fit(self, strength: float) -> Correction:
        sizes = [len(self._vocabulary.slots), len(STANCES), 1]
        spread = np.repeat(np.array([strength, _SLOPES, _INTERCEPTS], np.float32), sizes)
        design, base = self._design @ sparse.diags_array(spread), self._examples.base
        weights = regress(design, self._examples.targets, 1.0, base) * spread[:, None]
        shares = softmax(self._design @ weights + base).mean(axis=0)
        return Correction(self._vocabulary, weights.astype(np.float32), leaning(shares))


@dataclass(frozen=True)
class _Trial:
    strength: float
    # For each held-out text.
    losses: Floats
    labels: pl.Series


def _try(strength: float, splits: list[tuple[_Problem, _Examples]]) -> _Trial:
    losses, labels = [], []
    for problem, held in splits:
        correction = problem.fit(strength)
        scores = correction.scores(held.counts, held.base)
        losses.append(held.losses(scores))
        labels.append(guesses(scores, correction.leaning)["stance"])
    return _Trial(strength, np.concatenate(losses), pl.concat(labels))


def _vocabulary(counts: tuple[sparse.csr_array, ...]) -> Vocabulary:
    words, pieces = counts
    slots, texts = np.unique((words + pieces).indices, return_counts=True)
    slots, texts = slots[texts >= _FEWEST_TEXTS], texts[texts >= _FEWEST_TEXTS]
    rarity = (np.log((1 + words.shape[0]) / (1 + texts)) + 1).astype(np.float32)
    lengths = [np.median(block[:, slots].log1p().power(2) @ rarity**2) for block in counts]
    return Vocabulary(slots, rarity, np.maximum(_DAMPING * np.array(lengths, np.float32), 1))
