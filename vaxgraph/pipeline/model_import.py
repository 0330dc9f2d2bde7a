"""Bringing a stance model into a study, from another study or as a transformer."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import language_codes
from vaxgraph.nlp.stance.own import open_model
from vaxgraph.nlp.stance.own.card import BROUGHT, CARD, Card, Language, read_card
from vaxgraph.nlp.stance.own.folds import distinct
from vaxgraph.nlp.stance.own.transformer import WEIGHTS, require_extra
from vaxgraph.pipeline import model_scores, models
from vaxgraph.pipeline.files import file_digest, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.tombstones import Tombstones

_MOST_TO_MEASURE = 2000


def checked_card(model: Path) -> Card:
    card = read_card(model)
    for file, digest in card.files.items():
        if not (model / file).is_file() or file_digest(model / file) != digest:
            raise InputError(f"{model / file} is missing or changed. Copy the whole folder again.")
    return card


@contextmanager
def _storing(folder: StudyFolder, name: str) -> Iterator[Path]:
    """Bringing the same model in again changes nothing, so that a script can be run twice."""
    place = models.place_of(folder, name)
    with replacing(place, durable=True) as scratch:
        yield scratch
        if place.exists() and read_card(place).fingerprint == read_card(scratch).fingerprint:
            remove(scratch)
        else:
            models.free_name(folder, name)


def copy_model(folder: StudyFolder, source: Path, name: str) -> None:
    """Take in a model from another study, which may share tweets with this one."""
    card, forgotten = checked_card(source), Tombstones(folder.records, folder.settings().id)
    ids = None
    if card.kind != BROUGHT:
        try:
            fitted = pl.read_parquet((source / models.TRAINED_ON).read_bytes(), columns=["id"])
        except (FileNotFoundError, pl.exceptions.PolarsError):
            raise InputError(
                f"{source / models.TRAINED_ON} is missing or damaged. Copy the whole folder again."
            ) from None
        ids = fitted["id"].filter(~forgotten.covers(fitted, "id", "tweet"))
    with _storing(folder, name) as scratch:
        for file in card.files:
            (scratch / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, scratch / file)
        models.seal(scratch, card, ids)


def bring_transformer(
    folder: StudyFolder, model: str, name: str, languages: Sequence[str], labels: Mapping[str, str]
) -> None:
    """Keep a copy of a transformer, so that no change at its source alters the study."""
    require_extra(f"The model {model}")
    from vaxgraph.nlp.stance.own.pretrained import Source, open_classifier

    source = Source.find(model)
    classifier = open_classifier(source, labels)
    given = [part for text in languages for part in text.split(",")]
    codes = pl.DataFrame({"lang": given}).select(language_codes(pl.col("lang"))).to_series()
    if codes.is_empty() or codes.has_nulls():
        raise InputError(
            f"Say which languages {model} was trained for, with two-letter codes as in --lang en "
            "--lang fa. Tweets in other languages stay unlabelled."
        )
    entries = {
        lang: Language(
            f"Its accuracy in {lang} is not measured. Label a sample, then run `vaxgraph models "
            "use` with it again."
        )
        for lang in codes.sort()
    }
    card = Card(kind=BROUGHT, base=str(source), languages=entries, outputs=classifier.outputs)
    with _storing(folder, name) as scratch:
        classifier.save(scratch / WEIGHTS)
        models.seal(scratch, card, None)


def measure(pipeline: Pipeline, path: Path) -> None:
    """Put in a brought transformer's card how it does on the study's labels."""
    model, tweets = open_model(path), distinct(model_scores.readable_labels(pipeline))
    entries = dict(model.card.languages)
    for lang in model.languages:
        rows = tweets.filter(lang=lang)
        if len(rows) >= model_scores.FEWEST_TEXTS:
            rows = rows.filter(model_scores.fairest(rows))
            rows = rows.sample(min(len(rows), _MOST_TO_MEASURE), seed=0)
            how = "which flatters it if it was trained on them elsewhere"
            entries[lang] = model_scores.measured(rows, model.predict(rows)["stance"], how, 0)
    write_text(path / CARD, msgspec.structs.replace(model.card, languages=entries).to_json())
