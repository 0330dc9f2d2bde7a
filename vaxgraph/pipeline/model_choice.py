"""Listing, choosing, bringing in and removing a study's stance models."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.ingest import language_codes
from vaxgraph.nlp.stance.own import open_model
from vaxgraph.nlp.stance.own.card import ADAPTED, BROUGHT, CARD, Card, Language, read_card
from vaxgraph.nlp.stance.own.folds import distinct
from vaxgraph.nlp.stance.own.transformer import WEIGHTS, require_extra
from vaxgraph.nlp.stance.thorough import ThoroughModel
from vaxgraph.pipeline import models
from vaxgraph.pipeline.files import file_digest, remove, replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.models import SHIPPED, THOROUGH
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current
from vaxgraph.pipeline.tombstones import Tombstones

_COLUMNS = {
    "model": pl.String(),
    "in_use": pl.Boolean(),
    **dict.fromkeys(["kind", "lang"], pl.String()),
    "labels": pl.Int64(),
    "macro_f1": pl.Float64(),
    **dict.fromkeys(["version", "base"], pl.String()),
}
_MOST_TO_MEASURE = 2000


def list_models(folder: StudyFolder) -> Result:
    """A row for each model and language."""
    folder.settings()
    active, notes = models.active_name(folder), []
    rows: list[tuple[object, ...]] = []
    for name, load in SHIPPED.items():
        model = load()
        for lang in model.languages:
            rows.append(
                (name, name == active, "shipped", lang, None, None, model.fingerprint[:8], None)
            )
            notes += [model.describe_accuracy(lang)] if name == active else []
    for name in models.stored_names(folder):
        try:
            card = read_card(folder.models / name)
        except InputError as error:
            notes.append(str(error))
            continue
        for lang, entry in card.languages.items():
            about = entry.labels, entry.macro_f1, card.fingerprint[:8], card.base
            rows.append((name, name == active, card.kind, lang, *about))
            notes += [entry.accuracy] if name == active else []
    return Result(pl.DataFrame(rows, _COLUMNS, orient="row"), tuple(notes))


def use(
    folder: StudyFolder,
    model: str,
    name: str | None,
    languages: Sequence[str],
    labels: Mapping[str, str],
) -> Result:
    with folder.writing():
        stored, path = [*SHIPPED, *models.stored_names(folder)], Path(model).expanduser()
        if path.is_dir() and path.resolve().parent == folder.models.resolve():
            model = path.resolve().name
        ours = model in stored or (path / CARD).is_file()
        if ours and (languages or labels or (name and model in stored)):
            raise InputError(f"{model} has its own name, languages and labels. Leave those out.")
        if model in stored:
            name = model
        elif ours:
            name = name or path.resolve().name
            _copy(folder, path, name)
        elif path.exists() or "/" in model:
            name = name or (path.resolve() if path.exists() else Path(model.partition("@")[0])).name
            _bring(folder, model, name, languages, labels)
        else:
            raise InputError(
                f"There is no model {model!r}. Choose from: {', '.join(stored)}. Or give a "
                "model's folder, or a hub name as OWNER/NAME."
            )
        if name == THOROUGH:
            ThoroughModel().check()
        elif name not in SHIPPED:
            card = _checked(folder.models / name)
            if card.kind != ADAPTED:
                require_extra(f"The model {name}")
        write_text(models.active_file(folder), f"{name}\n")
        pipeline = Pipeline(folder)
        if name not in SHIPPED and card.kind == BROUGHT:
            _measure(pipeline, folder.models / name)
        done, uncovered = f"The model {name} now labels this study.", _uncovered(pipeline)
        keep_neo4j_current(folder, done)
        listed = list_models(folder)
    return Result(listed.table.filter("in_use"), (done, *listed.notes, *uncovered))


def remove_model(folder: StudyFolder, name: str) -> Result:
    with folder.writing():
        if name in SHIPPED:
            raise InputError(f"The {name} model is part of vaxgraph, and cannot be removed.")
        require_choice("model", name, [*SHIPPED, *models.stored_names(folder)])
        if name == models.active_name(folder):
            raise InputError(
                f"{name} labels this study. Switch first, as with `vaxgraph models use default`."
            )
        remove(folder.models / name)
        return list_models(folder).noting(f"Removed the model {name}.")


def _checked(model: Path) -> Card:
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


def _copy(folder: StudyFolder, source: Path, name: str) -> None:
    """Take in a model from another study, which may share tweets with this one."""
    card, forgotten = _checked(source), Tombstones(folder.records, folder.settings().id)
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


def _bring(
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


def _measure(pipeline: Pipeline, path: Path) -> None:
    """Put in a brought transformer's card how it does on the study's labels."""
    from vaxgraph.pipeline import model_scores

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


def _uncovered(pipeline: Pipeline) -> list[str]:
    tweets = pipeline.update("relevance").tweets("relevance").filter("relevant")
    lacking = ~pl.col("lang").is_in(pipeline.annotator.model.languages)
    counts = tweets.filter(lacking).group_by("lang").len().collect()
    rows = counts.sort("len", "lang", descending=[True, False]).head(5).rows()
    listed = ", ".join(f"{count:,} in {lang}" for lang, count in rows)
    return [f"It cannot label the tweets in languages that it lacks: {listed}."] if rows else []
