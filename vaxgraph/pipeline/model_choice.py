"""Listing, choosing and removing a study's stance models."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.nlp.stance.own.card import ADAPTED, BROUGHT, CARD, read_card
from vaxgraph.nlp.stance.own.transformer import require_extra
from vaxgraph.nlp.stance.thorough import ThoroughModel
from vaxgraph.pipeline import models
from vaxgraph.pipeline.files import remove, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.model_import import bring_transformer, checked_card, copy_model, measure
from vaxgraph.pipeline.models import SHIPPED, THOROUGH
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current

_COLUMNS = {
    "model": pl.String(),
    "in_use": pl.Boolean(),
    **dict.fromkeys(["kind", "lang"], pl.String()),
    "labels": pl.Int64(),
    "macro_f1": pl.Float64(),
    **dict.fromkeys(["version", "base"], pl.String()),
}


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
            copy_model(folder, path, name)
        elif path.exists() or "/" in model:
            name = name or (path.resolve() if path.exists() else Path(model.partition("@")[0])).name
            bring_transformer(folder, model, name, languages, labels)
        else:
            raise InputError(
                f"There is no model {model!r}. Choose from: {', '.join(stored)}. Or give a "
                "model's folder, or a hub name as OWNER/NAME."
            )
        if name == THOROUGH:
            ThoroughModel().check()
        elif name not in SHIPPED:
            card = checked_card(folder.models / name)
            if card.kind != ADAPTED:
                require_extra(f"The model {name}")
        write_text(models.active_file(folder), f"{name}\n")
        pipeline = Pipeline(folder)
        if name not in SHIPPED and card.kind == BROUGHT:
            measure(pipeline, folder.models / name)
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


def _uncovered(pipeline: Pipeline) -> list[str]:
    tweets = pipeline.update("relevance").tweets("relevance").filter("relevant")
    lacking = ~pl.col("lang").is_in(pipeline.annotator.model.languages)
    counts = tweets.filter(lacking).group_by("lang").len().collect()
    rows = counts.sort("len", "lang", descending=[True, False]).head(5).rows()
    listed = ", ".join(f"{count:,} in {lang}" for lang, count in rows)
    return [f"It cannot label the tweets in languages that it lacks: {listed}."] if rows else []
