"""Time `ingest` on a million rows of each kind of file, beside twarc-csv, and on a 10 GB file."""

import json
import shutil
import tempfile
from pathlib import Path

import click

from benchmarks.environments import FOR_TWARC, environment
from benchmarks.inputs import keep_six_columns, made_apart, write_generated, write_repeated
from benchmarks.timing import VAXGRAPH, timed

# The sample of each nested format, and how many tweets it holds.
NESTED = {
    "API v1.1 stream": ("twitter-v1/api-stream-small.json", 75),
    "twarc2 paged": ("twarc2-paged/brexit.jsonl", 100),
}


def ingest(label: str, path: Path, rows: int) -> float:
    study = path.with_name("study")
    label = f"{label} ({rows:,} rows, {path.stat().st_size / 1e9:.1f} GB)"
    timing = timed(label, VAXGRAPH, "ingest", path, "--study", study, "--format", "json", rows=rows)
    [counts] = json.loads(timing.output)
    assert counts["rows"] == rows and counts["stored"] > 0.9 * rows, counts
    shutil.rmtree(study)
    return timing.seconds


def twarc_csv(path: Path, rows: int) -> float:
    """The peer, in an environment of its own."""
    programs = environment(path.with_name("peer"), "twarc-csv", FOR_TWARC, "pandas<3")
    command = [programs / "twarc2", "--bearer-token", "unused", "--log", path.with_name("log")]
    converted = path.with_name("peer.csv")
    return timed(
        "twarc-csv", *command, "csv", "--hide-progress", path, converted, rows=rows
    ).seconds


@click.command()
@click.option("--data", type=Path, required=True, help="The folder of real data, for its samples.")
@click.option("--rows", default=1_000_000)
@click.option("--peer-rows", default=1_000_000, help="The size of the file that both read.")
@click.option("--gigabytes", default=10.0, help="The size of the memory test's file; 0 skips it.")
def main(data: Path, rows: int, peer_rows: int, gigabytes: float) -> None:
    def repeated(sample: str, each: int, wanted: int) -> int:
        made_apart(write_repeated, path, data / "formats" / sample, wanted // each)
        return wanted // each * each

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "input"
        ingest("TWINT CSV", made_apart(write_generated, path, rows), rows)
        ingest("Six-column CSV", made_apart(keep_six_columns, path), rows)
        for name, (sample, each) in NESTED.items():
            ingest(name, path, repeated(sample, each, rows))
        if peer_rows:
            count = repeated(*NESTED["twarc2 paged"], peer_rows)
            ours = ingest("twarc2 paged", path, count)
            print(f"{twarc_csv(path, count) / ours:.1f} times as fast as twarc-csv")
        if gigabytes:
            sample = data / "formats/twint-csv/twint_ukraine.csv"
            copies = int(gigabytes * 1e9 / sample.stat().st_size) + 1
            ingest(
                "TWINT CSV", made_apart(write_repeated, path, sample, copies, True), copies * 300
            )


if __name__ == "__main__":
    main()
