"""Running a command as a user would, and measuring it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

VAXGRAPH = str(Path(sys.executable).with_name("vaxgraph"))


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float
    output: str


def timed(label: str, *command: object, rows: int | None = None) -> Timing:
    """Print the wall time, and the peak memory of the largest process that it waited for."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    timing = Timing(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9, output)
    rate = f", {rows / timing.seconds:,.0f} a second" if rows else ""
    print(f"{label}: {timing.seconds:.1f} s, {timing.gigabytes:.2f} GB{rate}", flush=True)
    return timing
