"""File operations that a crash cannot leave half done."""

import os
import shutil
import tempfile
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step with one that only its owner can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(descriptor)
    Path(draft).replace(path)


def holds(path: Path, text: str) -> bool:
    """Say whether a file exists with exactly this text."""
    return path.is_file() and path.read_bytes() == text.encode()


def remove_folder(path: Path) -> None:
    """Remove a folder with all that it holds, if there is one."""
    if path.exists():
        shutil.rmtree(path)
