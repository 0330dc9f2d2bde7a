"""A study's folder and its lock."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from vaxgraph.core.errors import BusyError, StudyError
from vaxgraph.core.settings import Settings, read_settings
from vaxgraph.nlp.keywords import DEFAULT_BRANDS, DEFAULT_KEYWORDS
from vaxgraph.nlp.themes import DEFAULT_THEMES
from vaxgraph.pipeline.files import remove, write_text
from vaxgraph.pipeline.secret import SECRET_FILE, ensure_key


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings_file = path / "study.toml"
        self.keywords_file = path / "keywords.toml"
        self.brands_file = path / "brands.toml"
        self.themes_file = path / "themes.toml"
        self.engine_file = path / "engine.toml"
        self.report_file = path / "report.html"
        self.records = path / "records"
        self.labels = path / "labels"
        self.models = path / "models"
        self.topics = path / "topics"
        self.cache = path / "cache"
        self.neo4j = path / "neo4j"
        self._word_lists = {
            self.keywords_file: DEFAULT_KEYWORDS,
            self.brands_file: DEFAULT_BRANDS,
            self.themes_file: DEFAULT_THEMES,
        }
        self._lock = filelock.FileLock(path / ".lock", blocking=False)

    def exists(self) -> bool:
        return self.settings_file.is_file()

    def settings(self) -> Settings:
        if not self.exists():
            raise StudyError(
                f"There is no study in {self.path}. Start one with `vaxgraph ingest FILE` or "
                "`vaxgraph demo`, or name another folder with --study."
            )
        return read_settings(self.settings_file)

    def word_list(self, path: Path) -> Path:
        """The study's own list, or ours if the user deleted it."""
        return path if path.exists() else self._word_lists[path]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock on an existing study."""
        self.settings()
        with self._locked():
            yield

    @contextmanager
    def creating(self, timezone: str = "UTC", calendar: str = "gregorian") -> Iterator[None]:
        """Hold the lock, and start the study if there is none.

        A study that was started here is removed again if the block fails with nothing stored.
        """
        settings = Settings(uuid.uuid4().hex, timezone=timezone, calendar=calendar)
        if self.exists():
            self.settings()
        else:
            self._require_free()
        had_folder = self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        with self._locked():
            made = [] if self.exists() else self._start(settings)
            try:
                yield
            except BaseException:
                if made and not any(self.records.glob("load-*")):
                    for path in (*made, self.records, self.cache):
                        remove(path)
                    with suppress(OSError):
                        Path(self._lock.lock_file).unlink()
                        if not had_folder:
                            self.path.rmdir()
                raise

    def _require_free(self) -> None:
        ours = (self.records, self.cache, self.neo4j, self.report_file, self.engine_file)
        if self.path.is_file() or any(path.exists() for path in ours):
            raise StudyError(
                f"{self.path} is not a study, and holds files that one would replace. "
                "Name a new folder with --study."
            )

    def _start(self, settings: Settings) -> list[Path]:
        missing = {path: ours for path, ours in self._word_lists.items() if not path.exists()}
        for path, ours in missing.items():
            write_text(path, ours.read_text("utf-8"))
        key = [] if (self.path / SECRET_FILE).exists() else [self.path / SECRET_FILE]
        ensure_key(self.path)
        write_text(self.settings_file, settings.to_toml())
        return [*missing, *key, self.settings_file]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise BusyError(
                f"Another vaxgraph command is writing to {self.path}. Wait for it to finish, "
                "then try again."
            ) from None
        try:
            yield
        finally:
            self._lock.release()
