"""A study's topic models, in its `topics/` folder. Only a holder of the lock may write.

    current.txt        the name of the model that the commands read
    adopted.json       the model and topics that make a tweet relevant
    NAME/model.json    how the model was fitted
    NAME/fit-N/        its weights: one fit, or one for each brand
    NAME/*.parquet     its topics and their words
    NAME/own/          what the user typed or trained: names, factors, the keys of sheets
    NAME/quoted/       what was made from particular tweets, such as summaries

All but `own/` and `quoted/` of a model is written once, in one rename, and never changed.

The rule that makes forgetting safe: a tweet's id or text may be stored only under `quoted/`, and
`forget` deletes every `quoted/` whole. So whatever lies there must be possible to make again, and
whatever lies elsewhere must name and quote no tweet. Write either with `files.replacing`.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, StudyError, require_choice
from vaxgraph.pipeline.files import UNFINISHED, remove, write_text
from vaxgraph.queries.topic_model import NO_MODEL, Manifest, StoredTopics

VERSION = 1
MANIFEST, PLACES = "model.json", "topics.parquet"
OWN, QUOTED = "own", "quoted"

_NAME = re.compile(r"\w([\w-]{0,78}\w)?")
_Stored = TypeVar("_Stored")


@dataclass(frozen=True)
class Adopted:
    model: str
    topics: tuple[int, ...]
    version: int = VERSION


@dataclass(frozen=True)
class _Names:
    names: dict[int, str]
    version: int = VERSION


@dataclass(frozen=True)
class _Versioned:
    version: int


class TopicStore:
    """What the folder holds when each thing is first read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._current_file = folder / "current.txt"
        self._adopted_file = folder / "adopted.json"

    def names(self) -> list[str]:
        found = (path.parent.name for path in self.folder.glob(f"*/{MANIFEST}"))
        return sorted(name for name in found if _NAME.fullmatch(name))

    def models(self) -> list[StoredTopics]:
        """In the order of fitting. One that cannot be read is left out."""
        models = []
        for name in self.names():
            try:
                models.append(self.model(name))
            except StudyError:
                continue
        return sorted(models, key=lambda model: model.manifest.serial)

    def model(self, name: str) -> StoredTopics:
        folder = self.folder / name
        fix = f"Restore that folder, or run `vaxgraph topics remove {name}`."
        manifest = _read(folder / MANIFEST, Manifest, fix)
        try:
            places = pl.read_parquet((folder / PLACES).read_bytes())
        except (OSError, pl.exceptions.PolarsError):
            raise StudyError(f"{folder / PLACES} is missing or damaged. {fix}") from None
        file = folder / OWN / "names.json"
        names = _read(file, _Names, "Correct or delete it.").names if file.exists() else {}
        return StoredTopics(name, folder, manifest, places, names)

    def require(self, name: str) -> None:
        known = {*self.names(), *filter(None, [self.current_name])}
        if not known:
            raise NoDataError(NO_MODEL)
        require_choice("topic model", name, sorted(known))

    @cached_property
    def current_name(self) -> str | None:
        if not self._current_file.exists():
            return None
        return self._current_file.read_text("utf-8-sig").strip() or None

    @cached_property
    def current(self) -> StoredTopics | None:
        return None if self.current_name is None else self.model(self.current_name)

    def require_current(self) -> StoredTopics:
        if self.current is None:
            raise NoDataError(NO_MODEL)
        return self.current

    def choose(self, name: str | None) -> None:
        if name is None:
            remove(self._current_file)
        else:
            write_text(self._current_file, f"{name}\n")

    @cached_property
    def adopted(self) -> Adopted | None:
        if not self._adopted_file.exists():
            return None
        return _read(self._adopted_file, Adopted, "Delete it, and adopt the topics again.")

    def adopted_in(self, name: str) -> tuple[int, ...]:
        return self.adopted.topics if self.adopted and self.adopted.model == name else ()

    def adopt(self, adopted: Adopted | None) -> None:
        if adopted is None:
            remove(self._adopted_file)
        else:
            write_json(self._adopted_file, adopted)

    def save_names(self, model: StoredTopics, names: dict[int, str]) -> None:
        file = model.folder / OWN / "names.json"
        if names:
            write_json(file, _Names(dict(sorted(names.items()))))
        else:
            remove(file)

    def own_files(self, name: str) -> list[str]:
        """What would be lost with the model, and could not be computed again."""
        own = self.folder / name / OWN
        return sorted(path.stem for path in own.glob("*") if not path.name.startswith(UNFINISHED))

    def check_name(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"A topic model cannot be named {name!r}. Choose another --name, of letters, "
                "digits and hyphens."
            )

    def free_name(self, method: str) -> str:
        numbered = (f"{method}-{number}" for number in count(1))
        return next(name for name in numbered if not (self.folder / name).exists())

    def forgetting_notes(self) -> list[str]:
        """What `erase_quoted` takes and leaves."""
        if not (names := self.names()):
            return []
        quoting = [name for name in names if any((self.folder / name / QUOTED).glob("*"))]
        deleted = (
            f"Deleted the topic summaries of {', '.join(quoting)}, since they quote tweets. "
            "`vaxgraph topics summarise` writes them again."
        )
        return [
            *([deleted] if quoting else []),
            f"The topic models ({', '.join(names)}) hold no tweet's id or text, but their counts "
            "of words still reflect what they were fitted on. To be rid of that, fit them again "
            "and remove the old ones.",
        ]

    def erase_quoted(self) -> None:
        for pattern in (f"**/{UNFINISHED}*", f"*/{QUOTED}"):
            for path in list(self.folder.glob(pattern)):
                remove(path)


def write_json(path: Path, value: object) -> None:
    write_text(path, msgspec.json.format(msgspec.json.encode(value)).decode() + "\n")


def _read(path: Path, shape: type[_Stored], fix: str) -> _Stored:
    try:
        stored = path.read_text("utf-8-sig")
        if msgspec.json.decode(stored, type=_Versioned).version > VERSION:
            raise StudyError(f"{path} was written by a newer vaxgraph. Upgrade vaxgraph.")
        return msgspec.json.decode(stored, type=shape)
    except (OSError, UnicodeError, msgspec.DecodeError):
        raise StudyError(f"{path} is missing or damaged. {fix}") from None
