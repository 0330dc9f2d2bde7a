"""The light cleaning that transformers read."""

import polars as pl

from vaxgraph.nlp.text import normalise


def lightly_cleaned(texts: pl.Series) -> pl.Series:
    """Keep case, stop words and emoji; shorten links and handles; spell Persian in one way."""
    text = (
        pl.lit(texts)
        .str.replace_all(r"https?://\S+", "http")
        .str.replace_all(r"(?:@\w+\s*)+", "@user ")
        .str.replace_many({"&amp;": "&", "&gt;": ">", "&lt;": "<"})
    )
    persian = pl.when(text.str.contains(r"\p{Arabic}")).then(normalise(text)).otherwise(text)
    return pl.select(persian.str.replace_all(r"\s+", " ").str.strip_chars()).to_series()
