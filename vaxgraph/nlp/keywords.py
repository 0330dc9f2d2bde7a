"""The keyword and brand files, and words that suggest a missing keyword."""

from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.terms import TermGroups, read_toml, term_groups
from vaxgraph.nlp.text import words

DEFAULT_KEYWORDS = Path(__file__).with_name("keywords.toml")
DEFAULT_BRANDS = Path(__file__).with_name("brands.toml")

_FEWEST_RELEVANT = 3
_BATCH = 100_000


def load_keywords(path: Path) -> TermGroups:
    """Read the keywords that make a tweet relevant, one group for each."""
    keywords = _load(path, "keywords", beside="context")
    if not keywords.names:
        raise InputError(f'{path} has no keywords. Add a line such as vaccine = ["vaccin*"].')
    return keywords


def load_context(path: Path) -> TermGroups:
    """Read the keyword file's second list, among whose tweets the relevant share can be given."""
    return _load(path, "context", beside="keywords")


def load_brands(path: Path) -> TermGroups:
    """Read the brands, one group for each. They are meant for relevant tweets."""
    return _load(path, "brands")


def suggest_keywords(relevant_folded: pl.Series, other_folded: pl.Series, top: int) -> pl.DataFrame:
    """Rank the words that are typical of relevant texts and yet occur in others.

    `relevant` and `other` count the texts that hold the word. `score` is the lower end of the
    95% interval of its log odds ratio (Woolf's, with a half added to each count), so that a rare
    word needs more evidence. Only words that score above 0 are listed.
    """
    counts = _texts_per_word(relevant_folded, "relevant").join(
        _texts_per_word(other_folded, "other"), on="word"
    )
    relevant, other = pl.col("relevant"), pl.col("other")
    a, b = relevant + 0.5, len(relevant_folded) - relevant + 0.5
    c, d = other + 0.5, len(other_folded) - other + 0.5
    score = (a * d / (b * c)).log() - 1.96 * (1 / a + 1 / b + 1 / c + 1 / d).sqrt()
    return (
        counts.with_columns(score=score)
        .filter(relevant >= _FEWEST_RELEVANT, pl.col("score") > 0)
        .filter(~pl.col("word").str.contains("^[0-9]+$"))
        .sort("score", "word", descending=[True, False])
        .head(top)
    )


def _texts_per_word(folded: pl.Series, name: str) -> pl.DataFrame:
    batches = (folded.slice(start, _BATCH) for start in range(0, len(folded) or 1, _BATCH))
    counts = [
        words(batch).list.unique().explode().drop_nulls().alias("word").value_counts(name=name)
        for batch in batches
    ]
    return pl.concat(counts).group_by("word").agg(pl.col(name).cast(pl.Int64).sum())


def _load(path: Path, table: str, beside: str = "") -> TermGroups:
    document = read_toml(path)
    for name, value in document.items():
        if name not in (table, beside) or not isinstance(value, dict):
            raise InputError(
                f"{path}: {name!r} is out of place. Put each list under the line [{table}]."
            )
    return term_groups(path, document.get(table, {}))
