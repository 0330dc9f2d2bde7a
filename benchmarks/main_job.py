"""Time `run` from files to report, again with nothing new, and the analyses after it."""

import tempfile
from pathlib import Path

import click

from benchmarks.inputs import made_apart, write_generated
from benchmarks.timing import VAXGRAPH, timed


def job(name: str, study: Path, split: str, *arguments: object) -> None:
    for label in (name, f"{name}, again"):
        timed(label, VAXGRAPH, "run", *arguments, "--split", split, "--study", study)
    for analysis in (["status"], ["influencers"], ["stance"], ["compare", "--split", split]):
        timed(f"{name}, {analysis[0]}", VAXGRAPH, *analysis, "--study", study)


@click.command()
@click.option("--data", type=Path, help="The folder of real data, for the Congress corpus.")
@click.option("--tweets", multiple=True, default=[1_000_000], help="Sizes of generated studies.")
@click.option("--relevant", default=0.3, help="The share of generated tweets on vaccines.")
def main(data: Path | None, tweets: list[int], relevant: float) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if data:
            files = [
                *(data / "corpora/en-congress-timelines").glob("*.gz"),
                "--handle-from-filename",
            ]
            job("Congress", scratch / "congress", "2020-12-14", *files)
            job("Congress, all relevant", scratch / "all", "2020-12-14", *files, "--all-relevant")
        for size in tweets:
            path = made_apart(write_generated, scratch / "generated.csv", size, relevant)
            job(f"{size:,} generated", scratch / str(size), "2021-02-09", path)


if __name__ == "__main__":
    main()
