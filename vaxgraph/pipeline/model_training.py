"""Training a stance model on the user's labels."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, require_positive
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.nlp.stance import DEFAULT_MODEL, default_model
from vaxgraph.nlp.stance.guesses import PROBABILITIES
from vaxgraph.nlp.stance.own.adapted import BASE
from vaxgraph.nlp.stance.own.adapting import adapt, adapt_and_guess
from vaxgraph.nlp.stance.own.card import ADAPTED, FINE_TUNED, Card, Language
from vaxgraph.nlp.stance.own.folds import Learner, assign_folds, cross_validate, shuffled
from vaxgraph.nlp.stance.own.transformer import WEIGHTS, require_extra
from vaxgraph.pipeline import model_scores, models
from vaxgraph.pipeline.files import replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.model_scores import FEWEST_TEXTS, Score
from vaxgraph.pipeline.sampling import sample_rows
from vaxgraph.pipeline.stages import Pipeline

if TYPE_CHECKING:
    from vaxgraph.nlp.stance.own.pretrained import Tuning

# With nothing to start from, fewer would label a whole language at random.
FEWEST_FROM_NOTHING = 100
_CURVE = (0.125, 0.25, 0.5, 1.0)
_COLUMNS = {
    "lang": pl.String(),
    "labels": pl.Int64(),
    "tested": pl.Int64(),
    **dict.fromkeys([*Score.__annotations__, "default_macro_f1", "default_accuracy"], pl.Float64()),
}
_Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Schedule:
    folds: int
    seed: int
    # For transformers.
    epochs: int
    rate: float

    def __post_init__(self) -> None:
        require_positive("epochs", self.epochs)
        if not 0 < self.rate < 1 or not 0 <= self.seed < 2**32:
            raise InputError("Give a rate between 0 and 1, and a seed from 0 to 4294967295.")

    def tuning(self, base: str) -> "Tuning":
        require_extra(f"Fine-tuning {base}")
        from vaxgraph.nlp.stance.own.pretrained import Source, Tuning

        return Tuning(Source.find(base), self.epochs, self.rate, self.seed)

    def entry(self, tweets: pl.DataFrame, guessed: pl.Series) -> Language:
        how = f"by {self.folds}-fold cross-validation"
        return model_scores.measured(tweets, guessed, how, len(tweets))


def train(
    folder: StudyFolder,
    name: str | None,
    base: str | None,
    leave_out: Sequence[int],
    schedule: Schedule,
) -> Result:
    with folder.writing():
        name, pipeline = models.free_name(folder, name), Pipeline(folder)
        tweets = model_scores.readable_labels(pipeline)
        labelled = len(tweets)
        for number in leave_out:
            tweets = tweets.join(sample_rows(pipeline.labels, number), "id", "anti")
        if labelled and tweets.is_empty():
            raise NoDataError(
                "All your labels are in the samples that you left out. Label another for "
                "training, with `vaxgraph labels sample`."
            )
        fewest = FEWEST_TEXTS if base else FEWEST_FROM_NOTHING
        known = default_model().languages
        texts, lacking = model_scores.by_language(tweets, schedule.folds, known, fewest)
        tweets = tweets.filter(pl.col("lang").is_in(list(texts)))
        with replacing(folder.models / name, durable=True) as scratch:
            scratch.mkdir()
            if base:
                card, rows = _fine_tune(base, texts, schedule, scratch)
            else:
                card, rows = _adapt(texts, schedule, scratch)
            unchanged = [] if base else [x for x in texts if not (scratch / f"{x}.npz").exists()]
            models.seal(scratch, card, tweets["id"])
    table = pl.DataFrame(rows, _COLUMNS)
    notes = [
        f"Each row is a {schedule.folds}-fold cross-validation with that many training labels. low "
        f"and high are the 95% interval of macro_f1. The stored model learnt from all "
        f"{sum(map(len, texts.values())):,} different texts.",
        *(card.languages[lang].accuracy for lang in texts),
        *lacking,
        *_advice(table, unchanged),
        *_spent_samples(pipeline, tweets),
        f"To label the study with it, run `vaxgraph models use {name}`.",
    ]
    return Result(table.select(pl.lit(name).alias("model"), pl.all()), tuple(notes), ("model",))


def _adapt(texts: dict[str, pl.DataFrame], schedule: Schedule, into: Path) -> tuple[Card, _Rows]:
    base, rows = default_model(), []
    shutil.copytree(DEFAULT_MODEL, into / BASE, copy_function=shutil.copyfile)
    languages = {lang: Language(base.describe_accuracy(lang)) for lang in base.languages}
    learner = partial(adapt_and_guess, base, schedule.seed)
    for lang, tweets in texts.items():
        fold = assign_folds(tweets, schedule.folds, schedule.seed)
        shares = [share for share in _CURVE if share * len(tweets) >= FEWEST_TEXTS]
        with progress(f"Training ({lang})", sum(shares)) as advance:
            for share in shares:
                sizes: list[int] = []
                thinned = partial(_on_share, learner, share, schedule.seed, sizes)
                guessed = cross_validate(thinned, tweets, fold)["stance"]
                rows.append(_row(tweets, guessed, sum(sizes) / len(sizes)))
                advance(share)
            languages[lang] = schedule.entry(tweets, guessed)
            if correction := adapt(base, tweets, schedule.seed):
                correction.save(into / f"{lang}.npz")
    origin = f"{base.name}@{base.fingerprint}"
    settings: dict[str, float] = {"folds": schedule.folds, "seed": schedule.seed}
    return Card(kind=ADAPTED, base=origin, languages=languages, settings=settings), rows


def _on_share(
    learner: Learner,
    share: float,
    seed: int,
    sizes: list[int],
    tweets: pl.DataFrame,
    others: pl.DataFrame,
) -> pl.DataFrame:
    """Learn from a random share of the texts, and add their number to `sizes`."""
    # Not the seed of the folds, whose order this would follow.
    places = shuffled(tweets, seed + 1)
    chosen = tweets.filter(places < share * places.n_unique())
    sizes.append(len(chosen))
    return learner(chosen, others)


def _fine_tune(
    base: str, texts: dict[str, pl.DataFrame], schedule: Schedule, into: Path
) -> tuple[Card, _Rows]:
    """One model learns all languages."""
    tweets = pl.concat(texts.values())
    if len(tweets) < FEWEST_FROM_NOTHING:
        raise NoDataError(
            f"Fine-tuning needs {FEWEST_FROM_NOTHING} different labelled texts, and there are "
            f"{len(tweets)}. Label more, or train without --base."
        )
    tuning = schedule.tuning(base)
    from vaxgraph.nlp.stance.own.pretrained import calibrated_sharpness, label_leaning

    guessed = cross_validate(tuning, tweets, assign_folds(tweets, schedule.folds, schedule.seed))
    classifier = tuning.fit(tweets)
    classifier.save(into / WEIGHTS)
    own = {lang: guessed["stance"].filter(tweets["lang"] == lang) for lang in texts}
    anti, neutral, pro = map(float, label_leaning(tweets))
    card = Card(
        kind=FINE_TUNED,
        base=str(tuning.source),
        languages={lang: schedule.entry(rows, own[lang]) for lang, rows in texts.items()},
        settings=asdict(schedule),
        outputs=classifier.outputs,
        leaning=(anti, neutral, pro),
        sharpness=calibrated_sharpness(guessed[PROBABILITIES].to_numpy(), tweets["stance"]),
    )
    trained = 1 - 1 / schedule.folds
    return card, [_row(rows, own[lang], trained * len(rows)) for lang, rows in texts.items()]


def _row(tweets: pl.DataFrame, guessed: pl.Series, labels: float) -> dict[str, Any]:
    rows = model_scores.fairest(tweets)
    tweets, lang = tweets.filter(rows), tweets["lang"][0]
    row = {"lang": lang, "labels": round(labels), "tested": len(tweets)}
    row |= asdict(Score.of(tweets["stance"], guessed.filter(rows)))
    if lang in (default := default_model()).languages:
        shipped = Score.of(tweets["stance"], default.predict(tweets)["stance"])
        row |= {"default_macro_f1": shipped.macro_f1, "default_accuracy": shipped.accuracy}
    return row


def _advice(table: pl.DataFrame, unchanged: list[str]) -> list[str]:
    last = table.unique("lang", keep="last", maintain_order=True)
    worse = last.filter(pl.col("macro_f1") < pl.col("default_macro_f1"))["lang"]
    return [
        *(
            f"In {lang} no correction clearly beat the default, so this model labels as it does."
            for lang in unchanged
        ),
        *(
            f"In {lang} it scores below the default, which more labels may change."
            for lang in worse
            if lang not in unchanged
        ),
    ]


def _spent_samples(pipeline: Pipeline, tweets: pl.DataFrame) -> list[str]:
    drawn = pipeline.labels.drawn().filter(sample="random", on_sheet=True)
    return [
        f"The labels of random sample {number} trained this model, so they cannot correct its "
        f"shares. Label another sample for that, or train with --leave-out {number}."
        for number in drawn.join(tweets, "id", "semi")["number"].unique().sort()
    ]
