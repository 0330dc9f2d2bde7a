"""Time `compare` on a generated study in which every tweet is relevant."""

import tempfile
from pathlib import Path

import click

from benchmarks.inputs import made_apart, write_generated
from benchmarks.timing import VAXGRAPH, timed


@click.command(help=__doc__)
@click.option("--tweets", default=1_000_000)
def main(tweets: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        path = made_apart(write_generated, Path(name) / "generated.csv", tweets, 1.0)
        study = ("--study", Path(name) / "study")
        timed("ingest", VAXGRAPH, "ingest", path, *study)
        timed("annotate", VAXGRAPH, "annotate", *study)
        for options in ([], ["--check"], ["--split", "2021-06-01"], ["--view", "robustness"]):
            label = " ".join(["compare", *options])
            timed(label, VAXGRAPH, "compare", "--split", "2021-02-09", *options, *study)


if __name__ == "__main__":
    main()
