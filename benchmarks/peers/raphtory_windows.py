"""Each month's top users on Raphtory's loaded graph: TIES.parquet QUESTIONS.json REPEATS.

It gives degrees only: no interactions to decide between equals, no handles and no classes. Layers
slow it down, so each question gets a graph with only the layers that it needs.
"""

import json
import sys
import time
from datetime import UTC, datetime
from functools import cache

import pandas as pd
from ranking import TOP
from raphtory import Graph

source, questions, repeats = sys.argv[1:]
LAYERS = {"ties": "kind", "lang": "lang"}
times = pd.to_datetime(pd.read_parquet(source, columns=["created_at"])["created_at"], unit="ms")
MONTHS = pd.period_range(times.min(), times.max(), freq="M")


@cache
def loaded(layers: str | None) -> Graph:
    graph = Graph()
    graph.load_edges(source, time="created_at", src="user_id", dst="target", layer_col=layers)
    # Its progress bar ends no line.
    print(file=sys.stderr)
    return graph


def milliseconds(day: str) -> int:
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() * 1000)


def windows(asked: dict) -> dict[str, tuple[int, int]]:
    found = {}
    for month in MONTHS:
        start = max(f"{month}-01", asked.get("since", ""))
        end = min(f"{month + 1}-01", asked.get("until", "9999"))
        if start < end and asked.get("month") in (None, str(month)):
            found[str(month)] = milliseconds(start), milliseconds(end)
    return found


results = {}
for name, asked in json.loads(questions).items():
    option = next((option for option in LAYERS if option in asked), None)
    graph, periods, seconds = loaded(LAYERS.get(option)), windows(asked), []
    for _ in range(1 + int(repeats)):
        start = time.perf_counter()
        view = graph.layer(asked[option]) if option else graph
        rows = [
            {"month": month, "user_id": node.name, "degree": degree}
            for month, window in periods.items()
            for node, degree in view.window(*window).nodes.degree().top_k(TOP).items()
            if degree
        ]
        seconds.append(time.perf_counter() - start)
    results[name] = {"seconds": seconds, "rows": rows}
print(json.dumps(results))
