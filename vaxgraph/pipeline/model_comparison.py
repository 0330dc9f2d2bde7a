"""Comparing stance classifiers on the user's labels, by cross-validation."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, require_choice
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.core.vocabulary import CLASSICAL_MODELS, COMPARED_MODELS, MODEL_VIEWS, NETWORKS
from vaxgraph.nlp.stance import default_model
from vaxgraph.nlp.stance.comparison import classical
from vaxgraph.nlp.stance.comparison.variants import Variant, tokens, variants
from vaxgraph.nlp.stance.comparison.vectors import read_vectors
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.own.adapting import adapt_and_guess
from vaxgraph.nlp.stance.own.folds import Learner, assign_folds, cross_validate
from vaxgraph.nlp.stance.own.transformer import INSTALL, installed
from vaxgraph.pipeline import model_scores, model_tables
from vaxgraph.pipeline.files import file_digest, fingerprint, replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.model_scores import FEWEST_TEXTS
from vaxgraph.pipeline.model_training import Schedule
from vaxgraph.pipeline.records import scan, write_part
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.versions import code_version


@dataclass(frozen=True)
class Comparison:
    models: Sequence[str]
    transformers: Sequence[str]
    vectors: Path | None
    variants: bool
    lang: str | None
    schedule: Schedule


@dataclass(frozen=True)
class _Entrant:
    name: str
    learner: Learner
    # What else its guesses depend on.
    version: object = None
    # The default and its corrections read texts in their own way.
    takes_variants: bool = True
    shows_progress: bool = False


def compare(folder: StudyFolder, asked: Comparison, view: str) -> Result:
    require_choice("view", view, MODEL_VIEWS)
    names, notes = _chosen(asked)
    tweets, schedule = model_scores.readable_labels(Pipeline(folder)), asked.schedule
    if asked.lang and tweets.height:
        require_choice("labelled language", asked.lang, tweets["lang"].unique().sort().to_list())
        tweets = tweets.filter(lang=asked.lang)
    texts, lacking = model_scores.by_language(tweets, schedule.folds, (), FEWEST_TEXTS)
    if asked.vectors and len(texts) > 1:
        raise InputError(f"Say with --lang which language the vectors are for: {', '.join(texts)}.")
    tuned = [_transformer(base, schedule) for base in dict.fromkeys(asked.transformers)]
    tables = []
    for lang, rows in texts.items():
        rows = rows.with_columns(assign_folds(rows, schedule.folds, schedule.seed))
        ways, missing = variants(lang) if asked.variants else ([Variant()], "")
        prepared = {way: way.apply(rows["text"], lang) for way in ways}
        vectors, coverage = _vectors(asked.vectors, [*prepared.values()])
        tested = model_scores.fairest(rows)
        for entrant in [*_entrants(names, lang, vectors, schedule.seed), *tuned]:
            inputs = prepared if entrant.takes_variants else {None: rows["text"]}
            for way, text in inputs.items():
                guessed = _guesses(folder, entrant, rows.with_columns(text=text), schedule)
                keys = {"lang": lang, "model": entrant.name} | _described(way, asked.variants)
                scored = guessed.with_columns(rows["fold"], truth=rows["stance"]).filter(tested)
                tables += [keys | row for row in model_tables.VIEWS[view](scored)]
        notes += [
            f"In {lang}: {schedule.folds}-fold cross-validation with seed {schedule.seed} on "
            f"{len(rows):,} different texts, scored on {tested.sum():,}."
            f"{model_scores.caveats(rows.filter(tested))}",
            *filter(None, [missing, coverage]),
        ]
    if not tables:
        raise NoDataError("The default model lacks these languages. Name another with --model.")
    notes += [*lacking, *model_tables.NOTES[view]]
    return Result(pl.DataFrame(tables, infer_schema_length=None), tuple(notes))


def _chosen(asked: Comparison) -> tuple[list[str], list[str]]:
    for name in asked.models:
        require_choice("model", name, COMPARED_MODELS)
    # All models on 36 variants would take a day.
    usual = ("svm",) if asked.variants else COMPARED_MODELS
    names, notes = list(dict.fromkeys(asked.models or usual)), []
    networks = [name for name in names if name in NETWORKS]
    if networks and not installed("torch"):
        names = [name for name in names if name not in NETWORKS]
        notes = [f"Left out, since they need torch: {', '.join(networks)}. {INSTALL}"]
        if not names or asked.vectors:
            raise InputError(f"The networks ({', '.join(networks)}) need torch. {INSTALL}")
    if asked.vectors and not networks:
        raise InputError(f"Only {', '.join(NETWORKS)} read --vectors. Name one with --model.")
    return names, notes


def _entrants(
    names: list[str], lang: str, vectors: dict[str, Floats], seed: int
) -> Iterator[_Entrant]:
    default = default_model()
    for name in names:
        if name in CLASSICAL_MODELS:
            yield _Entrant(name, partial(classical.fit_and_guess, name, seed))
        elif name in NETWORKS:
            digest = fingerprint({word: row.tobytes().hex() for word, row in vectors.items()})
            yield _Entrant(name, partial(_network, name, vectors, seed), digest)
        elif name == "adapted":
            yield _Entrant(name, partial(adapt_and_guess, default, seed), takes_variants=False)
        elif lang in default.languages:
            yield _Entrant(name, lambda _, others: default.predict(others), takes_variants=False)


def _network(
    name: str, vectors: dict[str, Floats], seed: int, tweets: pl.DataFrame, others: pl.DataFrame
) -> pl.DataFrame:
    from vaxgraph.nlp.stance.comparison import networks

    return networks.fit_and_guess(name, vectors, seed, tweets, others)


def _transformer(base: str, schedule: Schedule) -> _Entrant:
    tuning = schedule.tuning(base)
    source = tuning.source
    files = [] if source.commit else sorted(filter(Path.is_file, Path(source.name).iterdir()))
    return _Entrant(base, tuning, [source.commit, *map(file_digest, files)], shows_progress=True)


def _vectors(path: Path | None, texts: list[pl.Series]) -> tuple[dict[str, Floats], str]:
    if path is None:
        return {}, ""
    words = pl.Series(chain.from_iterable(text[1:] for text in tokens(pl.concat(texts))))
    with progress("Reading word vectors"):
        vectors = read_vectors(path, words.unique())
    known = words.is_in(list(vectors)).sum() / len(words)
    return vectors, f"{path.name} has a vector for {known:.0%} of the words in these texts."


def _described(way: Variant | None, shown: bool) -> dict[str, object]:
    if not shown:
        return {}
    return asdict(way) if way else dict.fromkeys(asdict(Variant()))


def _guesses(
    folder: StudyFolder, entrant: _Entrant, tweets: pl.DataFrame, schedule: Schedule
) -> pl.DataFrame:
    """Kept in the cache, so that another view, or a run after a crash, trains nothing twice."""
    inputs = tweets.select("text", "folded", "lang", "stance", "fold").write_csv()
    key = fingerprint(code_version("nlp"), entrant.name, entrant.version, schedule, inputs)
    path = folder.cache / "comparison" / f"{key}.parquet"
    if path.exists():
        return scan(path).collect()
    with nullcontext() if entrant.shows_progress else progress(f"Training {entrant.name}"):
        guessed = cross_validate(entrant.learner, tweets, tweets["fold"])
    with replacing(path) as scratch:
        write_part(guessed, scratch)
    return guessed
