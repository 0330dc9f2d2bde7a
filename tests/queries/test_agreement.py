import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, f1_score
from statsmodels.stats import inter_rater

from vaxgraph.queries import agreement
from vaxgraph.queries.agreement import (
    accuracy,
    cohen_kappa,
    fleiss_kappa,
    krippendorff_alpha,
    macro_f1,
    of_pairs,
    of_votes,
)

N = np.nan


def votes_of(ratings, labels=3):
    """From a row for each rater to a row for each tweet that two or more of them rated."""
    votes = (np.asarray(ratings)[:, :, None] == np.arange(labels)).sum(0).astype(float)
    return votes[votes.sum(1) > 1]


def test_alpha_matches_krippendorffs_example_with_missing_ratings():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units.
    ratings = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, N, N, N],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, N, 3],
        [N, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, N],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, N],
    ]
    assert round(of_votes(krippendorff_alpha, votes_of(ratings, 6)).value, 3) == 0.743


def test_fleiss_kappa_matches_the_well_known_example_of_fourteen_raters():
    votes = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    assert round(of_votes(fleiss_kappa, np.array(votes, float)).value, 3) == 0.210


def test_cohens_kappa_matches_his_own_example_and_the_large_sample_interval():
    table = np.array([[88.0, 14, 18], [10, 40, 10], [2, 6, 12]])
    found, theirs = of_pairs(cohen_kappa, table), inter_rater.cohens_kappa(table)
    assert round(found.value, 3) == 0.492
    assert (found.low, found.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.015)


@given(st.integers(0, 10_000), st.integers(2, 5), st.integers(12, 60))
def test_measures_match_independent_libraries(seed, raters, tweets):
    rng = np.random.default_rng(seed)
    ratings = rng.integers(3, size=(raters, tweets))
    first, second = ratings[:2]
    table = confusion_matrix(first, second, labels=range(3)).astype(float)
    assert of_pairs(cohen_kappa, table).value == pytest.approx(cohen_kappa_score(first, second))
    assert of_pairs(accuracy, table).value == pytest.approx(accuracy_score(first, second))
    assert of_pairs(macro_f1, table).value == pytest.approx(
        f1_score(first, second, average="macro")
    )
    votes = votes_of(ratings)
    assert of_votes(fleiss_kappa, votes).value == pytest.approx(inter_rater.fleiss_kappa(votes))
    gaps = np.where(rng.random(ratings.shape) < 0.15, N, ratings)
    assert of_votes(krippendorff_alpha, votes_of(gaps)).value == pytest.approx(
        krippendorff.alpha(gaps, level_of_measurement="nominal")
    )


def test_one_label_throughout_is_undefined_and_a_few_agreements_prove_little():
    assert of_pairs(cohen_kappa, np.diag([9.0, 0, 0])).value is None
    assert of_votes(krippendorff_alpha, np.array([[2.0, 0, 0]] * 9)).value is None
    few = of_pairs(cohen_kappa, np.diag([3.0, 3, 3]))
    assert (few.value, few.high) == (1, 1) and few.low < 0.7


@pytest.mark.parametrize("tweets, raters, copied", [(30, 2, 0.8), (200, 3, 0.6)])
def test_intervals_cover_the_planted_agreement(tweets, raters, copied, monkeypatch):
    """Raters who each copy the truth with chance c, and else guess, have kappa and alpha c²."""
    monkeypatch.setattr(agreement, "_DRAWS", 500)
    rng, shares, hits = np.random.default_rng(0), [0.15, 0.55, 0.3], []
    for _ in range(200):
        truth, *guesses = rng.choice(3, (raters + 1, tweets), p=shares)
        ratings = np.where(rng.random((raters, tweets)) < copied, truth, guesses)
        table = np.bincount(ratings[0] * 3 + ratings[1], minlength=9).reshape(3, 3)
        found = [of_votes(m, votes_of(ratings)) for m in (fleiss_kappa, krippendorff_alpha)]
        found.append(of_pairs(cohen_kappa, table.astype(float)))
        hits.append([each.low <= copied**2 <= each.high for each in found])
    assert 0.9 <= np.mean(hits, axis=0).min() < 0.99
