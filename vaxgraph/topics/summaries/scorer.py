"""A linear scorer of candidate summaries, trained with the ranking loss of Liu et al."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import polars as pl
from scipy.optimize import minimize

from vaxgraph.nlp.stance.features import Floats
from vaxgraph.topics.summaries.stems import stems
from vaxgraph.topics.summaries.subject import FEATURES

SHIPPED = Path(__file__).with_name("scorer.json")
MARGIN = 0.02
# Against the loss of one pair of one topic, on features of unit spread.
_PULL = 30.0
_FOLDS = 10


@dataclass(frozen=True)
class Scorer:
    weights: dict[str, float]
    # The number of references that it was trained on.
    references: int
    version: int = 1

    @classmethod
    def shipped(cls) -> Self:
        return msgspec.json.decode(SHIPPED.read_bytes(), type=cls)

    @property
    def vector(self) -> Floats:
        return np.array([self.weights.get(name, 0.0) for name in FEATURES])

    def best(self, features: Floats) -> int:
        """The position of the candidate with the highest score, or of the first such."""
        return int((features @ self.vector).round(9).argmax())


@dataclass(frozen=True)
class Example:
    """A topic's candidates: the features of each, and how close it comes to the reference."""

    features: Floats
    quality: Floats

    def kept_by(self, scorer: Scorer) -> float:
        """The quality of the candidate that the scorer keeps."""
        return float(self.quality[scorer.best(self.features)])


def ranking_loss(scores: Floats, quality: Floats, margin: float = MARGIN) -> tuple[float, Floats]:
    """Return the sum over i < j of max(0, f(S_j) - f(S_i) + (j - i) * margin), and its gradient.

    S_1 is the candidate of the highest quality. Equal ones share a rank and make no pair.

    >>> ranking_loss(np.array([1.0, 2.0]), quality=np.array([0.9, 0.1]), margin=0.5)
    (1.5, array([-1.,  1.]))
    """
    ranks = (quality[None, :] > quality[:, None]).sum(axis=1)
    gaps = ranks[None, :] - ranks[:, None]
    losses = np.where(gaps > 0, scores[None, :] - scores[:, None] + gaps * margin, 0).clip(min=0)
    wrong = (losses > 0).astype(float)
    return float(losses.sum()), wrong.sum(axis=0) - wrong.sum(axis=1)


def train(examples: Sequence[Example], start: Scorer) -> Scorer:
    """Minimise the ranking loss, with a pull towards `start` that a few topics cannot outweigh."""
    centred = [each.features - each.features.mean(axis=0) for each in examples]
    spread = np.vstack(centred).std(axis=0) + 1e-3

    def objective(change: Floats) -> tuple[float, Floats]:
        total, gradient = _PULL * change @ change / 2, _PULL * change
        for features, example in zip(centred, examples, strict=True):
            count = len(features)
            scores = features @ (start.vector + change / spread)
            loss, slopes = ranking_loss(scores, example.quality)
            # Each topic counts alike, however many candidates it has.
            share = 2 / max(count * (count - 1), 1)
            total += share * loss
            gradient = gradient + share * slopes @ features / spread
        return float(total), gradient

    change = minimize(objective, np.zeros(len(FEATURES)), jac=True, method="L-BFGS-B").x
    weights = (start.vector + change / spread).round(4).tolist()
    return Scorer(dict(zip(FEATURES, weights, strict=True)), len(examples))


def cross_validated(examples: Sequence[Example], start: Scorer) -> list[float]:
    """The quality that each topic gets from a scorer trained on the other folds."""
    kept = []
    for fold in range(min(_FOLDS, len(examples))):
        scorer = train([each for at, each in enumerate(examples) if at % _FOLDS != fold], start)
        kept += [example.kept_by(scorer) for example in examples[fold::_FOLDS]]
    return kept


def rouge(candidates: pl.Series, reference: str, rarity: Mapping[str, float]) -> Floats:
    """The F1 of ROUGE-1 (Lin 2004) on distinct stems, each weighted by its rarity.

    Unweighted, it favours sentences that say "Covid vaccine" and little else.
    """
    rarest = max(rarity.values())

    def weight(found: set[str]) -> float:
        return math.fsum(rarity.get(stem, rarest) for stem in found)

    wanted, *given = map(set, stems(pl.concat([pl.Series([reference]), candidates])).to_list())
    return np.array(
        [2 * weight(each & wanted) / (weight(each) + weight(wanted) or 1) for each in given]
    )
