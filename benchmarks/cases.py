"""The command lines that the matrix times, and the files and names that they need."""

import csv
import shlex
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import cycle
from pathlib import Path

from benchmarks.inputs import Input
from benchmarks.interfaces import COMMANDS, by_command, command_of
from benchmarks.scale import SPLIT
from vaxgraph.api.routes import QUICK, SLOW
from vaxgraph.core.vocabulary import STANCES

ROUTES = (*QUICK, *SLOW)
# A route is timed without options, unless it is here.
_REQUIRED = {
    "user": "{first_user}",
    "tweets": "--to {first_user}",
    "compare": f"--split {SPLIT}",
    "emotion-shift": f"--split {SPLIT}",
}
# Options that take another path through the code.
_VARIANTS = (
    "stance --by day --window 7",
    "emotion --second-pass",
    "classes --users",
    "classes --users --format table",
    "influencers --month 2021-03",
    "influencers --lang fa",
    "influencers --rank-by pagerank",
    "influencers --drop-coordinated",
    "tweets --class anti",
    "communities --by all",
    f"compare --split {SPLIT} --check",
)
ONLY_IN_PYTHON = ("to_pandas", "to_networkx", "to_igraph")
ONLY_OVER_HTTP = ("serve", "/health", "/openapi.json", "/")
ONLY_ON_NEO4J = ("query 'MATCH (u:User)-[:POSTED]->(t) RETURN t.month AS month, count(u) AS n'",)

# The lines of a sequence rest on those before them, or undo them. A command leaves its stages to
# the next, so an `annotate` after it shows that cost.
LOADING = ("ingest {files}", "annotate")
ON_NO_ENGINE = (
    ("init --study {scratch}/empty",),
    ("ingest {files} --dry-run",),
    ("classify {more}",),
    ("demo --study {scratch}/demo",),
    tuple(
        f"run {{files}} --split {SPLIT} --study {{scratch}}/run{note}" for note in ("", " # again")
    ),
)
_LABELLING = (
    "labels sample {scratch}/sample.csv",
    "labels import {filled_sample}",
    "annotate # after labels import",
)
# What the commands of a group need in the study.
PREPARING = {
    _LABELLING: ("labels", "models"),
    ("topics fit", "annotate # after topics fit", "topics summarise"): ("topics",),
}
WRITING = (
    ("annotate # with nothing to do",),
    (f"report --split {SPLIT} --out {{scratch}}/named.html",),
    (f"report --split {SPLIT} --out {{scratch}}/keyed.html --pseudonyms",),
    ("export {scratch}/network.gexf",),
    ("export {scratch}/tweets.parquet",),
    ("export {scratch}/tweets.csv --pseudonyms",),
    ("labels sample {scratch}/hard.xlsx --kind informative",),
    ("labels sheet 1 {scratch}/again.xlsx",),
    ("models compare --model svm",),
    (
        "models train --name {name}",
        "models use {name}",
        "annotate # after models use",
        "models use default",
        "models remove {name}",
        "annotate # after models use default",
    ),
    (
        "labels import {filled_sample} --rater second",
        "labels remove second",
        "annotate # after labels remove",
    ),
    ("topics rename 1 renamed",),
    ("topics factor 1 vaccine",),
    ("topics sheet {scratch}/words.csv", "topics score {filled_words}"),
    ("topics scorer {references}", "topics scorer --reset"),
    (
        "topics fit --method gsdmm --all-tweets --name {name}",
        "topics adopt",
        "topics adopt 1",
        "annotate # after topics adopt",
        "topics adopt --undo",
        "topics use lda-1",
        "topics remove {name}",
        "annotate # after topics use",
    ),
    ("ingest {more}", "influencers # after ingest"),
    ("forget {last_user}", "influencers # after forget"),
)
ENGINE = ("neo4j up", "neo4j down")
LEFT_OUT = {
    "labels ask": "its time is that of the server that it asks",
    "neo4j connect": "it needs a server of your own",
}


def reading(views: bool) -> Iterator[str]:
    for name in ROUTES:
        yield (line := f"{name} {_REQUIRED.get(name, '')}".strip())
        for option in COMMANDS[name].params:
            if views and option.name == "view":
                others = (view for view in option.type.choices if view != option.default)
                yield from (f"{line} --view {view}" for view in others)
        yield from (variant for variant in _VARIANTS if command_of(variant) == name)


def untimed() -> set[str]:
    """The commands that have neither a line here nor a reason to have none."""
    sequences = (ROUTES, ONLY_OVER_HTTP, ONLY_ON_NEO4J, ENGINE, *ON_NO_ENGINE, *PREPARING, *WRITING)
    timed = {command_of(line) for lines in sequences for line in lines}
    return COMMANDS.keys() - timed - LEFT_OUT.keys()


class Blanks:
    """Fills the braces of a line, and works out each value only when a line has it."""

    def __init__(self, source: Input, scratch: Path) -> None:
        self._source, self.scratch, self.name = source, scratch, f"timed-{time.time_ns()}"

    def __getitem__(self, name: str) -> str:
        return shlex.quote(str(getattr(self, name)))

    @property
    def files(self) -> Path:
        return self._source.files()[0]

    @cached_property
    def more(self) -> Path:
        return self._source.more(min(10_000, self._source.tweets // 10))

    @cached_property
    def _influencers(self) -> list[dict]:
        reply = by_command(self._source.study(), "influencers")
        if not reply.rows:
            raise SystemExit(f"The study has no influencers. {reply.problem}")
        return reply.rows

    @property
    def first_user(self) -> str:
        return max(self._influencers, key=lambda row: row["degree"])["user_id"]

    @property
    def last_user(self) -> str:
        return self._influencers[-1]["user_id"]

    @property
    def filled_sample(self) -> Path:
        """With made-up labels. It is kept, for a later run that draws no sample."""
        filled, sheet = self._source.folder / "made-up-labels.csv", self.scratch / "sample.csv"
        return _fill(sheet, filled, "stance", STANCES) if sheet.exists() else filled

    @property
    def filled_words(self) -> Path:
        return _fill(self.scratch / "words.csv", self.scratch / "answers.csv", "intruder", "ABC")

    @property
    def references(self) -> Path:
        """Our own summaries stand in for a user's."""
        path = self.scratch / "references.csv"
        rows = by_command(self._source.study(), "topics summaries").rows or []
        with path.open("w", encoding="utf-8", newline="") as file:
            written = ((row["topic"], row["summary"]) for row in rows)
            csv.writer(file).writerows([("topic", "reference"), *written])
        return path


def _fill(sheet: Path, filled: Path, column: str, answers: str | tuple[str, ...]) -> Path:
    with (
        sheet.open(encoding="utf-8-sig", newline="") as given,
        filled.open("w", encoding="utf-8", newline="") as file,
    ):
        rows = csv.DictReader(given)
        writer = csv.DictWriter(file, rows.fieldnames)
        writer.writeheader()
        writer.writerows(row | {column: answer} for row, answer in zip(rows, cycle(answers)))
    return filled
