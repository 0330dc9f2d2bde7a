"""The views of a comparison. Each takes one model's `stance`, probabilities, `truth` and `fold`."""

from collections.abc import Callable

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.pipeline.model_scores import Score, confusion
from vaxgraph.queries import agreement

_Row = dict[str, object]
_POOLED = "Figures are over all held-out guesses, and roc_auc is the mean over folds."
_SPREAD = "sd is the standard deviation between folds."

NOTES = {
    "summary": (
        f"{_POOLED} low and high are the 95% interval of macro_f1, and {_SPREAD}",
        "The best of many rows looks better than it is, most of all where intervals overlap.",
    ),
    "classes": (f"{_POOLED} {_SPREAD} Precision is undefined for a stance that was never given.",),
    "confusion": ("A row is a true stance, and a column the model's guess.",),
    "folds": (),
}


def _summary(rows: pl.DataFrame) -> list[_Row]:
    score, folds = Score.of(rows["truth"], rows["stance"]), pl.DataFrame(_folds(rows))
    return [
        {
            "macro_f1": score.macro_f1,
            "low": score.low,
            "high": score.high,
            "macro_f1_sd": folds["macro_f1"].std(),
            "accuracy": score.accuracy,
            "accuracy_sd": folds["accuracy"].std(),
            "roc_auc": folds["roc_auc"].cast(pl.Float64).mean(),
            "roc_auc_sd": folds["roc_auc"].cast(pl.Float64).std(),
        }
    ]


def _classes(rows: pl.DataFrame) -> list[_Row]:
    folds = pl.concat(map(_by_stance, rows.sort("fold").partition_by("fold")))
    spread = folds.group_by("stance").agg(pl.mean("roc_auc"), f1_sd=pl.std("f1"))
    found = _by_stance(rows).drop("roc_auc").join(spread, "stance", maintain_order="left")
    return found.select(pl.exclude("roc_auc"), "roc_auc").to_dicts()


def _confusion(rows: pl.DataFrame) -> list[_Row]:
    table = confusion(rows["truth"], rows["stance"]).astype(int).tolist()
    return [
        {"stance": stance, **dict(zip(STANCES, counts, strict=True))}
        for stance, counts in zip(STANCES, table, strict=True)
    ]


def _folds(rows: pl.DataFrame) -> list[_Row]:
    found: list[_Row] = []
    for (number,), part in rows.sort("fold").group_by("fold", maintain_order=True):
        table, stances = confusion(part["truth"], part["stance"]), _by_stance(part)
        found.append(
            {
                "fold": number + 1,
                "tweets": len(part),
                "macro_f1": stances["f1"].mean(),
                "accuracy": float(agreement.accuracy(table)),
                "roc_auc": stances["roc_auc"].mean(),
            }
        )
    return found


def _by_stance(rows: pl.DataFrame) -> pl.DataFrame:
    """Each stance against the other two. What is undefined is null."""
    table = confusion(rows["truth"], rows["stance"])
    right, true, given, total = table.diagonal(), table.sum(axis=1), table.sum(axis=0), len(rows)
    areas = [
        roc_auc_score(rows["truth"] == name, rows[f"p_{name}"]) if 0 < count < total else np.nan
        for name, count in zip(STANCES, true, strict=True)
    ]
    with np.errstate(invalid="ignore"):
        columns = {
            "precision": right / given,
            "recall": right / true,
            "specificity": (total - true - given + right) / (total - true),
            "f1": 2 * right / (true + given),
        }
    table_of = {
        "stance": STANCES,
        "tweets": true.astype(int),
        **columns,
        "roc_auc": np.array(areas),
    }
    return pl.DataFrame(table_of).fill_nan(None)


VIEWS: dict[str, Callable[[pl.DataFrame], list[_Row]]] = {
    "summary": _summary,
    "classes": _classes,
    "confusion": _confusion,
    "folds": _folds,
}
