"""The verdicts of `compare` on real data: Congress with shuffled blocks, and the 2010 midterms."""

import gzip
import tempfile
from datetime import date
from pathlib import Path

import click
import numpy as np
import polars as pl

from vaxgraph import Study
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import BLOCK_DAYS
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.verdicts.blocks import cut
from vaxgraph.queries.verdicts.decide import CHANGED, Finding, decide, verdict_of
from vaxgraph.queries.verdicts.series import block_series

DATES = (date(2020, 12, 14), date(2021, 6, 1))
SHUFFLES = 200
_SHOWN = ["measure", "before", "after", "verdict", "step", "low", "high", "block_days", "picture"]


def congress(data: Path, folder: Path, all_relevant: bool) -> Study:
    study, corpus = Study(folder), data / "corpora" / "en-congress-timelines"
    study.ingest(*corpus.glob("*.gz"), handle_from_filename=True, all_relevant=all_relevant)
    roster = pl.read_csv(next(corpus.glob("roster/*.csv")), separator=";", encoding="utf8-lossy")
    handle = pl.col("Twitter").str.strip_chars("@ ")
    study.ingest(roster.select(handle=handle, party="Party").filter(pl.col("handle") != "x"))
    return study


def shuffled_blocks(study: Study, split: date, attribute: str | None) -> None:
    """Put the real blocks in random order, so that any `changed` is a false alarm."""
    with Pipeline(StudyFolder(study.path)).context() as (context, _):
        [activity] = Question(context, Slice(), [split], attribute=attribute).activities()
    rng = np.random.default_rng(0)
    for blocks in (cut(activity, days) for days in BLOCK_DAYS):
        if not blocks.enough:
            continue
        series, alarms, tested = block_series(activity, blocks, thin="always"), 0, set()
        for order in (rng.permutation(len(blocks)) for _ in range(SHUFFLES)):
            [found] = decide([(blocks, {name: row[order] for name, row in series.items()})])
            alarms += CHANGED in map(verdict_of, found.values())
            tested |= {name for name, each in found.items() if isinstance(each, Finding)}
        print(f"  {blocks}, {sorted(tested)}: changed in {alarms} of {SHUFFLES} shuffles")


def midterms(data: Path, folder: Path) -> Study:
    """Conover's two networks as tweets. Each numbers its users anew, so ids carry its name."""
    study = Study(folder)
    for kind, field in (("retweet", "retweet_of_user_id"), ("mention", "reply_to_user_id")):
        nodes, edges = (
            [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
            for path in (data / f"networks/conover-2010/{kind}.{x}.gz" for x in ("nodes", "edges"))
        )
        tweets = [
            {
                "id": f"{kind}{n}",
                "user_id": kind + row[0],
                field: kind + row[1],
                "created_at": row[4],
            }
            | {"text": " ".join(row[5:]) or "-", "lang": "und", "is_retweet": kind == "retweet"}
            for n, row in enumerate(edges)
        ]
        sides = [{"user_id": kind + user, "side": side} for user, side in nodes if side != "-"]
        study.ingest(pl.DataFrame(tweets), pl.DataFrame(sides), all_relevant=True)
    return study


@click.command(help=__doc__)
@click.option("--data", type=Path, required=True, help="The folder of real data.")
@click.option("--keep", type=Path, help="Keep the studies here.")
def main(data: Path, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        for name, all_relevant in (("vaccines", False), ("all", True)):
            study = congress(data, folder / name, all_relevant)
            for split in DATES:
                for attribute in (None, "party"):
                    print(f"Congress, {name}, {split}, homophily by {attribute or 'stance'}")
                    print(study.compare(split, attribute=attribute)[_SHOWN].to_string())
                    shuffled_blocks(study, split, attribute)
        study = midterms(data, folder / "midterms")
        for kind in ("retweet", "reply"):
            table = study.compare("2010-10-08", attribute="side", ties=kind, threshold=1)
            print(f"Midterms, {kind}")
            print(table[[*_SHOWN, "tested_before", "tested_after"]].to_string())


if __name__ == "__main__":
    main()
