"""Running a command as a user would, and measuring it."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

VAXGRAPH = str(Path(sys.executable).with_name("vaxgraph"))


@dataclass(frozen=True)
class Timing:
    """Memory is the peak of the largest process that the command waited for."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    status: int
    output: str = ""


def measured(
    command: Sequence[object], stdout: IO, stderr: IO | None = None, limit: float | None = None
) -> Timing:
    """A command that runs past `limit` seconds is killed."""
    start = time.perf_counter()
    with subprocess.Popen([str(part) for part in command], stdout=stdout, stderr=stderr) as process:
        alarm = threading.Timer(limit, process.kill)
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            alarm.cancel()
        seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    return Timing(
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * unit / 1e9,
        os.waitstatus_to_exitcode(status),
    )


def timed(label: str, *command: object, rows: int | None = None) -> Timing:
    """Print the measures, and stop the benchmark if the command fails."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as printed:
        timing = measured(command, printed)
        if timing.status:
            raise SystemExit(f"{label} failed with status {timing.status}")
        rate = f", {rows / timing.seconds:,.0f} a second" if rows else ""
        print(
            f"{label}: {timing.seconds:.1f} s, {timing.cpu_seconds:.1f} s of CPU, "
            f"{timing.gigabytes:.2f} GB{rate}",
            flush=True,
        )
        printed.seek(0)
        return replace(timing, output=printed.read())
