"""Large input files. Each is made in a process of its own, so no timing inherits its memory."""

import re
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import click

_TWEET_ID = re.compile(rb"(?<!\d)(1\d{18})(?!\d)")

KINDS = {
    "generated": "as `demo` makes them",
    "hub": "one account is mentioned by everyone",
    "strangers": "every tweet is by a different user",
    "small-files": "in 5,000 files",
    "persian": "Persian only",
}
MOST_COPIES, SMALL_FILES = 26, 5000

work_option = click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    required=True,
    help="Keeps inputs, studies, environments and results for later runs.",
)


def apart() -> ProcessPoolExecutor:
    # Polars can hang in a forked process.
    return ProcessPoolExecutor(1, get_context("spawn"))


def made_apart(make, *arguments):
    with apart() as pool:
        return pool.submit(make, *arguments).result()


def kept(path: Path, write, *arguments) -> Path:
    """Call `write(path, *arguments)` apart, unless an earlier run finished that file or folder."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        made_apart(write, partial := path.with_name(f"{path.name}.partial"), *arguments)
        partial.rename(path)
    return path


@dataclass(frozen=True)
class Input:
    """Generated tweets as plain CSV, in a folder that also holds what is made from them."""

    work: Path
    tweets: int
    relevant: float
    kind: str = "generated"
    labelled: bool = False

    @property
    def folder(self) -> Path:
        name = f"{self.kind}-{self.tweets}-{self.relevant:.0%}".removesuffix("%")
        return self.work / (f"{name}-labelled" if self.labelled else name)

    def study(self, copies: int = 1) -> Path:
        return self.folder / f"study-{copies}"

    def made(self, name: str, writer: str, *arguments: object) -> Path:
        """A file that a function of `benchmarks.tables` writes from the table of these tweets."""
        drawn = (self.tweets, self.relevant, self.kind, self.labelled)
        table = kept(self.folder / "tweets.parquet", _write, "write_table", *drawn)
        return kept(self.folder / name, _write, writer, table, *arguments)

    def files(self, copies: int = 1) -> list[Path]:
        """Each copy has as many tweets, with ids, users and texts of its own."""
        if self.kind == "small-files":
            return [self.made(f"copy-{n}", "write_files", n, SMALL_FILES) for n in range(copies)]
        return [self.made(f"copy-{n}.csv", "write_copy", n) for n in range(copies)]

    def more(self, tweets: int, scattered: bool = False) -> Path:
        """Tweets that no earlier call gave, by the users of the first copy."""
        number = MOST_COPIES + len(list(self.folder.glob("more-*.csv")))
        return self.made(f"more-{number}.csv", "write_more", number, tweets, scattered)


def _write(path: Path, writer: str, *arguments: object) -> None:
    """Goes by name, so that only the process that writes has to import Polars."""
    from benchmarks import tables

    getattr(tables, writer)(path, *arguments)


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
