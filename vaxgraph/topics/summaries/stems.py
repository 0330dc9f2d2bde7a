"""Texts as stems, in Persian and English, with the core install alone."""

import polars as pl

from vaxgraph.nlp.text import fold, words
from vaxgraph.topics.lemmas import stop_words

# The topics leave these to Hazm's list, which the core install lacks.
_WRITTEN_PERSIAN = (
    "و در به از که این ان را با است برای یا بر نیز هر چه او انها خود وی دیگر همین چون اگر پس بین "
    "باید شود میشود کند میکند کنند میکنند کنید دارد دارند ندارد باشد هستند خواهد بی روی همان نباید"
)
_ENDING = r"^(\w{3,}?)(?:ing|ed|es|s|e|های|ها|رو|ی|ه)$"
_STEM_LETTERS = 6


def stems(texts: pl.Series) -> pl.Series:
    """Each text's content words, cut short enough for their forms to meet.

    >>> stems(pl.Series(["The vaccines worked, and vaccination works."])).to_list()
    [['vaccin', 'work', 'vaccin', 'work']]
    """
    stop, word = [*stop_words("en"), *_WRITTEN_PERSIAN.split()], pl.element()
    content = words(fold(texts)).list.filter(~word.is_in(stop) & word.str.contains(r"^\w\w"))
    return content.list.eval(word.str.replace(_ENDING, "${1}").str.head(_STEM_LETTERS))
