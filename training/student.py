"""Trains the small network with torch, and rounds it into the form that ships."""

from collections.abc import Callable

import numpy as np
import polars as pl
import torch
from torch import nn

from vaxgraph.nlp.stance import network as shipped
from vaxgraph.nlp.stance.features import MARKS, featurise
from vaxgraph.nlp.text import fold

WIDTH, STATE, HIDDEN = 96, 56, 96
_BATCH = 64
_DROPOUT, _WORDS_HIDDEN, _OWN_VECTORS_HIDDEN = 0.2, 0.1, 0.25
_RATE, _OWN_VECTOR_RATE = 2.5e-3, 6e-3

# From a batch's scores and its row numbers.
Loss = Callable[[torch.Tensor, np.ndarray], torch.Tensor]


class Student(nn.Module):
    """A word's vector is a projection of its pretrained one, plus a part learnt here."""

    def __init__(self, words: pl.Series, pretrained: np.ndarray, outputs: int) -> None:
        super().__init__()
        every = pl.concat([words, pl.Series(list(MARKS))])
        found = featurise(pl.Series([""] * len(every)), every)
        hashes = found.word_hashes[found.token_word]
        order = np.argsort(hashes)
        self.words = hashes[order]
        vectors = np.pad(pretrained, ((0, len(MARKS)), (0, 0)))[order]
        self.pretrained = torch.tensor(np.pad(vectors, ((1, 0), (0, 0))))
        self.projection = nn.Linear(pretrained.shape[1], WIDTH, bias=False)
        self.own = nn.Embedding(len(self.pretrained), WIDTH, sparse=True)
        nn.init.zeros_(self.own.weight)
        self.lstm = nn.LSTM(WIDTH, STATE, bidirectional=True, batch_first=True)
        self.hidden = nn.Linear(4 * STATE, HIDDEN)
        self.output = nn.Linear(HIDDEN, outputs)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Score texts of one length."""
        dropout = nn.functional.dropout
        if self.training:
            rows = rows * (torch.rand(rows.shape) > _WORDS_HIDDEN)
        used, places = rows.unique(return_inverse=True)
        kept = dropout(torch.ones(len(used), 1), _OWN_VECTORS_HIDDEN, self.training)
        vectors = self.projection(self.pretrained[used]) + self.own(used) * kept
        kept = dropout(torch.ones(len(rows), 1, WIDTH), _DROPOUT, self.training)
        states, _ = self.lstm(nn.functional.embedding(places, vectors) * kept)
        mean = states.sum(dim=1) / (rows.shape[1] + shipped.DAMPING)
        pooled = dropout(torch.cat([states.amax(dim=1), mean], dim=1), _DROPOUT, self.training)
        return self.output(self.hidden(pooled).relu())

    def read(self, texts: pl.Series) -> list[np.ndarray]:
        """Return each text as the rows of its words' vectors."""
        found = featurise(texts, fold(texts))
        rows = shipped.word_rows(self.words, found)[found.token_word]
        ends = np.cumsum(np.bincount(found.token_text, minlength=found.texts))
        return [text[: shipped.LONGEST] for text in np.split(rows, ends[:-1])]

    def fit(self, texts: pl.Series, loss: Loss, epochs: int, pace: float = 1.0) -> None:
        """Minimise `loss`, which is a sum over the batch."""
        tokens, random = self.read(texts), np.random.default_rng(0)
        lengths = np.array([len(text) for text in tokens])
        batches = [batch for _ in range(epochs) for batch in _batches(lengths, random)]
        dense = [weight for weight in self.parameters() if weight is not self.own.weight]
        optimisers = {
            torch.optim.AdamW(dense, weight_decay=0.05, fused=True): _RATE,
            torch.optim.SparseAdam([self.own.weight]): _OWN_VECTOR_RATE,
        }
        self.train()
        for step, batch in enumerate(batches):
            scores = self(torch.tensor(np.stack([tokens[row] for row in batch])))
            (loss(scores, batch) / _BATCH).backward()
            share = pace * min((step + 1) / 50, 1 - step / len(batches))
            for optimiser, rate in optimisers.items():
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
                optimiser.zero_grad()
        self.eval()

    @torch.no_grad()
    def rounded(self, share: float = 1.0) -> shipped.Network:
        """Return the network that ships, with its scores multiplied by `share`."""

        def gates(name: str) -> np.ndarray:
            both = torch.stack([getattr(self.lstm, name + way) for way in ("", "_reverse")])
            # Torch has them in the order input, forget, cell, output.
            by_gate = both.reshape(2, 4, STATE, -1).permute(1, 0, 3, 2)[[0, 1, 3, 2]]
            return (by_gate * torch.tensor([0.5, 0.5, 0.5, 1.0])[:, None, None, None]).numpy()

        vectors = (self.projection(self.pretrained) + self.own.weight).numpy()
        return shipped.Network(
            words=self.words,
            vectors=_steps(vectors, shipped.VECTOR_STEP, np.int8),
            from_word=_steps(gates("weight_ih_l0"), shipped.WEIGHT_STEP, np.int16),
            from_state=_steps(gates("weight_hh_l0"), shipped.WEIGHT_STEP, np.int16),
            gate_biases=(gates("bias_ih_l0") + gates("bias_hh_l0"))[:, :, 0],
            hidden=self.hidden.weight.T.numpy().copy(),
            hidden_biases=self.hidden.bias.numpy().copy(),
            output=share * self.output.weight.T.numpy(),
            output_biases=share * self.output.bias.numpy(),
        )


def _batches(lengths: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Texts of one length go together, so nothing is padded."""
    batches = []
    for length in np.unique(lengths[lengths > 0]):
        rows = random.permutation(np.flatnonzero(lengths == length))
        batches += np.array_split(rows, -(-len(rows) // _BATCH))
    return [batches[number] for number in random.permutation(len(batches))]


def _steps(values: np.ndarray, step: float, dtype: type) -> np.ndarray:
    limit = np.iinfo(dtype).max
    return np.ascontiguousarray(np.rint(values / step).clip(-limit, limit), dtype)
