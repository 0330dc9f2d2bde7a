"""Tweets whose true stance no model could know, and raters who know it."""

import csv
from pathlib import Path

import polars as pl

from tests.kit import records, tweet

_TEXTS = {"en": "the vaccine arrived in town number {}", "fa": "واکسن به شهر شمارهٔ {} رسید"}
TWEETS = [
    tweet(f"u{n % 10}", _TEXTS[lang].format(n), f"2021-0{month}-10", lang=lang)
    for n in range(600)
    for lang, month in [("en" if n % 3 else "fa", 3 if n < 300 else 4 if n < 588 else 5)]
]
# Persian tweets are anti. English ones are pro in March, and later split by their authors' side.
TRUTH = {
    row["id"]: "anti" if row["lang"] == "fa" else "pro" if n < 300 or n % 2 else "neutral"
    for n, row in enumerate(TWEETS)
}
IDS = list(TRUTH)


def draw(study, size, **options):
    """Draw a sample, and return the ids on its sheet."""
    path = Path(f"sheet-{len(list(Path().glob('sheet-*')))}.csv")
    study.labels_sample(path, size=size, **options)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row["id"].removeprefix("x") for row in csv.DictReader(file) if row["id"]]


def label(study, ids, rater="ali", stance=None):
    stances = [stance or TRUTH[each] for each in ids]
    return study.labels_import(pl.DataFrame({"id": ids, "stance": stances}), rater=rater)


def stored(study):
    rows = records(study.labels_list("tweets"))
    return {(row["rater"], row["id"]): row["stance"] for row in rows}


def said(frame):
    return " ".join(frame.attrs["notes"])
