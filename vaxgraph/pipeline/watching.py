"""Noticing from outside that a study has changed. Nothing here writes, or touches the lock."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vaxgraph.core.errors import VaxgraphError
from vaxgraph.pipeline.engines import neo4j_choice
from vaxgraph.pipeline.files import UNFINISHED
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.purge import purge_marker
from vaxgraph.pipeline.secret import SECRET_FILE

Mark = tuple[int, int, int] | None
Signature = dict[Path, Mark]

# A crash leaves unfinished files behind, so older ones are no sign of a writer.
_FRESH_SECONDS = 30
_BEAT_SECONDS, _SILENT_SECONDS = 0.5, 10
# Neo4j locks an account for five seconds after a few wrong passwords.
_AFTER_REFUSAL_SECONDS = 30


def mark(path: Path) -> Mark:
    """Differs once the file is changed or replaced, and is None while there is none."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def entries(folder: Path) -> list[Path]:
    """What a folder holds, less what is still being written."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return sorted(path for path in folder.iterdir() if not path.name.startswith(UNFINISHED))
    return []


def edited_files(folder: StudyFolder) -> list[Path]:
    """The settings and word lists, which people change in place."""
    files = [folder.settings_file, folder.engine_file]
    files += [folder.keywords_file, folder.brands_file, folder.themes_file]
    with suppress(VaxgraphError, OSError):
        if lexicon := folder.settings().lexicon:
            files.append(folder.path / lexicon)
    return files


def signature(folder: StudyFolder) -> Signature:
    """Differs whenever a result may. A load's own folder stands for the parts in it."""
    paths = [*edited_files(folder), folder.path / SECRET_FILE, *entries(folder.records)]
    for kept in (folder.labels, folder.models, folder.topics):
        paths += _files(kept)
    return {path: mark(path) for path in paths}


def _files(folder: Path) -> Iterator[Path]:
    for path in entries(folder):
        yield from _files(path) if path.is_dir() else [path]


def writer_at_work(folder: StudyFolder) -> bool:
    """A guess. Asking the lock would take it for a moment, and a writer would then give up."""
    signs = [purge_marker(folder), *folder.cache.glob(f"{UNFINISHED}*")]
    since = time.time_ns() - _FRESH_SECONDS * 10**9
    return any(found and found[-1] > since for found in map(mark, signs))


class Pulse(threading.Thread):
    """Keeps asking the study's Neo4j, if it has one, whether it is there."""

    def __init__(self, folder: StudyFolder) -> None:
        super().__init__(daemon=True)
        self._folder = folder
        self._failure: str | None = None
        self._heard = time.monotonic()
        self._used = False
        self._ended = threading.Event()

    @property
    def failure(self) -> str | None:
        if self._used and not self._failure and time.monotonic() > self._heard + _SILENT_SECONDS:
            return f"Neo4j has not answered for {_SILENT_SECONDS} seconds. Check that server."
        return self._failure

    def end(self) -> None:
        self._ended.set()

    def run(self) -> None:
        pause = 0.0
        while not self._ended.wait(pause):
            try:
                pause = _BEAT_SECONDS
                self._listen()
            except (VaxgraphError, OSError) as error:
                self._failure = str(error)
                if type(error.__context__).__name__ == "AuthError":
                    pause = _AFTER_REFUSAL_SECONDS

    def _listen(self) -> None:
        choice = neo4j_choice(self._folder)
        self._heard, self._used = time.monotonic(), choice is not None
        if choice is None:
            self._failure = None
            return
        from vaxgraph.pipeline.neo4j_engine import open_engine

        with open_engine(self._folder, choice) as engine:
            while neo4j_choice(self._folder) == choice:
                engine.connection.greet()
                self._heard, self._failure = time.monotonic(), None
                if self._ended.wait(_BEAT_SECONDS):
                    return
