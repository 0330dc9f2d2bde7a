"""Large input files. Each is made in a process of its own, so no timing inherits its memory."""

import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

_TWEET_ID = re.compile(rb"(?<!\d)(1\d{18})(?!\d)")


def made_apart(make, *arguments):
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(make, *arguments).result()


def write_generated(path: Path, tweets: int, relevant_share: float = 0.7, seed: int = 11) -> Path:
    """A TWINT CSV of distinct Persian and English tweets."""
    from vaxgraph.demo import generate

    generate(tweets, seed=seed, relevant_share=relevant_share).write(path)
    return path


def keep_six_columns(path: Path) -> Path:
    """Cut a TWINT file down to what a plain export holds."""
    import polars as pl

    names = ["id", "user_id", "username", "created_at"]
    pl.read_csv(path, infer_schema=False).select(*names, text="tweet", lang="language").write_csv(
        path
    )
    return path


def split_off(path: Path, rows: int) -> tuple[Path, Path]:
    """Move the latest rows, and as many from all over the rest, into two files of their own."""
    import polars as pl

    table = pl.read_csv(path, infer_schema=False).sort(pl.col("id").cast(pl.Int64))
    latest, scattered = path.with_name("latest.csv"), path.with_name("scattered.csv")
    table.tail(rows).write_csv(latest)
    rest = table.head(-rows).sample(fraction=1, shuffle=True, seed=0)
    rest.head(rows).write_csv(scattered)
    rest.tail(-rows).write_csv(path)
    return latest, scattered


def write_repeated(path: Path, sample: Path, copies: int, header: bool = False) -> Path:
    """A real sample over and over with new ids, which keeps the true size and shape of a record."""
    text = sample.read_bytes().rstrip() + b"\n"
    with path.open("wb") as file:
        if header:
            first, _, text = text.partition(b"\n")
            file.write(first + b"\n")
        pieces = _TWEET_ID.split(text)
        ids = [int(piece) for piece in pieces[1::2]]
        for copy in range(copies):
            pieces[1::2] = [b"%d" % (each + copy) for each in ids]
            file.write(b"".join(pieces))
    return path
