"""Time `neo4j up` and two updates, beside loading the same graph with batched MERGE."""

import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import click
import neo4j

from benchmarks.inputs import made_apart, split_off, write_generated
from benchmarks.timing import VAXGRAPH, timed

MORE = 10_000
BATCH = 10_000


def batched_merge(study: Path, home: Path) -> float:
    """The usual way: UNWIND and MERGE under constraints. Only the writes are timed."""
    from vaxgraph.graph.local import LocalServer
    from vaxgraph.graph.schema import KINDS, Node
    from vaxgraph.pipeline.folder import StudyFolder
    from vaxgraph.pipeline.stages import Pipeline
    from vaxgraph.pipeline.tables import all_tables

    state = Pipeline(StudyFolder(study)).update("topics")
    tables = {kind: table.collect() for kind, table in all_tables(state, state.derived()).items()}
    server, seconds = LocalServer(home), 0.0
    try:
        with neo4j.GraphDatabase.driver(
            server.start().address, auth=server.credentials()
        ) as driver:
            for kind in KINDS:
                if isinstance(kind, Node):
                    unique = f"FOR (x:{kind.name}) REQUIRE x.{kind.key} IS UNIQUE"
                    driver.execute_query(f"CREATE CONSTRAINT {unique}")
                    merge = f"MERGE (x:{kind.name} {{{kind.key}: row.{kind.key}}}) SET x += row"
                else:
                    same = ", ".join(f"{name}: row.{name}" for name in kind.qualifiers)
                    merge = f"""
                        MATCH (s:{kind.source.name} {{{kind.source.key}: row.source}})
                        MATCH (t:{kind.target.name} {{{kind.target.key}: row.target}})
                        MERGE (s)-[x:{kind.name} {{{same}}}]->(t)
                        SET x += row {{.*, source: null, target: null}}"""
                for batch in tables[kind].iter_slices(BATCH):
                    rows = [{k: _plain(v) for k, v in row.items()} for row in batch.to_dicts()]
                    start = time.perf_counter()
                    driver.execute_query(f"UNWIND $rows AS row {merge}", rows=rows)
                    seconds += time.perf_counter() - start
    finally:
        server.stop()
    rows = sum(map(len, tables.values()))
    print(f"batched MERGE of {rows:,} nodes and relationships: {seconds:.1f} s")
    return seconds


def _plain(value: object) -> object:
    return value.astimezone(UTC) if isinstance(value, datetime) else value


@click.command()
@click.option("--tweets", default=1_000_000)
@click.option("--relevant", default=1.0, help="The share of the tweets that get annotated.")
@click.option("--peer/--no-peer", default=True, help="Also time batched MERGE.")
def main(tweets: int, relevant: float, peer: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        study = ("--study", scratch / "study")
        path = made_apart(write_generated, scratch / "all.csv", tweets + 2 * MORE, relevant)
        updates = made_apart(split_off, path, MORE)
        timed("ingest", VAXGRAPH, "ingest", path, *study)
        timed("annotate", VAXGRAPH, "annotate", *study)
        try:
            ours = timed("neo4j up", VAXGRAPH, "neo4j", "up", *study).seconds
            for analysis in (["influencers"], ["stance"], ["compare", "--split", "2021-02-09"]):
                timed(analysis[0], VAXGRAPH, *analysis, *study)
            for update in updates:
                steps = (["ingest", update], ["influencers"])
                seconds = sum(timed(step[0], VAXGRAPH, *step, *study).seconds for step in steps)
                print(f"{MORE:,} {update.stem} tweets, to fresh influencers: {seconds:.1f} s")
        finally:
            timed("neo4j down", VAXGRAPH, "neo4j", "down", *study)
        if peer:
            timed("embedded graph", VAXGRAPH, "influencers", *study)
            merged = made_apart(batched_merge, study[1], scratch / "peer")
            print(f"{merged / ours:.1f} times as fast as batched MERGE")


if __name__ == "__main__":
    main()
