"""A stage's table of tweets, kept in pieces, so that memory is bounded and work is reused.

The pieces of all stages line up row for row. A piece's name ends in a digest of all that it rests
on, so after a load only the pieces that the load changed are worked on.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import polars as pl
import xxhash

from vaxgraph.pipeline.files import fingerprint, link_or_copy
from vaxgraph.pipeline.records import scan, write_cached

# The most tweets that are in memory at once.
ROUND = 4_000_000
# All that later stages are given of the corpus's pieces, and so all that a digest covers.
_READ_LATER = ("id", "record_id", "text", "file_lang", "collected", "on_subject", "own_stance")

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Piece:
    number: int
    rows: int
    digest: str

    @classmethod
    def at(cls, path: Path) -> Self:
        _, number, rows, digest = path.stem.split("-")
        return cls(int(number), int(rows), digest)

    def within(self, stage: Path) -> Path:
        return stage / f"piece-{self.number:07}-{self.rows}-{self.digest}.parquet"


def files_of(stage: Path) -> list[Path]:
    return sorted(path for path in stage.iterdir() if path.name.startswith("piece-"))


def write_first(stage: Path, number: int, tweets: pl.DataFrame) -> None:
    """Write a piece of the corpus."""
    tweets = tweets.with_columns(text_hash=pl.col("text").hash())
    content = tweets.select(pl.col(_READ_LATER).exclude("text"), "text_hash").hash_rows()
    piece = Piece(number, tweets.height, xxhash.xxh3_128_hexdigest(content.to_numpy().tobytes()))
    write_cached(tweets, piece.within(stage))


def extend(
    stages: Sequence[Path],
    into: Path,
    work: Callable[[pl.LazyFrame], pl.DataFrame],
    recipe: str,
    earlier: Iterable[Path],
) -> None:
    """Write the columns that `work` adds to those of the `stages`, of which the corpus is first.

    `recipe` names all else that they rest on. A piece that an `earlier` folder has is taken over.
    """
    known = {Piece.at(path).digest: path for stage in earlier for path in files_of(stage)}
    stale = []
    for paths in zip(*map(files_of, stages), strict=True):
        last = Piece.at(paths[-1])
        piece = replace(last, digest=fingerprint(last.digest, recipe))
        if piece.digest in known:
            link_or_copy(known[piece.digest], piece.within(into))
        else:
            stale.append((piece, paths))
    for chosen in rounds(stale, lambda each: each[0].rows):
        corpus, *later = (scan(*own) for own in zip(*(paths for _, paths in chosen), strict=True))
        added, start = work(pl.concat([corpus.select(_READ_LATER), *later], how="horizontal")), 0
        for piece, _ in chosen:
            write_cached(added.slice(start, piece.rows), piece.within(into))
            start += piece.rows
        del added


def rounds(items: Iterable[_Item], rows: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    """Gather neighbours while they hold no more than `ROUND` tweets together."""
    chosen: list[_Item] = []
    held = 0
    for item in items:
        if chosen and held + rows(item) > ROUND:
            yield chosen
            chosen, held = [], 0
        chosen.append(item)
        held += rows(item)
    if chosen:
        yield chosen
