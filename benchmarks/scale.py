"""Time `run` on a large study and on ten times as much, and 10,000 more tweets in each.

The inputs are plain CSV files of the same columns, one for each copy of the generated tweets.
"""

import json
import shutil
from pathlib import Path

import click

from benchmarks.inputs import MOST_COPIES, Input, work_option
from benchmarks.timing import VAXGRAPH, timed

PARTS = ("input", "run", "latest", "scattered")
SPLIT = "2021-02-09"


def run(label: str, source: Input, copies: int, study: Path) -> None:
    files = source.files(copies)
    shutil.rmtree(study, ignore_errors=True)
    job = timed(f"{label}, run", VAXGRAPH, "run", *files, "--split", SPLIT, "--study", study)
    (source.folder / f"run-{copies}.txt").write_text(str(job.seconds))
    if copies > 1 and (alone := source.folder / "run-1.txt").exists():
        ratio = job.seconds / float(alone.read_text())
        print(f"  {copies} times the input in {ratio:.1f} times the time", flush=True)
    asked = timed("  status", VAXGRAPH, "status", "--format", "json", "--study", study)
    [held] = json.loads(asked.output)
    print("  {tweets:,} tweets, {relevant:,} relevant, {users:,} users".format(**held), flush=True)
    if held["tweets"] != source.tweets * copies:
        raise SystemExit("The study does not hold every tweet.")


def update(label: str, file: Path, tweets: int, study: Path) -> None:
    options = ("--format", "json", "--study", study)
    steps = [
        timed("  ingest", VAXGRAPH, "ingest", file, *options),
        timed("  influencers", VAXGRAPH, "influencers", *options),
    ]
    print(
        f"{label}, to fresh influencers: {sum(step.seconds for step in steps):.1f} s, "
        f"{sum(step.cpu_seconds for step in steps):.1f} s of CPU, "
        f"{max(step.gigabytes for step in steps):.2f} GB",
        flush=True,
    )
    if (stored := json.loads(steps[0].output)[0]["stored"]) != tweets:
        raise SystemExit(f"{stored:,} of those tweets were new.")


@click.command(help=__doc__)
@work_option
@click.option("--tweets", default=3_500_000, help="In each copy.")
@click.option("--copies", type=click.IntRange(1, MOST_COPIES), multiple=True, default=[1, 10])
@click.option("--relevant", default=0.3, help="The share of the tweets on vaccines.")
@click.option("--more", default=10_000, help="The tweets of an update.")
@click.option(
    "--only",
    "parts",
    type=click.Choice(PARTS),
    multiple=True,
    default=PARTS[:3],
    help="`run` starts the study anew. The last two add the latest tweets, or some from every "
    "month, to the study that is there. Repeat it for more.",
)
def main(
    work: Path, tweets: int, copies: list[int], relevant: float, more: int, parts: list[str]
) -> None:
    source, more = Input(work, tweets, relevant), min(more, tweets)
    for count in copies:
        label, study = f"{tweets * count:,} tweets", source.study(count)
        if "input" in parts:
            size = sum(file.stat().st_size for file in source.files(count))
            print(f"{label}: {size / 1e9:.2f} GB of CSV", flush=True)
        if "run" in parts:
            run(label, source, count, study)
        for part in (part for part in PARTS[2:] if part in parts):
            if not study.exists():
                raise click.UsageError(f"There is no {study} yet. Add --only run.")
            file = source.more(more, scattered=part == "scattered")
            update(f"{label} and {more:,} {part}", file, more, study)


if __name__ == "__main__":
    main()
