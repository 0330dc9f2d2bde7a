"""Which labels are a fair sample, and of which tweets."""

import numpy as np
import polars as pl

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.pipeline.label_store import MODEL, PEOPLE, STORED_ID, LabelStore, leading
from vaxgraph.pipeline.state import State
from vaxgraph.queries.context import Sampling
from vaxgraph.queries.corrected import GUESSES, LABELS
from vaxgraph.queries.correction import FEWEST_LABELS, MOST_UNKNOWN


def sampling(state: State, store: LabelStore, trained: pl.Series, model_labels: bool) -> Sampling:
    """`trained` holds the ids of the tweets that the study's model was fitted on."""
    random = {number: rows for number, (kind, rows) in store.samples.items() if kind == "random"}
    if not random:
        return Sampling()
    labels = _labels(state, store, model_labels)
    usable, notes = [], []
    every = store.drawn().with_columns(alone=pl.col("id").is_unique())
    for number, rows in random.items():
        drawn, note = _fair_part(every.filter(number=number), labels["id"], trained)
        usable += [(rows, drawn)] if len(drawn) else []
        notes += [f"Sample {number} {note}"] if note else []
    if not usable:
        return Sampling(None, (*notes, _how_to_go_on(store, model_labels)))
    tweets = (
        state.tweets()
        .filter("relevant")
        .select("id", pl.col(GUESSES).fill_null(1 / 3), key=STORED_ID, user_id="author_id")
        .join(labels.lazy().rename({"id": "key"}), "key", "left")
        .collect()
    )
    key = pl.col("key")
    frames = [key.is_in(rows.select("id").collect()["id"].implode()) for rows, _ in usable]
    outside = ~pl.any_horizontal(frames)
    # Tweets had the same chance to be drawn if the same samples could have taken them. The model
    # errs less on what it was trained on, and labels that were not drawn by chance speak for no
    # other tweet.
    fitted, chosen = key.is_in(trained.implode()), pl.col(LABELS[0]).is_not_null()
    apart = [*frames, fitted, outside & chosen, key.is_in(_hard_cases(every, labels).implode())]
    stratum = pl.struct(flag.alias(str(n)) for n, flag in enumerate(apart)).rank("dense")
    drawn = pl.concat(ids for _, ids in usable)
    tweets = tweets.with_columns(stratum=stratum.cast(pl.Int64), drawn=key.is_in(drawn.implode()))
    return Sampling(tweets.drop("key").lazy(), tuple(notes))


def _labels(state: State, store: LabelStore, model_labels: bool) -> pl.DataFrame:
    """Each labelled tweet's share in each stance, and whether it is from an `asked` model.

    Stances that tie share the tweet, since leaving out the hard cases would bias the sample.
    """
    voted = leading(store.labels(PEOPLE))
    own = state.table("tweets").select(STORED_ID, stance="own_stance").drop_nulls().collect()
    sources = [voted.unique("id", keep="none"), own, voted]
    found, *others = [*sources, leading(store.labels(MODEL))] if model_labels else sources
    for other in others:
        found = pl.concat([found, other.join(found, "id", "anti")])
    named = zip(STANCES, LABELS, strict=True)
    shares = found.group_by("id").agg((pl.col("stance") == s).mean().alias(y) for s, y in named)
    return shares.with_columns(asked=~pl.col("id").is_in(pl.concat(sources)["id"].implode()))


def _hard_cases(drawn: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """The labelled tweets of the informative samples that were not abandoned."""
    done = pl.col("id").is_in(labels["id"].implode())
    return drawn.filter(done, done.mean().over("number") > 0.5, sample="informative")["id"]


def _fair_part(
    drawn: pl.DataFrame, labelled: pl.Series, trained: pl.Series
) -> tuple[pl.Series, str]:
    """The ids of the stretch that is labelled and not trained on, and what else to say.

    A sheet is in random order, so a stretch of it is a random sample. Rows picked by eye are not.
    """
    sheet = drawn.filter("on_sheet").sort("place")
    done = sheet["id"].is_in(labelled.implode())
    used = sheet["id"].is_in(trained.implode())
    # Training picks its rows, by language for one, so the rest among them are no longer random.
    # A few that reached it through another sample do no such harm.
    start = max([_run(used, 0.5), *(used & sheet["alone"]).arg_true().tail(1) + 1])
    end = start + _run(done[start:], MOST_UNKNOWN)
    # Where training ends, what is left may be only the tweets that had no label to train on.
    if start and done[start:end].sum() < FEWEST_LABELS:
        return drawn["id"].clear(), "trained this model, so it cannot correct it."
    places = [0, *sheet["place"]]
    ids = drawn.filter(pl.col("place").is_between(places[start], places[end], "right"))["id"]
    blank = int((~done[start:end]).sum())
    # A tweet that is in another sample too may have got its label there.
    if stray := int((done & sheet["alone"])[end:].sum()):
        return ids, (
            f"has gaps from row {end + 1} on, so its {stray:,} later labels are no random sample "
            "and correct nothing. Fill the gaps."
        )
    return ids, f"has {blank:,} rows left blank, which widen the intervals." if blank else ""


def _run(marked: pl.Series, exceptions: float) -> int:
    """The length of the leading stretch in which fewer than that share of rows are unmarked."""
    gains = np.cumsum(np.where(marked.to_numpy(), exceptions, exceptions - 1))
    return int(np.argmax(np.concatenate([[0], gains.round(6)])))


def _how_to_go_on(store: LabelStore, model_labels: bool) -> str:
    if store.labels(MODEL).height and not model_labels:
        return (
            "For corrected shares, have people label a sheet of `vaxgraph labels sample`. "
            "`--model-labels` trusts the model that you asked instead."
        )
    return (
        "For corrected shares, label a sheet of `vaxgraph labels sample` from the top, and run "
        "`vaxgraph labels import`."
    )
