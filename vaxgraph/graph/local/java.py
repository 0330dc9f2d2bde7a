"""Find the user's Java and run Neo4j's programs on it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local.distribution import jar_folder

_OLDEST = 17
_INSTALL = (
    "Install Java 17 or 21 (Debian and Ubuntu: `apt install default-jre-headless`; macOS: "
    "`brew install --cask temurin@21`; any system: https://adoptium.net), and put it on PATH "
    "or set JAVA_HOME to its folder."
)
_OPTIONS = (
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-Dfile.encoding=UTF-8",
    # Neo4j formats numbers and folds case in the default locale, which may be Persian.
    "-Duser.language=en",
    "-Duser.country=US",
    # Loads and whole-graph queries want throughput, not short pauses.
    "-XX:+UseParallelGC",
    # The jars' checksums are pinned, so checking their bytecode again only slows each start.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
)


@dataclass(frozen=True)
class Java:
    """A Java that can run Neo4j, and the bytes of memory that its machine or container has."""

    executable: Path
    memory: int

    def launch(
        self, arguments: Sequence[str], folder: Path, log: Path
    ) -> "subprocess.Popen[bytes]":
        """Start a program of Neo4j's in `folder`, apart from the caller's terminal."""
        # The wildcard keeps the command under Windows' limit on its length.
        command = [str(self.executable), *_OPTIONS, "-cp", str(jar_folder() / "*"), *arguments]
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with log.open("wb") as output:
            return subprocess.Popen(
                command,
                cwd=folder,
                env=_environment() | {"NEO4J_HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                creationflags=flags,
            )


def find_java() -> Java:
    """Return the Java in JAVA_HOME, or else the one on PATH, if it is new enough."""
    home = os.environ.get("JAVA_HOME")
    places = [str(Path(home, "bin")), None] if home else [None]
    faults = []
    for command in filter(None, (shutil.which("java", path=place) for place in places)):
        report = _describe(command)
        version = re.search(r"java\.specification\.version = (?:1\.)?(\d+)", report)
        folder = re.search(r"java\.home = (.+)", report)
        heap = re.search(r"-XX:MaxHeapSize=(\d+)", report)
        if not (version and folder):
            faults.append(f"{command} does not run")
        elif int(version[1]) < _OLDEST:
            faults.append(f"{command} is Java {version[1]}")
        elif not heap:
            faults.append(f"{command} is not a HotSpot build")
        else:
            # The command may be a version manager's wrapper, whose process is not the server.
            real = shutil.which("java", path=Path(folder[1].strip(), "bin")) or command
            return Java(Path(real), memory=2 * int(heap[1]))
    found = " and ".join(faults) or "none was found"
    raise EngineError(f"Neo4j needs Java {_OLDEST} or newer, but {found}. {_INSTALL}")


def _describe(command: str) -> str:
    options = ["-XshowSettings:properties", "-XX:MaxRAMPercentage=50", "-XX:+PrintCommandLineFlags"]
    try:
        answer = subprocess.run(
            [command, *options, "-version"], capture_output=True, env=_environment(), timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return (answer.stdout + answer.stderr).decode(errors="replace")


def _environment() -> dict[str, str]:
    # No password goes along, nor Java options that were meant for other programs.
    foreign = ("NEO4J_", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    # Java reads file names in the locale's encoding.
    return kept | {"LC_ALL": "C.UTF-8"}


def failure_in(log: Path) -> str:
    """Return the line of a Java program's output that best says why it failed."""
    lines = log.read_text("utf-8", errors="replace").splitlines() if log.exists() else []
    noise = ("\t", "Error: Could not create the Java", "Error: A fatal exception has occurred")
    lines = [line.strip() for line in lines if line.strip() and not line.startswith(noise)]
    causes = [line for line in lines if re.search("Caused by|ERROR|Error|Exception", line)]
    return (causes or lines or ["it gave no reason"])[-1].removeprefix("Caused by: ")[:300]
