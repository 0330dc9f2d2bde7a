"""The random key from which a study's pseudonyms are made. Nothing else derives from it."""

import os
import secrets
import tempfile
import tomllib
from pathlib import Path

from vaxgraph.core.errors import StudyError

SECRET_FILE = "secret.toml"
KEY_BYTES = 32

_VERSION = 1
_TEMPLATE = """\
# The key of this study's pseudonyms. With it, anyone can tell who is who: never pass it on.
# Delete this file and every user gets a new pseudonym.
version = {version}
key = "{key}"
"""


def stored_key(study: Path) -> bytes | None:
    path = study / SECRET_FILE
    try:
        stored = tomllib.loads(path.read_text("utf-8-sig"))
        key = bytes.fromhex(stored["key"])
        if stored["version"] == _VERSION and len(key) == KEY_BYTES:
            return key
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        pass
    raise StudyError(
        f"{path} is damaged, or from a newer vaxgraph. Restore it from a backup, or delete it "
        "to give every user a new pseudonym."
    )


def ensure_key(study: Path) -> bytes:
    """The study's key, made now if it has none. It needs no lock: the first one made stands."""
    while (key := stored_key(study)) is None:
        # mkstemp makes a file that only its owner can read.
        descriptor, name = tempfile.mkstemp(prefix=".secret-", dir=study)
        scratch = Path(name)
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(_TEMPLATE.format(version=_VERSION, key=secrets.token_hex(KEY_BYTES)))
                file.flush()
                os.fsync(file.fileno())
            _publish(scratch, study / SECRET_FILE)
        finally:
            scratch.unlink(missing_ok=True)
    return key


def _publish(scratch: Path, path: Path) -> None:
    try:
        os.link(scratch, path)
    except OSError:
        # Another process was first, or the drive has no hard links, as with FAT.
        if not path.exists():
            scratch.replace(path)
