"""Loading generated tweets into a study, and keeping them apart from real ones."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.demo.generator import generate
from vaxgraph.ingest import Batch, ReadOptions, read_file, read_frame
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import DEMO_KEY, Input
from vaxgraph.pipeline.loading import load
from vaxgraph.pipeline.records import Records
from vaxgraph.pipeline.versions import code_version


def load_demo(folder: StudyFolder, tweets: int, seed: int) -> Result:
    """Load a demo, in place of any earlier one."""
    if Records(folder.records).sources.filter(pl.col("key") != DEMO_KEY).height:
        raise InputError(
            f"{folder.path} holds your own data, and generated tweets must not mix with it. "
            "Name another folder with --study."
        )

    def read(options: ReadOptions) -> Iterator[Batch]:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "demo.csv"
            with progress("Generating"):
                demo = generate(tweets, seed=seed)
                demo.write(path)
            active = pl.col("id").is_in(demo.posts["user_id"].implode())
            users = demo.users.filter(active).select("handle", "kind", user_id="id")
            del demo
            yield from read_file(path, options)
            yield from read_frame(users, options)

    variant = f"{tweets} {seed} {code_version('demo')}"
    return load(
        folder, [Input("demo", "demo", lambda: DEMO_KEY, read, variant=variant)], ReadOptions()
    )
