"""Time `coordination` beside coordination-network-toolkit, and check that their pairs are equal."""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import click

from benchmarks.environments import FOR_TWARC, environment
from benchmarks.inputs import made_apart
from benchmarks.timing import VAXGRAPH, timed

SECONDS, REPEATS = 60, 2
# Accounts, and how many times they all post one text within a minute: 50,000 tweets each time.
FLOODS = [(50_000, 1), (500, 1), (50_000, 3)]


def write_inputs(folder: Path, tweets: int, groups: int) -> int:
    """Generated tweets, and groups of 3 to 40 of their authors who copy 2 to 30 texts."""
    import numpy as np
    import polars as pl

    from vaxgraph.demo import generate

    posts = generate(tweets, seed=11).posts.filter(~pl.col("is_retweet"))
    posts = posts.select("id", "user_id", "created_at", "text", "lang")
    chance, authors, copies = np.random.default_rng(0), posts["user_id"].unique().sort(), []
    for _ in range(groups):
        members = authors.gather(chance.choice(len(authors), chance.integers(3, 41), replace=False))
        texts = posts[chance.integers(posts.height, size=chance.integers(2, 31))]
        copies.append(texts.drop("user_id").join(members.to_frame(), how="cross"))
    copied = pl.concat(copies)
    # Some copies come too late to match, and some differ only in case or in a mention.
    late = pl.duration(seconds=pl.Series(chance.integers(0, 2 * SECONDS, copied.height)))
    style, text = pl.Series(chance.integers(0, 3, copied.height)), pl.col("text")
    copied = copied.with_columns(
        id=(pl.int_range(pl.len()) + 10**18).cast(pl.String),
        created_at=pl.col("created_at") + late,
        text=pl.when(style == 0)
        .then(text)
        .when(style == 1)
        .then(text.str.to_uppercase())
        .otherwise("@someone  " + text),
    )
    posts = pl.concat([posts, copied.select(posts.columns)]).with_columns(
        pl.col("created_at").dt.truncate("1s")
    )
    posts.write_csv(folder / "ours.csv")
    nothing = pl.lit(None, pl.String)
    posts.select(
        message_id="id",
        user_id="user_id",
        username="user_id",
        repost_id=nothing,
        reply_id=nothing,
        message="text",
        timestamp=pl.col("created_at").dt.epoch("s"),
        urls=nothing,
    ).write_csv(folder / "peer.csv")
    return posts.height


def write_flood(path: Path, accounts: int, times: int) -> Path:
    import polars as pl

    n = pl.int_range(50_000 * times)
    pl.select(
        id=n + 10**18,
        user_id=n % accounts + 1000,
        created_at=pl.from_epoch(
            1_615_000_000 + n // 50_000 * 3600 + n.hash().mod(60).cast(pl.Int64)
        ),
        text=pl.lit("Refuse the vaccine today #no #to #jabs https://example.org/petition"),
        lang=pl.lit("en"),
    ).write_csv(path)
    return path


def load(path: Path) -> Path:
    study = path.with_suffix("")
    timed("  ingest", VAXGRAPH, "ingest", path, "--all-relevant", "--study", study)
    timed("  annotate", VAXGRAPH, "annotate", "--study", study)
    return study


def peer_pairs(folder: Path) -> tuple[dict[tuple[str, str], int], float]:
    """The peer, in an environment of its own and on every core."""
    programs = environment(folder / "peer", "coordination-network-toolkit", FOR_TWARC)
    database = folder / "peer.db"
    peer = [programs / "compute_networks", database]
    timed("  toolkit preprocess", *peer, "preprocess", "--format", "csv", folder / "peer.csv")
    options = ["--time_window", SECONDS, "--min_edge_weight", REPEATS]
    seconds = timed("toolkit compute co_tweet", *peer, "compute", "co_tweet", *options).seconds
    with closing(sqlite3.connect(database)) as stored:
        rows = stored.execute("SELECT * FROM co_tweet_network WHERE user_1 <> user_2")
        return {(source, target): weight for source, target, weight in rows}, seconds


@click.command()
@click.option("--tweets", default=1_000_000)
@click.option("--groups", default=100, help="How many groups are planted.")
@click.option("--floods/--no-floods", default=True)
def main(tweets: int, groups: int, floods: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(f"{made_apart(write_inputs, folder, tweets, groups):,} tweets")
        command = [VAXGRAPH, "coordination", "--format", "json", "--study"]
        study = load(folder / "ours.csv")
        rule = ["--signals", "text", "--seconds", SECONDS, "--repeats", REPEATS]
        ours = timed("coordination --view pairs", *command, study, "--view", "pairs", *rule)
        timed("coordination, groups on all signals", *command, study)
        found = {(row["source"], row["target"]): row["weight"] for row in json.loads(ours.output)}
        expected, seconds = peer_pairs(folder)
        if not found or found != expected:
            raise SystemExit(f"{len(found.items() ^ expected.items()):,} pairs differ")
        print(
            f"The same {len(found):,} pairs and weights, {seconds / ours.seconds:.1f} times as fast"
        )
        for accounts, times in FLOODS * floods:
            print(f"{accounts:,} accounts post 50,000 copies in a minute, {times} times")
            path = made_apart(
                write_flood, folder / f"flood-{accounts}-{times}.csv", accounts, times
            )
            rows = json.loads(timed("coordination", *command, load(path)).output)
            print(f"  groups of {[row['accounts'] for row in rows]}")


if __name__ == "__main__":
    main()
