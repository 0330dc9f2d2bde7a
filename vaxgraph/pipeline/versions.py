"""Digests of our own code, so that an upgrade never serves what an older version cached."""

from functools import cache
from pathlib import Path

import polars as pl

from vaxgraph.pipeline.files import file_digest, fingerprint

PACKAGE = Path(__file__).parents[1]


@cache
def code_version(*packages: str) -> str:
    files = [
        path
        for package in packages
        for path in sorted((PACKAGE / package).rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    ]
    # Cached rows are keyed by Polars' hashes, which change between its releases.
    return fingerprint(pl.__version__, [file_digest(path) for path in files])
