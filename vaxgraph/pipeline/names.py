"""The ids and handles that tweets hold, before anyone knows who is who."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from vaxgraph.pipeline.identity import ROLE, named_users
from vaxgraph.pipeline.pieces import rounds

# A link such as https://medium.com/@name is matched whole, so its @ is not taken for a mention.
_LINK_OR_HANDLE = r"(?:https?://|www\.)\S*/@\S*|(?-u:\B)@[A-Za-z0-9_]+(?:[.-][A-Za-z0-9_]+)*[@…]?"


@dataclass(frozen=True)
class Names:
    """Those of some neighbouring tweets. Both tables have the tweet's `row`."""

    rows: range
    fields: pl.DataFrame
    written: pl.DataFrame

    @classmethod
    def of(cls, tweets: pl.DataFrame) -> Self:
        numbered = tweets.with_row_index("row").lazy()
        fields, written = pl.collect_all([named_users(numbered, "row"), _in_text(numbered)])
        return cls(range(tweets.height), fields, written)


def _in_text(tweets: pl.LazyFrame) -> pl.LazyFrame:
    """Only Twitter's texts are searched: other platforms shorten handles, and list them apart."""
    found, text = pl.col("found"), pl.col("text")
    to_another = pl.col("author_id").ne_missing(pl.col("reply_to_user_id"))
    return (
        tweets.filter(pl.col("platform") == "twitter", ~pl.col("is_retweet"))
        .filter(text.str.contains("@", literal=True))
        .select(
            *("row", "platform", "truncated"),
            at="created_at",
            answers=text.str.starts_with("@") & to_another,
            found=text.str.extract_all(_LINK_OR_HANDLE),
        )
        .explode("found")
        .filter(found.str.starts_with("@"), ~found.str.ends_with("@"))
        .select(
            *("row", "platform", "at", "answers"),
            role=pl.lit("mention", ROLE),
            handle=found.str.strip_chars("@…").str.to_lowercase(),
            maybe_cut=pl.col("truncated") & found.str.ends_with("…"),
        )
    )


class NameSpool:
    """The names of every piece, to go through again and again. With `spill` they wait on disk."""

    def __init__(self, scratch: Path, spill: bool) -> None:
        self._scratch, self._spill = scratch, spill
        self._held: dict[int, Names | Path] = {}
        self._rows: dict[int, int] = {}

    def add(self, number: int, names: Names) -> None:
        self._rows[number], path = len(names.rows), self._scratch / f"names-{number}"
        if self._spill:
            path.write_bytes(pickle.dumps(names))
        self._held[number] = path if self._spill else names

    def __iter__(self) -> Iterator[Names]:
        """A round at a time, with rows numbered through the whole corpus."""
        end = 0
        for numbers in rounds(sorted(self._rows), self._rows.__getitem__):
            start, fields, written = end, [], []
            for number in numbers:
                held = self._held[number]
                names = pickle.loads(held.read_bytes()) if isinstance(held, Path) else held
                fields.append(names.fields.with_columns(pl.col("row") + end))
                written.append(names.written.with_columns(pl.col("row") + end))
                end += self._rows[number]
            yield Names(range(start, end), pl.concat(fields), pl.concat(written))
