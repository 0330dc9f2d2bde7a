"""Fetch the jars of Neo4j and Browser once, into a cache that all of a user's studies share."""

import os
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any

from vaxgraph.core.errors import EngineError
from vaxgraph.core.progress import progress
from vaxgraph.graph.local.files import remove_folder

NEO4J_VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"
# The checksum and Maven coordinates of each jar, as `pin.py` writes them.
PINS = Path(__file__).with_name("jars.txt")
_PARALLEL_DOWNLOADS = 6


def jar_folder() -> Path:
    """Return the folder of jars, downloading them if this is the first use."""
    folder = _cache() / f"neo4j-{NEO4J_VERSION}-browser-{BROWSER_VERSION}"
    if folder.is_dir():
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _fetch(folder)
    except OSError as error:
        raise EngineError(
            f"Cannot keep Neo4j in {folder.parent}: {error.strerror}. "
            "Set VAXGRAPH_CACHE to a folder that you can write to, with 200 MB free."
        ) from error
    return folder


def _cache() -> Path:
    if chosen := os.environ.get("VAXGRAPH_CACHE"):
        return Path(chosen).expanduser().resolve()
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return (Path(base) if base else Path.home() / ".cache").resolve() / "vaxgraph"


def _fetch(folder: Path) -> None:
    from jgo.constants import MAVEN_CENTRAL_URL
    from jgo.maven import MavenContext

    address = os.environ.get("VAXGRAPH_MAVEN_MIRROR", "").rstrip("/") or MAVEN_CENTRAL_URL
    # jgo trusts any file that it finds, so its own folder never outlives an attempt.
    # Jars that proved right wait in `checked`, and the next attempt goes on from there.
    unchecked, checked = Path(f"{folder}.download"), Path(f"{folder}.partial")
    remove_folder(unchecked)
    checked.mkdir(exist_ok=True)
    maven = MavenContext(repo_cache=unchecked, remote_repos={"central": address})
    pins = [line.split() for line in PINS.read_text("ascii").splitlines()]
    try:
        with (
            progress("Downloading Neo4j", len(pins)) as advance,
            ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool,
        ):
            for _ in pool.map(lambda pin: _fetch_jar(maven, pin, checked), pins):
                advance(1)
    except _DownloadError as error:
        # A mirror's address may hold a password, and so may the text of the first error.
        raise EngineError(
            f"Could not download Neo4j from {address.rpartition('@')[2]}: {error}. Check the "
            "connection and try again; finished files are kept. Behind a firewall, set "
            "HTTPS_PROXY, or set VAXGRAPH_MAVEN_MIRROR to a mirror of Maven Central."
        ) from None
    finally:
        remove_folder(unchecked)
    checked.rename(folder)


class _DownloadError(Exception):
    pass


def _fetch_jar(maven: Any, pin: list[str], checked: Path) -> None:
    from requests import RequestException

    checksum, group, name, version, *classifier = pin
    artifact = maven.project(group, name).at_version(version).artifact(*classifier)
    target = checked / artifact.filename
    if target.exists():
        return
    try:
        path = artifact.resolve()
    except RequestException as error:
        raise _DownloadError(f"the connection failed ({type(error).__name__})") from error
    except RuntimeError as error:
        raise _DownloadError(f"it did not give {target.name}") from error
    if sha256(path.read_bytes()).hexdigest() != checksum:
        raise _DownloadError(f"{target.name} has the wrong checksum")
    path.rename(target)
