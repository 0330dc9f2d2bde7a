"""Listing, choosing, renaming and removing a study's topic models."""

import polars as pl

from vaxgraph.core.errors import InputError, StudyError
from vaxgraph.core.result import Result
from vaxgraph.pipeline.files import remove
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import keep_neo4j_current
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.queries.topic_model import NO_MODEL

_COLUMNS = {
    "model": pl.String(),
    "current": pl.Boolean(),
    "method": pl.String(),
    **dict.fromkeys(["topics", "texts", "seed"], pl.Int64()),
    "adopted": pl.List(pl.Int64),
    **dict.fromkeys(["version", "covers"], pl.String()),
}
_LONGEST_NAME = 100


def list_models(folder: StudyFolder) -> Result:
    folder.settings()
    store, rows, notes = TopicStore(folder.topics), [], []
    for model in store.models():
        about = model.manifest
        fitted = model.places.height, about.texts, about.seed, store.adopted_in(model.name) or None
        covers = f"{about.scope}{', by brand' if about.by_brand else ''}"
        current = model.name == store.current_name
        rows.append((model.name, current, about.method, *fitted, about.id[:8], covers))
    for name in store.names():
        try:
            store.model(name)
        except StudyError as error:
            notes.append(str(error))
    table = pl.DataFrame(rows, _COLUMNS, orient="row")
    return Result(table, tuple(notes) if store.names() else (NO_MODEL,))


def use(folder: StudyFolder, name: str) -> Result:
    with folder.writing():
        store = TopicStore(folder.topics)
        store.require(name)
        store.model(name).open(0)
        store.choose(name)
        done = f"{name} is now the current topic model."
        keep_neo4j_current(folder, done)
        return list_models(folder).noting(done)


def remove_model(folder: StudyFolder, name: str, force: bool) -> Result:
    with folder.writing():
        store = TopicStore(folder.topics)
        store.require(name)
        others = [model for model in store.models() if model.name != name]
        if store.adopted_in(name):
            raise InputError(
                f"Topics of {name} decide which tweets are relevant. Run `vaxgraph topics adopt "
                "--undo` first."
            )
        for other in others:
            if (within := other.manifest.scope.within) and within[0] == name:
                raise InputError(f"{other.name} divides a topic of {name}. Remove it first.")
        if (own := store.own_files(name)) and not force:
            raise InputError(
                f"Your work on {name} ({', '.join(own)}) would be lost with it. Add --force to "
                "remove it all the same."
            )
        done = f"Removed the topic model {name}."
        if name == store.current_name:
            store.choose(others[-1].name if others else None)
            done += f" The current one is now {others[-1].name}." if others else ""
        remove(store.folder / name)
        keep_neo4j_current(folder, done)
        return Result(list_models(folder).table, (done,))


def rename(folder: StudyFolder, topic: int | str, name: str) -> Result:
    name = " ".join(name.split())
    if (
        name.isdecimal()
        or len(name) > _LONGEST_NAME
        or not name.replace("\u200c", "").isprintable()
    ):
        raise InputError(
            f"A topic cannot be named {name[:_LONGEST_NAME]!r}. Give words, of at most "
            f"{_LONGEST_NAME} characters."
        )
    with folder.writing():
        store = TopicStore(folder.topics)
        model = store.require_current()
        number = model.find(topic)
        names = {key: given for key, given in model.names.items() if key != number}
        store.save_names(model, names | ({number: name} if name else {}))
        was = model.topics.filter(topic=number)["name"][0]
        done = f"Renamed topic {number} of {model.name}, which was {was!r}."
        keep_neo4j_current(folder, done)
        renamed = store.model(model.name).topics.filter(topic=number)
    return Result(renamed.select("topic", "name", "words"), (done,))
