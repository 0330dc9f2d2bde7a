"""Class shares by activity, beside the shares that wrong labels alone would give."""

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.nlp.stance.held_out import held_out
from vaxgraph.queries.arrays import Floats, Ints
from vaxgraph.queries.classes import user_classes
from vaxgraph.queries.context import Context

# Each level of activity, by its fewest tweets that have a stance.
LEVELS = {1: "1", 2: "2", 3: "3 to 4", 5: "5 to 9", 10: "10 to 19", 20: "20 or more"}

_KEY = ["month", "user_id"]
_CLASSED = (*STANCES, "mixed")
_NOISE = ["noise_share", *(f"if_{stance}" for stance in STANCES)]
_ASSUMES = (
    "noise_share is the share if every user held one stance in all their tweets and each label "
    "erred independently, with the mix of stances that best fits the level's labels. if_anti, "
    "if_neutral and if_pro are the shares if all held that one. Errors that repeat within a user "
    "give fewer mixed users than this, and neutral tweets by partisans give other shares too."
)


def class_chances(labelled: Ints, odds: Floats, majority: int) -> Floats:
    """The chances of anti, neutral, pro and mixed, for users with so many independent labels.

    `odds` has each user's chances of an anti, a neutral and a pro label.

    >>> class_chances(np.array([2]), np.array([[0.5, 0.0, 0.5]]), 60).round(2).tolist()
    [[0.25, 0.0, 0.25, 0.5]]
    """
    from scipy.special import bdtr, bdtrc

    most = labelled * majority // 100
    anti, neutral, pro = (bdtrc(most, labelled, chance) for chance in odds.T)

    def lacking_the_other(own: Floats) -> Floats:
        """Only this stance and neutral occur, and neither has the majority."""
        either = own + odds[:, 1]
        share = np.divide(own, either, out=np.zeros_like(own), where=either > 0)
        between = bdtr(most, labelled, share) - bdtr(labelled - most - 1, labelled, share)
        chance: Floats = either**labelled * between.clip(0)
        return chance

    anti, pro = anti + lacking_the_other(odds[:, 0]), pro + lacking_the_other(odds[:, 2])
    return np.column_stack([anti, neutral, pro, (1 - anti - neutral - pro).clip(0)])


def by_activity(context: Context, part: Slice, monthly: bool, wrong: float | None) -> Result:
    """A row for each level of activity and class. A user counts once in each month."""
    if wrong is not None and not 0 <= wrong < 2 / 3:
        raise InputError(f"wrong is the share of wrong labels, from 0 to 0.66, not {wrong}.")
    users = (
        user_classes(context, part, monthly=monthly)
        .with_columns(labelled=pl.sum_horizontal(STANCES))
        .filter(pl.col("labelled") > 0)
        .sort(_KEY)
    )
    errors, notes = _errors(context, part, monthly, users, wrong)
    levels = np.searchsorted(list(LEVELS), users["labelled"].to_numpy(), "right") - 1
    rows = []
    for level, name in enumerate(LEVELS.values()):
        if (own := users.filter(levels == level)).is_empty():
            continue
        noise = [[None] * len(_NOISE)] * len(_CLASSED)
        if errors is not None:
            noise = _noise(own, errors[levels == level], context.settings.class_majority).tolist()
        for each, expected in zip(_CLASSED, noise, strict=True):
            count = (own["class"] == each).sum()
            rows.append((name, each, count, count / own.height, *expected))
    schema = {"tweets": pl.String(), "class": pl.String(), "users": pl.Int64()}
    shares = dict.fromkeys(["share", *_NOISE], pl.Float64())
    counted = " A user counts once in each month." if monthly else ""
    return Result(
        pl.DataFrame(rows, {**schema, **shares}, orient="row"),
        (
            f"Levels count the tweets that have a stance, so no user is {CLASSES[-1]}.{counted}",
            *notes,
        ),
    )


def _noise(users: pl.DataFrame, errors: Floats, majority: int) -> Floats:
    """For each class, its share under the fitted mix of stances, and under each stance alone."""
    from scipy.optimize import nnls

    labelled = users["labelled"].to_numpy()
    steady = np.array(
        [class_chances(labelled, odds, majority).mean(axis=0) for odds in errors.swapaxes(0, 1)]
    )
    labels = (users[list(STANCES)].to_numpy() / labelled[:, None]).mean(axis=0)
    # The heavy last row makes the mix sum to one.
    mix = nnls(np.vstack([errors.mean(axis=0).T, [1000] * 3]), [*labels, 1000])[0]
    return np.vstack([mix @ steady / mix.sum(), steady]).T.round(6)


def _errors(
    context: Context, part: Slice, monthly: bool, users: pl.DataFrame, wrong: float | None
) -> tuple[Floats | None, tuple[str, ...]]:
    """Each user's chance of each label (last axis) for each true stance, and where it is from."""
    right = np.eye(len(STANCES))
    if part.stance is not None:
        return None, ("No noise figures: this slice is itself chosen by stance.",)
    if wrong is not None:
        even = right * (1 - wrong) + (1 - right) * wrong / 2
        note = f"Error rates: {wrong:.1%} of all labels are wrong, evenly, as you asked."
        return np.tile(even, (users.height, 1, 1)), (_ASSUMES, note)
    texts = dict.fromkeys([*_KEY, "lang", "source"], pl.String)
    sources = context.read("label_sources", part, {**texts, "tweets": pl.Int64}, monthly=monthly)
    guessed = sources.filter(source="model")
    tested = held_out(context.labelling.model)
    languages = guessed["lang"].unique().sort().to_list()
    if not languages or not set(languages) <= tested.keys():
        return None, (
            "No noise figures: the error rates of these labels are not known. Give the share of "
            "wrong labels with --wrong, such as 0.35.",
        )
    errors, origins = np.tile(right, (users.height, 1, 1)), []
    for lang in languages:
        counts = np.array(tested[lang].counts)
        own = users.select(*_KEY, "labelled").join(
            guessed.filter(lang=lang), _KEY, "left", maintain_order="left"
        )
        share = (own["tweets"].fill_null(0) / own["labelled"]).to_numpy()
        errors += share[:, None, None] * (counts / counts.sum(axis=1, keepdims=True) - right)
        origins.append(f"{lang}: {tested[lang].test}, {counts.sum():,} texts")
    note = (
        f"Error rates: the model's own on held-out texts ({'; '.join(origins)}). They may differ "
        "on your tweets. Your own labels count as right."
    )
    return errors.clip(0, 1), (_ASSUMES, note)
