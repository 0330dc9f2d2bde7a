"""What ships computes what was trained: NumPy against torch, and against sparse algebra."""

import numpy as np
import polars as pl
import pytest
import torch

from tests.nlp.test_stance import SENTENCES
from training import fit, losses
from training.student import Student
from vaxgraph.nlp.stance.features import featurise
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.network import Network
from vaxgraph.nlp.stance.stored import load
from vaxgraph.nlp.text import fold, words

TEXTS = pl.Series([text for texts in SENTENCES.values() for text in texts])
TARGETS = one_hot(pl.Series([stance for (_, stance), texts in SENTENCES.items() for _ in texts]))


def test_the_stored_network_scores_as_torch_does(tmp_path):
    torch.manual_seed(0)
    known = words(fold(TEXTS)).explode().unique().sort()[20:]
    student = Student(known, np.random.default_rng(0).normal(size=(len(known), 8)).astype("f4"), 3)
    student.fit(TEXTS, losses.cross_entropy(TARGETS), epochs=6, pace=4)
    fit.save(student.rounded(), tmp_path / "network.npz")
    texts = pl.concat([TEXTS, pl.Series([" ".join(TEXTS), "unheardof"])])
    with torch.no_grad():
        expected = np.vstack([student(torch.tensor(rows)[None]) for rows in student.read(texts)])
    found = load(Network, tmp_path / "network.npz", "").scores(featurise(texts, fold(texts)))
    assert expected.std(axis=0).min() > 0.3
    np.testing.assert_allclose(found, expected, atol=0.08)


def test_the_ngrams_score_as_the_rows_that_they_were_fitted_on():
    ngrams = fit.fit_one_of(TEXTS, TARGETS)
    expected = (
        fit.Design(TEXTS, TARGETS).rows @ ngrams.coefficients.astype("f4") + ngrams.intercepts
    )
    np.testing.assert_allclose(ngrams.scores(featurise(TEXTS, fold(TEXTS))), expected, atol=1e-4)
    assert (expected.argmax(axis=1) == TARGETS.argmax(axis=1)).mean() > 0.8


def test_distribution_balanced_loss_equals_its_formula_worked_by_hand():
    labels = np.array([[1, 1], [1, 0], [1, 0], [1, 0], [0, 1], [0, 1]])
    loss = losses.distribution_balanced(labels)(torch.tensor([[1.0, -2.0]]), np.array([1]))
    # The second text has the first label alone. Four and three of six texts have each label.
    weights = 0.1 + 1 / (1 + np.exp(-10 * (np.array([1, 4 / 3]) - 0.3)))
    present = np.log1p(np.exp(-(1 - 0.05 * np.log(6 / 4 - 1))))
    absent = np.log1p(np.exp(2 * -2)) / 2
    assert loss.item() == pytest.approx(weights @ [present, absent], abs=1e-5)
