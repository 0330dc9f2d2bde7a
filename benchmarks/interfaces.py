"""Asking a study the same thing by command, in Python and over HTTP.

A question is a command line without `vaxgraph` and `--study`. This process keeps no large answer,
because a command that it starts would report this process's peak memory as its own.
"""

import http.client
import json
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import click
from click.core import ParameterSource

from benchmarks.inputs import apart
from benchmarks.timing import VAXGRAPH, measured
from vaxgraph.api.routes import commands_of, path_of
from vaxgraph.cli import main

COMMANDS = dict(commands_of(main))
_MOST_BYTES, _MOST_ROWS = 2_000_000, 5000


@dataclass(frozen=True)
class Reply:
    seconds: float
    cpu_seconds: float | None = None
    gigabytes: float | None = None
    # Only a small answer is kept.
    rows: list[dict] | None = None
    problem: str = ""


Ask = Callable[[str], Reply]


def command_of(line: str) -> str | None:
    return next((name for name in COMMANDS if f"{line} ".startswith(f"{name} ")), None)


def _parsed(line: str) -> click.Context:
    name = command_of(line)
    return COMMANDS[name].make_context(name, shlex.split(line.removeprefix(name), comments=True))


def by_command(study: Path, line: str, limit: float | None = None) -> Reply:
    """A `--study` or a `--format` in the line wins."""
    words = shlex.split(line, comments=True)
    for option, value in {"--study": study, "--format": "json"}.items():
        words += [] if option in words else [option, value]
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as said:
        timing = measured([VAXGRAPH, *words], printed, said, limit)
        printed.seek(0)
        said.seek(0)
        rows, problem = None, ""
        if limit and timing.seconds >= limit:
            problem = f"stopped after {limit:g} s"
        elif timing.status:
            last = said.read().decode(errors="replace").strip().rpartition("\n")[2]
            problem = f"status {timing.status}: {last}"
        elif "json" in words and len(body := printed.read(_MOST_BYTES)) < _MOST_BYTES:
            rows = json.loads(body)
    return Reply(timing.seconds, timing.cpu_seconds, timing.gigabytes, rows, problem)


@contextmanager
def in_python(study: Path) -> Iterator[Ask]:
    """One process that keeps the study open. A line may also be the bare name of a method."""
    with apart() as pool:
        yield lambda line: pool.submit(_call, study, line).result()


@cache
def _opened(path: Path):
    # A notebook has imported pandas before it asks.
    import pandas  # noqa: F401

    from vaxgraph import Study

    return Study(path)


def _call(study: Path, line: str) -> Reply:
    from vaxgraph.core.errors import VaxgraphError

    name = command_of(line)
    method = getattr(_opened(study), re.sub("[ -]", "_", name or line))
    given = _parsed(line).params if name else {}
    values = {key: value for key, value in given.items() if key not in ("study", "style")}
    start, used = time.perf_counter(), time.process_time()
    try:
        found, problem = method(**values), ""
    except VaxgraphError as error:
        found, problem = None, str(error)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - used
    small = hasattr(found, "to_dict") and len(found) <= _MOST_ROWS
    return Reply(seconds, cpu_seconds, None, found.to_dict("records") if small else None, problem)


@contextmanager
def serving(study: Path) -> Iterator[tuple[int, float]]:
    """Give the port of a new server on loopback, and the seconds that it took to start."""
    start = time.perf_counter()
    command = [VAXGRAPH, "serve", "--port", "0", "--study", study]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            if not (port := re.search(r":(\d+)$", greeting)):
                raise SystemExit(greeting)
            yield int(port[1]), time.perf_counter() - start
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()


@contextmanager
def over_http(study: Path) -> Iterator[Ask]:
    """One connection to a new server. A line may also be a path, or `serve` for its start."""
    with (
        serving(study) as (port, started),
        closing(http.client.HTTPConnection("127.0.0.1", port)) as connection,
    ):

        def ask(line: str) -> Reply:
            if line == "serve":
                return Reply(started)
            target = _target(line) if command_of(line) else line
            start = time.perf_counter()
            connection.request("GET", target)
            response = connection.getresponse()
            body = response.read()
            seconds = time.perf_counter() - start
            if response.status != 200:
                return Reply(seconds, problem=f"status {response.status}: {body.decode()}")
            small = "x-total-count" in response.headers and len(body) < _MOST_BYTES
            return Reply(seconds, rows=json.loads(body) if small else None)

        yield ask


def _target(line: str) -> str:
    context = _parsed(line)
    query = {
        name: value
        for name, value in context.params.items()
        if name != "style" and context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    return f"{path_of(context.info_name)}?{urlencode(query, doseq=True)}"
