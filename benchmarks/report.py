"""Time the report beyond `compare`, and weigh it, on a generated study of relevant tweets."""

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
        asked = ("--split", "2021-02-09", *study)
        timed("ingest", VAXGRAPH, "ingest", path, *study)
        timed("annotate", VAXGRAPH, "annotate", *study)
        alone = timed("compare", VAXGRAPH, "compare", *asked).seconds
        for options in ([], ["--pseudonyms"]):
            seconds = timed(
                " ".join(["report", *options]), VAXGRAPH, "report", *options, *asked
            ).seconds
            megabytes = (study[1] / "report.html").stat().st_size / 1e6
            print(f"  {seconds - alone:.1f} s beyond compare, {megabytes:.2f} MB", flush=True)
        timed("report, up to date", VAXGRAPH, "report", "--pseudonyms", *asked)


if __name__ == "__main__":
    main()
