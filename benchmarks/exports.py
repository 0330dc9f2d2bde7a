"""Time each export of a generated study in which every tweet is relevant."""

import tempfile
from pathlib import Path

import click

from benchmarks.inputs import made_apart, write_generated
from benchmarks.timing import VAXGRAPH, timed

EXPORTS = [
    "network.gexf",
    "network.gexf --pseudonyms",
    "network.graphml",
    "tweets.csv",
    "tweets.csv --pseudonyms",
    "tweets.parquet",
    "tweets.ids",
    "users.csv --table users",
    "users.xlsx --table users",
    "ties.csv --table ties",
]


@click.command(help=__doc__)
@click.option("--tweets", default=1_000_000)
def main(tweets: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = made_apart(write_generated, folder / "generated.csv", tweets, 1.0)
        study = ("--study", folder / "study")
        timed("ingest", VAXGRAPH, "ingest", source, *study)
        timed("annotate", VAXGRAPH, "annotate", *study)
        for export in EXPORTS:
            file, *options = export.split()
            printed = timed(export, VAXGRAPH, "export", folder / file, *options, *study).output
            counts = " ".join(printed.split()[-4:])
            print(f"  {counts}, {(folder / file).stat().st_size / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
