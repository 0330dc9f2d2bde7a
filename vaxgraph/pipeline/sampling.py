"""Drawing tweets to be labelled."""

from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.core.errors import (
    InputError,
    NoDataError,
    require_choice,
    require_positive,
    require_seed,
)
from vaxgraph.core.result import Result
from vaxgraph.core.slice import SliceOptions
from vaxgraph.core.vocabulary import SAMPLE_KINDS
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.label_store import PEOPLE, STORED_ID, LabelStore
from vaxgraph.pipeline.sheets import check_new_sheet, read_guide, write_sheet
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import State
from vaxgraph.queries.corrected import GUESSES, rests_on_stance, sliced_tweets

_NEXT = (
    "Give each rater a copy. They label it from the top, skipping nothing, and may stop anywhere. "
    "Then run `vaxgraph labels import FILE --rater NAME`."
)


def draw_sample(
    folder: StudyFolder,
    path: Path | None,
    size: int,
    kind: str,
    seed: int,
    guide: Path | None,
    options: SliceOptions,
) -> Result:
    require_choice("kind of sample", kind, SAMPLE_KINDS)
    require_positive("size", size)
    require_seed(seed)
    with folder.writing():
        pipeline = Pipeline(folder)
        store = pipeline.labels
        number = max(store.samples, default=0) + 1
        path, lines = path or Path(f"sample-{number}.xlsx"), read_guide(guide)
        check_new_sheet(path)
        with pipeline.context() as (context, state):
            part = context.slice(options)
            if kind == "random" and rests_on_stance(context, part):
                raise InputError(
                    "That slice is chosen by the model's stance, so a sample of it could not "
                    "correct shares. Leave the option out, or add --kind informative."
                )
            tweets = _candidates(state, store, sliced_tweets(context, part)["id"])
        # Each sample has its own stream, so that a second one is independent of the first.
        rng = np.random.default_rng([seed, number])
        rows = _at_random(tweets, size, rng) if kind == "random" else _unsure(tweets, size, rng)
        if not rows["on_sheet"].any():
            raise NoDataError(
                "That slice has no tweet left to label. Widen it, or see `vaxgraph status`."
            )
        sheet = _sheet(state, rows)
        write_sheet(sheet, path, lines)
        store.add_sample(number, kind, rows)
    row = {"sample": number, "kind": kind, "file": str(path), "tweets": sheet.height}
    table = pl.DataFrame([row | {"drawn_from": tweets.height, "seed": seed}])
    use = [] if kind == "random" else ["This sample serves training. It cannot correct shares."]
    return Result(table, (_NEXT, *use, *state.plan.notes))


def write_again(folder: StudyFolder, number: int, path: Path, guide: Path | None) -> Result:
    pipeline, lines = Pipeline(folder), read_guide(guide)
    check_new_sheet(path)
    rows = sample_rows(pipeline.labels, number)
    sheet = _sheet(pipeline.for_reading(through="relevance"), rows)
    write_sheet(sheet, path, lines)
    row = {"sample": number, "file": str(path), "tweets": sheet.height}
    return Result(pl.DataFrame([row]), (_NEXT,))


def sample_rows(store: LabelStore, number: int | None) -> pl.DataFrame:
    """The drawn rows of that sample, or of the latest, in their order."""
    if not store.samples:
        raise NoDataError("This study has no sample yet. Draw one with `vaxgraph labels sample`.")
    number = max(store.samples) if number is None else number
    require_choice("sample", str(number), list(map(str, store.samples)))
    return store.samples[number][1].drop_nulls("place").sort("place").collect()


def _candidates(state: State, store: LabelStore, ids: pl.Series) -> pl.DataFrame:
    rated = store.labels(PEOPLE)["id"].implode()
    at_random = store.drawn().filter(sample="random", on_sheet=True)["id"].implode()
    ranked = pl.concat_list(GUESSES).list.sort()
    return (
        state.tweets()
        .filter(pl.col("id").is_in(ids.implode()), pl.col("own_stance").is_null())
        .select(
            STORED_ID,
            wording=pl.col("folded").hash(),
            margin=ranked.list.get(-1) - ranked.list.get(-2),
            on_sheet=~STORED_ID.is_in(rated),
            at_random=STORED_ID.is_in(at_random),
        )
        .sort("id")
        .collect()
    )


def _at_random(tweets: pl.DataFrame, size: int, rng: np.random.Generator) -> pl.DataFrame:
    """Tweets that people have labelled can be drawn too, and are not asked about again."""
    shuffled = tweets[rng.permutation(tweets.height)]
    drawn = _until(size)
    return shuffled.select(
        "id", place=pl.when(drawn).then(pl.row_index() + 1), on_sheet=drawn & pl.col("on_sheet")
    ).sort("id")


def _unsure(tweets: pl.DataFrame, size: int, rng: np.random.Generator) -> pl.DataFrame:
    """The distinct texts whose two likeliest stances are closest.

    Those of a random sample are taken too. If they were passed over, that sample would keep hard
    cases of a kind that the rest of the study has lost to training.
    """
    chosen = (
        tweets.filter(pl.col("on_sheet") | pl.col("at_random"))
        .drop_nulls("margin")
        .sort("margin", "on_sheet", "id")
        .filter(pl.col("wording").is_first_distinct())
        .filter(_until(size))
    )
    return chosen[rng.permutation(chosen.height)].select("id", "on_sheet", place=pl.row_index() + 1)


def _until(size: int) -> pl.Expr:
    """The rows up to the one that fills the sheet."""
    return pl.col("on_sheet").cum_sum().shift(fill_value=0) < size


def _sheet(state: State, rows: pl.DataFrame) -> pl.DataFrame:
    texts = state.tweets("relevance").select(STORED_ID, "text", "lang")
    on_sheet = texts.join(rows.lazy().filter("on_sheet"), "id").sort("place")
    return on_sheet.select("id", "text", "lang").collect()
