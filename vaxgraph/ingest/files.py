"""Turn the paths that a user gives into a list of files."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from vaxgraph.core.errors import InputError


@dataclass(frozen=True)
class InputFile:
    path: Path
    # False for a file that was found by walking a folder.
    named: bool


def find_files(paths: Iterable[Path]) -> list[InputFile]:
    """List each file once. Folders are walked in order, without hidden files and studies."""
    found: dict[Path, InputFile] = {}
    for path in map(Path, paths):
        if path.is_dir():
            inside = sorted(_walk(path))
            if not inside:
                raise InputError(f"{path} holds no files to read. Name a folder of posts.")
            for file in inside:
                found.setdefault(file.resolve(), InputFile(file, named=False))
        elif path.exists():
            found[path.resolve()] = InputFile(path, named=True)
        else:
            raise InputError(f"{path} does not exist. Check the path.")
    return list(found.values())


def is_hidden(name: str) -> bool:
    # "~$" starts Excel's lock files, and macOS adds __MACOSX to the archives that it packs.
    return name.startswith((".", "~$", "__MACOSX"))


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.")

    for folder, folders, files in os.walk(top, onerror=refuse):
        if "study.toml" in files:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths = (Path(folder, name) for name in files if not is_hidden(name))
        yield from (path for path in paths if path.is_file())
