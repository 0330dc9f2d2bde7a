"""Fitting a topic model on a slice of a study, and storing it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import polars as pl

from vaxgraph import topics
from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.pipeline.files import file_digest, fingerprint, remove, replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import write_part
from vaxgraph.pipeline.stages import Pipeline, keep_neo4j_current
from vaxgraph.pipeline.topic_store import MANIFEST, PLACES, VERSION, TopicStore, write_json
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import no_data_notes
from vaxgraph.queries.topic_model import WORDS, Manifest, Part, Scope, fit_folder
from vaxgraph.queries.topics import collected_tweets

_FEWEST_FOR_A_BRAND, _FEWEST_FOR_A_TOPIC = 100, 10
_LISTED_WORDS = 10


@dataclass(frozen=True)
class Request:
    recipe: topics.Recipe
    name: str | None
    all_tweets: bool
    by_brand: bool


def fit_topics(folder: StudyFolder, request: Request, options: SliceOptions) -> list[str]:
    """Make the new model the current one, and return what to say of it. Hold the lock."""
    pipeline = Pipeline(folder)
    store, earlier = pipeline.topics, pipeline.topics.current
    if request.name is not None:
        store.check_name(request.name)
    with pipeline.context() as (context, _):
        part = context.slice(options)
        texts = _texts(context, part, request)
        scope = _scope(context, part, request.all_tweets)
    if request.name in store.names():
        # Only the same model again may take the name, and this says so before a long fit.
        held = store.model(request.name)
        if (held.manifest.scope, held.open(0).card.recipe) != (scope, request.recipe):
            raise _taken(request.name)
    if request.by_brand:
        fits, notes = _fit_brands(texts, request.recipe, part.brand)
    else:
        whole = topics.fit(texts, request.recipe)
        fits, notes = {None: whole}, [_quality(whole), *whole.card.notes]
    name, new = _store(store, request, scope, fits, texts)
    store.choose(name)
    done = f"Stored the model {name}." if new else f"This gave the stored model {name} again."
    if earlier and earlier.name != name and (kept := store.own_files(earlier.name)):
        notes.append(
            f"Your work on {earlier.name} ({', '.join(kept)}) stays with that model. "
            f"`vaxgraph topics use {earlier.name}` goes back to it."
        )
    keep_neo4j_current(folder, done)
    return [done, *notes]


def _texts(context: Context, part: Slice, request: Request) -> pl.DataFrame:
    if request.all_tweets and (part.stance or part.theme or part.brand or request.by_brand):
        raise InputError(
            "Only relevant tweets have a stance, theme or brand, so --all-tweets cannot be "
            "narrowed by one. Leave one of the options out."
        )
    tweets = collected_tweets(context, part)
    ids = (tweets if request.all_tweets else tweets.filter("relevant")).select("id")
    if ids.is_empty():
        raise NoDataError(
            " ".join(no_data_notes(context, part))
            or "That slice holds no tweet to fit topics on. Widen it, or add --retweets if the "
            "study holds only those."
        )
    columns = context.tweets.select("id", "text", "lang", "brands", "relevant")
    return columns.join(ids.lazy(), "id", "semi").drop("id").collect()


def _scope(context: Context, part: Slice, all_tweets: bool) -> Scope:
    since, until = part.since, part.until
    if part.months:
        # As days, which keep their meaning if the study's calendar is changed.
        first = context.periods(part, "month")["start"][0]
        later = pl.Series([first + timedelta(32)])
        end = context.settings.dates.periods(later, "month")["start"][0]
        since, until = max(first, since or first), min(end, until or end)
    within = None if part.topic is None else (context.topics.model.name, part.topic)
    return Scope(all_tweets, since, until, part.lang, part.stance, part.theme, part.brand, within)


def _fit_brands(
    texts: pl.DataFrame, recipe: topics.Recipe, only: str | None
) -> "tuple[dict[str | None, topics.TopicModel], list[str]]":
    named = texts.select("text", "lang", brand="brands").explode("brand").drop_nulls("brand")
    named = named.filter(brand=only) if only else named
    least = max(_FEWEST_FOR_A_BRAND, _FEWEST_FOR_A_TOPIC * (recipe.topics or 0))
    counts = named.group_by("brand").agg(pl.col("text").n_unique()).sort("brand")
    fits: dict[str | None, topics.TopicModel] = {}
    for brand, count in counts.iter_rows():
        if count >= least:
            with suppress(NoDataError):
                fits[brand] = topics.fit(named.filter(brand=brand), recipe)
    skipped = [f"{brand} ({count:,})" for brand, count in counts.iter_rows() if brand not in fits]
    lacking = (
        f"too few texts: {', '.join(skipped)}. Each needs {least:,} distinct ones in English or "
        "Persian."
    )
    if not fits:
        why = f"Every brand has {lacking}" if skipped else "No tweet of that slice names a brand."
        raise NoDataError(f"{why} Widen the slice, edit brands.toml, or leave out --by-brand.")
    notes = [f"{brand}: {_quality(model)}" for brand, model in fits.items()]
    return fits, [*notes, *([f"Skipped the brands with {lacking}"] if skipped else [])]


def _quality(model: "topics.TopicModel") -> str:
    card = model.card
    how = "" if card.recipe.topics else ", chosen by coherence"
    said = f"{card.topics} topics{how}; C_v {card.c_v:.3f} on the {card.fitted_on:,} texts fitted."
    if card.agreement is not None:
        said += (
            f" The encoder itself gives the same topic to {card.agreement:.0%} of "
            f"{card.agreement_texts:,} texts held out."
        )
    return said


def _store(
    store: TopicStore,
    request: Request,
    scope: Scope,
    fits: "dict[str | None, topics.TopicModel]",
    texts: pl.DataFrame,
) -> tuple[str, bool]:
    """A model is never replaced. The same one again is the stored one, with the user's names."""
    recipe, stored = request.recipe, store.models()
    name = request.name or store.free_name(recipe.method)
    shares = texts.unique("text").group_by("lang").agg((~pl.col("relevant")).mean().round(4))
    languages = {lang for model in fits.values() for lang in model.card.languages}
    with replacing(store.folder / name, durable=True) as scratch:
        parts = _save(fits, scratch)
        digests = [file_digest(path) for path in sorted(scratch.rglob("*")) if path.is_file()]
        outer = scope.within and store.model(scope.within[0]).manifest.id
        manifest = Manifest(
            version=VERSION,
            id=fingerprint(digests, scope, outer),
            serial=max((model.manifest.serial for model in stored), default=0) + 1,
            method=recipe.method,
            seed=recipe.seed,
            scope=scope,
            parts=parts,
            off_subject={
                lang: share for lang, share in shares.sort("lang").rows() if lang in languages
            },
        )
        for model in stored:
            if model.manifest.id == manifest.id and request.name in (None, model.name):
                remove(scratch)
                return model.name, False
        if (store.folder / name).exists():
            raise _taken(name)
        write_json(scratch / MANIFEST, manifest)
    return name, True


def _taken(name: str) -> InputError:
    return InputError(
        f"This study has another topic model named {name}. Choose another --name, or run "
        f"`vaxgraph topics remove {name}`."
    )


def _save(fits: "dict[str | None, topics.TopicModel]", into: Path) -> tuple[Part, ...]:
    parts, places, words, offset = [], [], [], 0
    for index, (brand, model) in enumerate(fits.items()):
        model.save(fit_folder(into, index))
        number = pl.col("topic").cast(pl.Int64) + offset
        places.append(model.places.with_columns(number, brand=pl.lit(brand, pl.String)))
        words.append(model.words.with_columns(number, pl.col("rank").cast(pl.Int64)))
        parts.append(Part(brand, offset, model.card.fitted_on))
        offset += model.card.topics
    every = pl.concat(words).sort("topic", "rank")
    best = every.group_by("topic").agg(words=pl.col("word").head(_LISTED_WORDS))
    write_part(pl.concat(places).join(best, "topic").sort("topic"), into / PLACES)
    write_part(every, into / WORDS)
    return tuple(parts)
