"""The stance models of a study, and which of them labels it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.stance import StanceModel, default_model
from vaxgraph.nlp.stance.own import open_model
from vaxgraph.nlp.stance.own.card import CARD, Card
from vaxgraph.nlp.stance.thorough import ThoroughModel
from vaxgraph.pipeline.files import UNFINISHED, file_digest, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import scan, write_part

DEFAULT, THOROUGH = "default", "thorough"
SHIPPED: dict[str, Callable[[], StanceModel]] = {DEFAULT: default_model, THOROUGH: ThoroughModel}
TRAINED_ON = "trained_on.parquet"

_NAME = re.compile(r"\w([\w.-]{0,78}\w)?")


def active_file(folder: StudyFolder) -> Path:
    return folder.models / "active.txt"


def active_name(folder: StudyFolder) -> str:
    chosen = active_file(folder)
    return chosen.read_text("utf-8-sig").strip() if chosen.exists() else DEFAULT


def active_model(folder: StudyFolder) -> StanceModel:
    """The model that labels this study. The folder need not hold a study."""
    name = active_name(folder)
    return SHIPPED[name]() if name in SHIPPED else open_model(folder.models / name)


def stored_names(folder: StudyFolder) -> list[str]:
    found = (path.name for path in folder.models.glob("*/") if path.is_dir())
    return sorted(name for name in found if _NAME.fullmatch(name))


def transformers(folder: StudyFolder) -> Iterator[StanceModel]:
    yield ThoroughModel()
    for name in stored_names(folder):
        with suppress(InputError):
            if (model := open_model(folder.models / name)).slow:
                yield model


def free_name(folder: StudyFolder, wanted: str | None) -> str:
    """A stored model is never replaced, since published results may rest on it."""
    if wanted is None:
        numbered = (f"model-{number}" for number in count(1))
        return next(name for name in numbered if not (folder.models / name).exists())
    if place_of(folder, wanted).exists():
        raise InputError(
            f"This study has another model named {wanted}. Choose another --name, or run "
            f"`vaxgraph models remove {wanted}`."
        )
    return wanted


def place_of(folder: StudyFolder, name: str) -> Path:
    if not _NAME.fullmatch(name) or name.lower() in (*SHIPPED, active_file(folder).name):
        raise InputError(
            f"A model cannot be named {name!r}. Choose another --name, of letters, digits and "
            "hyphens."
        )
    return folder.models / name


def seal(model: Path, card: Card, ids: pl.Series | None) -> None:
    """Finish a folder of weights with its card, and the ids of the tweets that were fitted."""
    files = sorted(path for path in model.rglob("*") if path.is_file())
    digests = {path.relative_to(model).as_posix(): file_digest(path) for path in files}
    write_text(model / CARD, msgspec.structs.replace(card, files=digests).to_json())
    if ids is not None:
        write_part(ids.sort().to_frame("id"), model / TRAINED_ON)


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
        if lost := len(before) - len(after):
            with replacing(path, durable=True) as scratch:
                write_part(after.to_frame(), scratch)
            notes.append(
                f"The model {name} was trained on {lost:,} of these tweets. It keeps neither "
                "their ids nor their texts, but its weights still reflect their words. To be rid "
                "of that, run `vaxgraph models train`, `models use` with the new model, and "
                f"`models remove {name}`."
            )
    return notes
