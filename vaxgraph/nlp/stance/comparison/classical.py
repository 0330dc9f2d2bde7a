"""Decision tree, gradient boosting and SVM, on the TF-IDF of words and word pairs."""

from itertools import pairwise

import numpy as np
import polars as pl
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from vaxgraph.nlp.stance.comparison.variants import tokens
from vaxgraph.nlp.stance.guesses import guesses

_MOST_TERMS = 20_000
_ESTIMATORS = {
    "tree": DecisionTreeClassifier,
    "boosting": GradientBoostingClassifier,
    "svm": LinearSVC,
}


def fit_and_guess(name: str, seed: int, tweets: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """`tweets` must hold every stance."""
    terms = TfidfVectorizer(analyzer=_terms, sublinear_tf=True, max_features=_MOST_TERMS)
    stances = tweets["stance"].to_numpy()
    fitted = _ESTIMATORS[name](random_state=seed).fit(
        terms.fit_transform(tokens(tweets["text"])),
        stances,
        sample_weight=compute_sample_weight("balanced", stances),
    )
    unseen = terms.transform(tokens(others["text"]))
    if name == "svm":
        return guesses(fitted.decision_function(unseen))
    return guesses(np.log(fitted.predict_proba(unseen) + 1e-9))


def _terms(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]
