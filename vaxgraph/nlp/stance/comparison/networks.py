"""The Bangladesh study's four networks, with its layer sizes."""

from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from itertools import chain, pairwise

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.comparison.variants import tokens
from vaxgraph.nlp.stance.encoder import best_device
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.guesses import guesses
from vaxgraph.nlp.stance.own.folds import assign_folds

_LONGEST = 64
_BATCH = 32
_DIMENSIONS = 100
_MOST_EPOCHS, _PATIENCE = 25, 5
# An epoch has few batches, so the running means of batch normalisation must follow fast.
_MOMENTUM = 0.3
# One training text in this many is kept back to say when to stop.
_STOPPING = 6


class _Recurrent(nn.Module):
    """Two layers, read at the last word. Packed sequences would be several times slower."""

    def __init__(self, sizes: tuple[int, int], ways: int, dimensions: int) -> None:
        super().__init__()
        self.first, self.second = (
            nn.ModuleList(nn.LSTM(into, size, batch_first=True) for _ in range(ways))
            for into, size in zip((dimensions, ways * sizes[0]), sizes, strict=True)
        )
        self.dropout, self.size = nn.Dropout(0.2), ways * sizes[1]

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        texts, places = torch.arange(len(words)), torch.arange(words.shape[1]).to(words.device)
        # Each text forwards and backwards, with its padding last. Either order undoes itself.
        orders = places, (lengths[:, None] - 1 - places) % len(places)
        ways = [(texts[:, None], order) for order in orders[: len(self.first)]]
        read = [lstm(words[way])[0][way] for lstm, way in zip(self.first, ways, strict=True)]
        words = self.dropout(torch.cat(read, dim=2))
        read = [lstm(words[way])[0] for lstm, way in zip(self.second, ways, strict=True)]
        return torch.cat(read, dim=2)[texts, lengths - 1]


class _Convolutional(nn.Module):
    size = 128

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.first = nn.Sequential(
            nn.Dropout1d(0.3), nn.Conv1d(dimensions, 256, 3, padding=1), nn.ReLU(), nn.Dropout(0.3)
        )
        self.second = nn.Sequential(nn.Conv1d(256, self.size, 3, padding=1), nn.ReLU())

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        return _largest(self.second(self.first(words.mT) * _inside(lengths)), lengths)


class _Temporal(nn.Module):
    """Causal, dilated, residual convolutions (Bai et al. 2018)."""

    size = 256

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.entry = nn.Sequential(nn.Dropout1d(0.3), nn.Conv1d(dimensions, self.size, 1))
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.ConstantPad1d((2 * gap, 0), 0.0),
                nn.Conv1d(self.size, self.size, 3, dilation=gap),
                nn.ReLU(),
            )
            for gap in (1, 2, 4)
        )
        # What all texts share would otherwise drown what tells them apart.
        self.centre = nn.BatchNorm1d(self.size, momentum=_MOMENTUM)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        found: Tensor = self.entry(words.mT)
        for block in self.blocks:
            found = found + block(found)
        centred: Tensor = self.centre(_largest(found, lengths))
        return centred


def _inside(lengths: Tensor) -> Tensor:
    """True at the places that are not padding."""
    return (torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None])[:, None]


def _largest(filters: Tensor, lengths: Tensor) -> Tensor:
    return filters.masked_fill(~_inside(lengths), -torch.inf).amax(dim=2)


# Each network's reader of word vectors, its dense layers and its dropout.
_NETWORKS: dict[
    str, tuple[Callable[[int], _Recurrent | _Convolutional | _Temporal], tuple[int, ...], float]
] = {
    "lstm": (partial(_Recurrent, (256, 128), 1), (128, 64), 0.2),
    "bilstm": (partial(_Recurrent, (100, 32), 2), (128, 64), 0.2),
    "cnn": (_Convolutional, (512, 256), 0.3),
    "tcn": (_Temporal, (512, 256, 128), 0.3),
}


class _Network(nn.Module):
    def __init__(self, name: str, words: list[list[str]], vectors: Mapping[str, Floats]) -> None:
        """Given vectors stay fixed. Without them, it learns those of the repeated `words`."""
        super().__init__()
        counts = Counter(chain.from_iterable(words))
        known = sorted(vectors or (word for word, count in counts.items() if count > 1))
        # Number 0, for padding and unknown words, is a vector of zeros.
        self.numbers = {word: number for number, word in enumerate(known, 1)}
        if vectors:
            table = torch.as_tensor(np.stack([vectors[word] for word in known]))
            table = nn.functional.pad(table, (0, 0, 1, 0))
            self.embedding = nn.Embedding(len(table), table.shape[1], _weight=table, _freeze=True)
        else:
            self.embedding = nn.Embedding(len(known) + 1, _DIMENSIONS, padding_idx=0)
            self.embedding.weight.data *= 0.1
        reader, dense, dropout = _NETWORKS[name]
        self.reader = reader(self.embedding.embedding_dim)
        self.head = nn.Sequential(nn.Dropout(dropout))
        for into, size in pairwise((self.reader.size, *dense)):
            self.head.extend([nn.Linear(into, size), nn.ReLU(), nn.Dropout(dropout)])
        self.head.append(nn.BatchNorm1d(dense[-1], momentum=_MOMENTUM))
        self.head.append(nn.Linear(dense[-1], len(STANCES)))

    def forward(self, texts: list[list[str]]) -> Tensor:
        rows = [torch.tensor([self.numbers.get(w, 0) for w in text[:_LONGEST]]) for text in texts]
        device = self.embedding.weight.device
        words = self.embedding(nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device))
        lengths = torch.tensor([len(row) for row in rows], device=device)
        scores: Tensor = self.head(self.reader(words, lengths))
        return scores

    @torch.no_grad()
    def scores(self, texts: list[list[str]]) -> Tensor:
        self.eval()
        return torch.cat([self(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])


def fit_and_guess(
    name: str, vectors: Mapping[str, Floats], seed: int, tweets: pl.DataFrame, others: pl.DataFrame
) -> pl.DataFrame:
    """Train until a part of `tweets` is labelled no better, and guess with the best epoch."""
    torch.manual_seed(seed)
    random, device = np.random.default_rng(seed), best_device()
    kept_back = assign_folds(tweets, _STOPPING, seed) == 0
    texts, checks = (tokens(tweets["text"].filter(rows)) for rows in (~kept_back, kept_back))
    targets = one_hot(tweets["stance"])
    balanced = torch.tensor(targets / targets.mean(axis=0), dtype=torch.float32, device=device)
    wanted, checked = balanced[(~kept_back).to_numpy()], balanced[kept_back.to_numpy()]
    network = _Network(name, texts, vectors).to(device)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    best, most, best_epoch = network.state_dict(), 0.0, 0
    for epoch in range(_MOST_EPOCHS):
        network.train()
        # Even batches, since normalising a last one of a single text would fail.
        for rows in np.array_split(random.permutation(len(texts)), -(-len(texts) // _BATCH)):
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(
                network([texts[row] for row in rows]), wanted[rows.tolist()]
            )
            torch.autograd.backward(loss)
            optimiser.step()
        # The probability given to the truth. The loss would favour a network that learnt nothing,
        # since these grow too sure long before they stop improving.
        right = float((network.scores(checks).softmax(dim=1) * checked).sum())
        if right > most:
            best, most, best_epoch = deepcopy(network.state_dict()), right, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    network.load_state_dict(best)
    return guesses(network.scores(tokens(others["text"])).cpu().numpy())
