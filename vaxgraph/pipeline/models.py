"""The stance models of a study, and which of them labels it."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from vaxgraph.nlp.stance import StanceModel, default_model
from vaxgraph.pipeline.files import UNFINISHED, remove, replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import scan, write_part

DEFAULT = "default"
TRAINED_ON = "trained_on.parquet"


def active_file(folder: StudyFolder) -> Path:
    return folder.models / "active.txt"


def active_name(folder: StudyFolder) -> str:
    chosen = active_file(folder)
    return chosen.read_text("utf-8-sig").strip() if chosen.exists() else DEFAULT


def active_model(folder: StudyFolder) -> StanceModel:
    """The model that labels this study. The folder need not hold a study."""
    return default_model()


def trained_on(folder: StudyFolder) -> pl.Series:
    """The record ids of the tweets that the active model was fitted on."""
    return fitted_ids(folder.models / active_name(folder))


def fitted_ids(model: Path) -> pl.Series:
    path = model / TRAINED_ON
    return scan(path).collect()["id"] if path.exists() else pl.Series("id", [], pl.String)


def forget_tweets(folder: StudyFolder, ids: Iterable[str]) -> list[str]:
    """Take record ids out of every stored model, and say what remains. Hold the lock."""
    for leftover in list(folder.models.rglob(f"{UNFINISHED}*")):
        remove(leftover)
    gone, notes = pl.Series(ids, dtype=pl.String).implode(), []
    for path in sorted(folder.models.glob(f"*/{TRAINED_ON}")):
        before, name = fitted_ids(path.parent), path.parent.name
        after = before.filter(~before.is_in(gone))
        if count := len(before) - len(after):
            with replacing(path, durable=True) as scratch:
                write_part(after.to_frame(), scratch)
            notes.append(
                f"The model {name} was trained on {count:,} of these tweets. It keeps neither "
                "their ids nor their texts, but its weights still reflect their words. To be rid "
                "of that, run `vaxgraph models train`, `models use` with the new model, and "
                f"`models remove {name}`."
            )
    return notes
