"""Time `/influencers` on both engines: alone, from 32 clients, and while tweets are ingested."""

import asyncio
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.inputs import made_apart, split_off, write_generated
from benchmarks.interfaces import serving
from benchmarks.timing import VAXGRAPH, timed

CLIENTS, SECONDS, MORE, LONGEST = 32, 10, 10_000, 100
OTHERS = ("/status", "/stance", "/classes", "/influencers?lang=fa")


class Client:
    """One connection that stays open. httpx would take more of the two cores than the server."""

    def __init__(self, port: int) -> None:
        self._port = port
        self.statuses: Counter[int] = Counter()
        self.seconds: list[float] = []

    async def __aenter__(self) -> "Client":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._writer.close()

    async def get(self, target: str) -> bytes:
        start = time.perf_counter()
        self._writer.write(f"GET {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        head = await self._reader.readuntil(b"\r\n\r\n")
        body = await self._reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        self.seconds.append(time.perf_counter() - start)
        self.statuses[int(head.split()[1])] += 1
        return body


def report(label: str, clients: list[Client], elapsed: float) -> None:
    seconds = [each for client in clients for each in client.seconds]
    failed = sum((client.statuses for client in clients), Counter())
    del failed[200]
    cuts = statistics.quantiles(seconds, n=100)
    print(
        f"{label}: {len(seconds):,} requests in {elapsed:.1f} s, {len(seconds) / elapsed:,.0f} a "
        f"second, median {cuts[49] * 1000:.1f} ms, p95 {cuts[94] * 1000:.1f} ms, "
        f"errors {dict(failed) or 0}",
        flush=True,
    )


async def crowd(label: str, port: int, targets: list[str], going: Callable[[], bool]) -> None:
    async def ask(seed: int) -> Client:
        draw = random.Random(seed)
        async with Client(port) as client:
            while going():
                await client.get(draw.choice(targets))
        return client

    start = time.perf_counter()
    report(label, await asyncio.gather(*map(ask, range(CLIENTS))), time.perf_counter() - start)


async def measure(engine: str, port: int, study: Path, more: Path) -> None:
    async with Client(port) as client:
        months = {row["month"] for row in json.loads(await client.get("/influencers?top=1"))}
        for target in OTHERS:
            await client.get(target)
            print(f"{engine}, {target}, first time: {client.seconds[-1]:.2f} s")
    tops = range(1, LONGEST + 1)
    targets = [f"/influencers?month={month}&top={top}" for month in sorted(months) for top in tops]
    for label in ("each month and top for the first time", "again"):
        async with Client(port) as client:
            for target in targets:
                await client.get(target)
        report(f"{engine}, one client, {label}", [client], sum(client.seconds))

    until = time.monotonic() + SECONDS
    await crowd(f"{engine}, {CLIENTS} clients", port, targets, lambda: time.monotonic() < until)

    async def take_in() -> None:
        start = time.perf_counter()
        ingest = await asyncio.create_subprocess_exec(
            VAXGRAPH, "ingest", more, "--study", study, stdout=subprocess.DEVNULL
        )
        if await ingest.wait():
            raise SystemExit("ingest failed")
        stored = time.perf_counter()
        async with Client(port) as client:
            while json.loads(await client.get("/health"))["study"] != "current":
                await asyncio.sleep(0.2)
        later = time.perf_counter() - stored
        print(f"{engine}, ingest: {stored - start:.1f} s, and served {later:.1f} s after its end")

    taking = asyncio.create_task(take_in())
    label = f"{engine}, {CLIENTS} clients, from an ingest until it is served"
    await crowd(label, port, targets, lambda: not taking.done())
    await taking


@click.command(help=__doc__)
@click.option("--tweets", default=1_000_000)
@click.option("--engine", "engines", multiple=True, default=["embedded", "neo4j"])
def main(tweets: int, engines: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        more = min(MORE, tweets // 10)
        path = made_apart(write_generated, Path(name) / "generated.csv", tweets + 2 * more)
        additions = made_apart(split_off, path, more)
        study = Path(name) / "study"
        timed("ingest", VAXGRAPH, "ingest", path, "--study", study)
        timed("annotate", VAXGRAPH, "annotate", "--study", study)
        try:
            for engine, addition in zip(engines, additions, strict=False):
                if engine == "neo4j":
                    timed("neo4j up", VAXGRAPH, "neo4j", "up", "--study", study)
                with serving(study) as (port, seconds):
                    print(f"{engine}, start: {seconds:.1f} s")
                    asyncio.run(measure(engine, port, study, addition))
        finally:
            timed("neo4j down", VAXGRAPH, "neo4j", "down", "--study", study)


if __name__ == "__main__":
    main()
