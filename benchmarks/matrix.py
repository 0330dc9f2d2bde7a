"""Time every command, and each that only reads also in Python and over HTTP, on either engine.

The study is kept, with the labels, topics and tweets that the writing commands add, and so is its
cache: the first interface to ask pays for what a command stores. A command's CPU time leaves out
Neo4j's. Each timing is printed as it comes, and appended to matrix.csv in the --work folder.
"""

import csv
import shutil
import signal
import tempfile
from collections.abc import Iterable
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import click

from benchmarks import cases
from benchmarks.inputs import KINDS, Input, work_option
from benchmarks.interfaces import Ask, Reply, by_command, in_python, over_http

ENGINES, INTERFACES = ("embedded", "neo4j"), ("command", "python", "http")
PARTS = ("reading", "writing", "standalone")
_MEASURES = ("seconds", "cpu_seconds", "gigabytes")


@dataclass(frozen=True)
class Choice:
    interfaces: tuple[str, ...]
    parts: tuple[str, ...]
    commands: tuple[str, ...]
    skipped: tuple[str, ...]
    views: bool
    again: bool
    limit: float | None

    def lines(self, lines: Iterable[str]) -> list[str]:
        def among(line: str, names: tuple[str, ...]) -> bool:
            return f"{line} ".startswith(tuple(f"{name} " for name in names))

        wanted = (line for line in lines if not self.commands or among(line, self.commands))
        return [line for line in wanted if not among(line, self.skipped)]

    def sequences(self, part: str, sequences: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """Whole ones. A line with a comment only follows another, so it does not decide."""
        chosen = []
        for lines in sequences if part in self.parts else ():
            own = [line for line in lines if "#" not in line] or lines
            skips_none = replace(self, commands=()).lines(own) == list(own)
            chosen += [lines] if self.lines(own) and skips_none else []
        return chosen


@dataclass
class Matrix:
    source: Input
    choice: Choice
    rows: list[dict] = field(default_factory=list)

    def measure(self, engine: str) -> None:
        choice, study = self.choice, self.source.study()
        with tempfile.TemporaryDirectory(dir=self.source.folder, prefix="scratch-") as scratch:
            self._engine, self._blanks = engine, cases.Blanks(self.source, Path(scratch))
            reading = choice.lines(cases.reading(choice.views)) * ("reading" in choice.parts)
            writing = choice.sequences("writing", cases.WRITING)
            for lines in choice.sequences("standalone", cases.ON_NO_ENGINE) * (not self.rows):
                self._in_turn(lines)
            if {"reading", "writing"}.isdisjoint(choice.parts):
                return
            if not study.exists() and not self._in_turn(cases.LOADING, "embedded"):
                shutil.rmtree(study, ignore_errors=True)
                return
            with self._on_engine() as started:
                if started:
                    self._prepare([*reading, *(line for lines in writing for line in lines)])
                    if "reading" in choice.parts:
                        self._read(reading)
                    for lines in writing:
                        self._in_turn(lines)

    @contextmanager
    def _on_engine(self):
        up, down = cases.ENGINE
        try:
            yield self._engine == "embedded" or self._in_turn([up])
        finally:
            if self._engine == "neo4j":
                self._in_turn([down])

    def _prepare(self, coming: list[str]) -> None:
        """Run what is chosen for its own sake, and what a coming line needs and the study lacks."""
        # In the study, so that it goes when another benchmark starts that anew.
        receipt = self.source.study() / "prepared.txt"
        done = receipt.read_text().split() if receipt.exists() else []
        for lines, groups in cases.PREPARING.items():
            needed = groups[0] not in done and any(line.startswith(groups) for line in coming)
            if (needed or self.choice.sequences("writing", [lines])) and self._in_turn(lines):
                receipt.write_text(" ".join(done := [*done, groups[0]]))

    def _read(self, lines: list[str]) -> None:
        choice, study = self.choice, self.source.study()
        queries = choice.lines(cases.ONLY_ON_NEO4J) * (self._engine == "neo4j")
        if "command" in choice.interfaces:
            failed = {line for line in [*lines, *queries] if not self._in_turn([line], limit=True)}
            # Nothing could stop them in the other interfaces.
            lines = [line for line in lines if line not in failed]
        lines = [line for line in lines if "--format" not in line]
        for name, interface, asked in (
            ("python", in_python, [*lines, *queries, *choice.lines(cases.ONLY_IN_PYTHON)]),
            ("http", over_http, [*lines, *choice.lines(cases.ONLY_OVER_HTTP)]),
        ):
            if name in choice.interfaces and asked:
                with interface(study) as ask:
                    for line in asked:
                        self._ask(self._engine, name, ask, line)
                        if choice.again and line != "serve":
                            self._ask(self._engine, f"{name} again", ask, line)

    def _in_turn(self, lines: Iterable[str], engine: str = "", limit: bool = False) -> bool:
        """By command, until one fails."""
        ask = partial(by_command, self.source.study(), limit=self.choice.limit if limit else None)
        return all(self._ask(engine or self._engine, "command", ask, line) for line in lines)

    def _ask(self, engine: str, interface: str, ask: Ask, line: str) -> bool:
        reply = ask(line.format_map(self._blanks))
        self._record(engine, interface, line.replace("{scratch}/", ""), reply)
        return not reply.problem

    def _record(self, engine: str, interface: str, line: str, reply: Reply) -> None:
        source, values = self.source, (getattr(reply, name) for name in _MEASURES)
        measures = [None if value is None else round(value, 4) for value in values]
        row = {"kind": source.kind, "tweets": source.tweets, "relevant": source.relevant}
        row |= {"engine": engine, "interface": interface, "line": line}
        row |= dict(zip(_MEASURES, measures, strict=True)) | {"problem": reply.problem}
        self.rows.append(row)
        with (source.work / "matrix.csv").open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([row.values()] if file.tell() else [row, row.values()])
        cells = (
            f"{'':14}" if value is None else f"{value:8.3f} {unit:5}"
            for value, unit in zip(measures, ("s", "s CPU", "GB"), strict=True)
        )
        failure = reply.problem and f"  FAILED, {reply.problem}"
        print(f"{engine:9}{interface:13}{''.join(cells)}{line}{failure}", flush=True)

    def table(self) -> str:
        """Seconds, with the slowest line first."""
        columns = list(dict.fromkeys((row["engine"], row["interface"]) for row in self.rows))
        lines: dict[str, dict] = {}
        for row in sorted(self.rows, key=lambda row: -row["seconds"]):
            cell = "failed" if row["problem"] else f"{row['seconds']:.3f}"
            lines.setdefault(row["line"], {})[row["engine"], row["interface"]] = cell
        cells = [(names, "") for names in zip(*columns, strict=True)]
        cells += [([own.get(each, "") for each in columns], line) for line, own in lines.items()]
        return "\n".join("".join(f"{c:>13}" for c in row) + f"  {line}" for row, line in cells)


def _several(flag: str, name: str, choices: Iterable[str], first: bool, help: str = ""):
    every = list(choices)
    return click.option(
        flag,
        name,
        type=click.Choice(every),
        multiple=True,
        default=every[:1] if first else every,
        show_default=True,
        help=help,
    )


@click.command(help=__doc__, epilog="Each option that takes a name may be repeated.")
@work_option
@click.option("--tweets", default=10_000)
@click.option("--relevant", default=0.3, help="The share of the tweets on vaccines.")
@_several("--kind", "kinds", KINDS, True, "; ".join(f"{k}: {v}" for k, v in KINDS.items()))
@_several("--engine", "engines", ENGINES, True)
@_several("--interface", "interfaces", INTERFACES, False, "Of the reading commands.")
@_several("--only", "parts", PARTS, False, "`standalone` is what needs no study, such as `run`.")
@click.option(
    "--command", "commands", multiple=True, help="Only lines that start with these words."
)
@click.option("--skip", "skipped", multiple=True, help="No lines that start with these words.")
@click.option("--views", is_flag=True, help="Also every other --view of each command.")
@click.option("--again", is_flag=True, help="Ask twice in Python and over HTTP.")
@click.option("--limit", type=float, help="Stop a reading command after so many seconds.")
def main(work: Path, tweets: int, relevant: float, kinds: list[str], engines: list[str], **chosen):
    if missing := cases.untimed():
        raise SystemExit(f"Add these commands to benchmarks/cases.py: {', '.join(sorted(missing))}")
    # However it is stopped, it should stop its servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    choice, failed = Choice(**chosen), 0
    for kind in kinds:
        print(f"{tweets:,} tweets, {KINDS[kind]}", flush=True)
        matrix = Matrix(Input(work, tweets, relevant, kind), choice)
        matrix.source.files()
        for engine in engines:
            matrix.measure(engine)
        print(f"\n{matrix.table()}\n", flush=True)
        failed += sum(bool(row["problem"]) for row in matrix.rows)
    if failed:
        raise SystemExit(f"{failed} timings failed.")


if __name__ == "__main__":
    main()
