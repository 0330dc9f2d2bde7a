"""Expand the phrase files into texts, many at a time."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

LANGUAGES = ("en", "fa")
# Above 1, a rule's earlier lines are drawn more often, as common words are.
_SKEW = 1.4
_SLOT = re.compile(r"(\{[\w.]+\})")


class Grammar:
    """Rules whose lines hold text and `{slots}` that name other rules.

    Rules and pieces of text are numbered, rules first, so that all texts are expanded together
    as one array of numbers and become strings only at the end.

    >>> grammar = Grammar({"greeting": ["hello {who}!"], "who": ["world"]})
    >>> grammar.expand(grammar.numbers(["greeting"])[:, None], np.random.default_rng(0))[0]
    'hello world!'
    """

    def __init__(self, rules: dict[str, list[str]]) -> None:
        self.rules = {name: number for number, name in enumerate(rules)}
        pieces = [""] * len(rules)
        lines: list[list[int]] = []
        for line in (line for choices in rules.values() for line in choices):
            lines.append([])
            for part in [part for part in _SLOT.split(line) if part] or [""]:
                if _SLOT.fullmatch(part):
                    lines[-1].append(self.rules[part[1:-1]])
                else:
                    lines[-1].append(len(pieces))
                    pieces.append(part)
        self._pieces = pa.array(pieces, pa.large_string())
        self._symbols = np.concatenate(lines).astype(np.int32)
        self._lengths = np.array([len(line) for line in lines], np.int32)
        self._line_starts = np.cumsum(self._lengths) - self._lengths
        self._choices = np.array([len(choices) for choices in rules.values()], np.int32)
        self._first_lines = np.cumsum(self._choices) - self._choices

    def numbers(self, names: Sequence[str]) -> NDArray[np.int32]:
        """Return the numbers of the named rules."""
        return np.array([self.rules[name] for name in names], np.int32)

    def expand(self, starts: NDArray[np.int32], rng: np.random.Generator) -> pl.Series:
        """Return one text for each row of rule numbers."""
        pieces, counts = self._resolve(starts.ravel(), rng)
        offsets = np.concatenate([[0], np.cumsum(counts.reshape(starts.shape).sum(axis=1))])
        texts = pa.LargeListArray.from_arrays(offsets, self._pieces.take(pieces))
        return pl.Series(pc.binary_join(texts, pa.scalar("", pa.large_string())))

    def _resolve(
        self, rules: NDArray[np.int32], rng: np.random.Generator
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Return the pieces of text that the rules lead to, and how many each one gave."""
        if not len(rules):
            return rules, np.zeros(0, np.int64)
        choice = (rng.random(len(rules)) ** _SKEW * self._choices[rules]).astype(np.int32)
        lines = self._first_lines[rules] + choice
        lengths = self._lengths[lines]
        firsts = np.cumsum(lengths) - lengths
        shifts = np.repeat(self._line_starts[lines] - firsts, lengths)
        symbols = self._symbols[shifts + np.arange(len(shifts))]

        slots = np.flatnonzero(symbols < len(self.rules))
        inner, inner_counts = self._resolve(symbols[slots], rng)
        counts = np.ones(len(symbols), np.int64)
        counts[slots] = inner_counts
        pieces = np.repeat(symbols, counts)
        pieces[pieces < len(self.rules)] = inner
        return pieces, np.add.reduceat(counts, firsts)


@cache
def grammar(lang: str) -> Grammar:
    """Return a language's phrases. Rules are named `table.key`, and those of `words` just `key`."""
    source = files("vaxgraph.demo").joinpath("phrases", f"{lang}.toml")
    tables = tomllib.loads(source.read_text(encoding="utf-8"))
    return Grammar(
        {
            f"{table}.{key}".removeprefix("words."): lines
            for table, rules in tables.items()
            for key, lines in rules.items()
        }
    )


def compose(
    recipes: Sequence[Sequence[str]],
    recipe: NDArray[np.integer],
    lang: NDArray[np.integer],
    rng: np.random.Generator,
) -> pl.Series:
    """Return a text for each row, from the rules that its recipe lists, in its language."""
    rows = [np.flatnonzero(lang == number) for number in range(len(LANGUAGES))]
    texts = []
    for code, chosen in zip(LANGUAGES, rows, strict=True):
        phrases = grammar(code)
        starts = np.stack([phrases.numbers(names) for names in recipes])
        texts.append(phrases.expand(starts[recipe[chosen]], rng))
    return pl.concat(texts).gather(np.argsort(np.concatenate(rows), kind="stable"))
