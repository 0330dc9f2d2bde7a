"""Recognise the processes that belong to one server folder, and end them.

Each carries marks on its command line: the folder's path and inode, its role and its start time.
A copy of the folder has neither that path nor that inode, so it never claims the process.
"""

import contextlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_PREFIX = "-Dvaxgraph."
_GRACE_SECONDS = 120


def marks_for(home: Path, role: str, **more: object) -> list[str]:
    """Return the Java options that mark a new process as this folder's."""
    marks = {"home": home, "inode": _inode(home), "role": role, "started": time.time_ns(), **more}
    return [f"{_PREFIX}{name}={value}" for name, value in marks.items()]


@dataclass(frozen=True)
class Marked:
    """A live process that was started for our folder."""

    process: "psutil.Process"
    marks: dict[str, str]

    @property
    def is_server(self) -> bool:
        """Whether it is a server whose folder has been neither moved nor replaced under it."""
        in_place = _inode(Path(self.marks["home"])) == self.marks["inode"]
        return in_place and self.marks["role"] == "server"

    def is_alive(self) -> bool:
        import psutil

        try:
            # A dying process keeps its files and ports until its last thread has gone.
            return self.process.is_running() and (
                self.process.status() != psutil.STATUS_ZOMBIE or self.process.num_threads() > 1
            )
        except psutil.Error:
            return False

    def listening_ports(self) -> set[int]:
        import psutil

        try:
            sockets = self.process.net_connections("tcp")
        except psutil.Error:
            return set()
        return {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}

    def end(self) -> None:
        """Stop it and wait. Only a server in its own folder has anything to save first."""
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            if self.is_server:
                self.process.terminate()
                self._wait()
            if self.is_alive():
                self.process.kill()
                self._wait()

    def _wait(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.is_alive() and time.monotonic() < deadline:
            time.sleep(0.05)


def processes_of(home: Path, pids: Iterable[int] | None = None) -> list[Marked]:
    """Return the folder's processes, looking at `pids` or else at all of this user's."""
    import psutil

    inode = _inode(home)
    if inode is None:
        return []
    user = psutil.Process().username()
    found = []
    for pid in psutil.pids() if pids is None else pids:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            marks = _marks_in(process.cmdline())
            if not {"home", "inode", "role"} <= marks.keys() or process.username() != user:
                continue
            if inode in (marks["inode"], _inode(Path(marks["home"]))):
                found.append(Marked(process, marks))
    return found


def _marks_in(command: list[str]) -> dict[str, str]:
    options = (each.removeprefix(_PREFIX) for each in command if each.startswith(_PREFIX))
    return {name: value for name, _, value in (option.partition("=") for option in options)}


def _inode(folder: Path) -> str | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return f"{status.st_dev}:{status.st_ino}"
