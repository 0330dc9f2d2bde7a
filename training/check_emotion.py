"""Measure the shipped emotion lexicons, the second pass, and the tests of peaks and correlations.

    python -m training.check_emotion DATA_FOLDER [coverage] [accuracy] [simulation] [--split test]

Ratings and defaults are chosen on `--split train` only, which holds the dev splits too.
`--split test` is for the figures in the manual.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import pearsonr
from sklearn.metrics import roc_auc_score

from training.datasets import read_tabs
from training.emotion_simulation import peak_days, related, unrelated
from vaxgraph.ingest import ReadOptions, read_file
from vaxgraph.nlp.emotion import EMOTIONS, Lexicon, load_lexicon, second_pass
from vaxgraph.nlp.emotion.lexicon import RATINGS, entry_form
from vaxgraph.nlp.language import detect_languages
from vaxgraph.nlp.text import fold
from vaxgraph.queries.bartlett import METHODS, correlate

NEUTRAL = 5.0
RUNS = 1000
PARTS = ("coverage", "accuracy", "simulation")
SEMEVAL_FILES = {"train": ("train", "dev"), "test": ("test-gold",)}


def scores(lexicon: Lexicon, texts: pl.Series, lang: str) -> pl.DataFrame:
    return lexicon.score(fold(texts), pl.repeat(lang, len(texts), eager=True))


def second_scores(lexicon: Lexicon, texts: pl.Series, lang: str) -> pl.DataFrame:
    """Score texts again, as a study of them alone would."""
    distinct = pl.DataFrame({"folded": fold(texts).unique(), "lang": lang})
    first = distinct.hstack(lexicon.score(distinct["folded"], distinct["lang"]))
    return scores(second_pass(lexicon, [first]), texts, lang)


def real_tweets(corpus: Path) -> pl.Series:
    # That file repeats the other one's tweets, with their text cleaned.
    files = [path for path in sorted(corpus.glob("*.gz")) if path.name != "labeled_data.csv.gz"]
    batches = (batch.posts for path in files for batch in read_file(path, ReadOptions()))
    return pl.concat(posts.filter(referenced=False)["text"] for posts in batches).drop_nulls()


def semeval(data: Path, task: str, split: str) -> pl.DataFrame:
    folder = data / "labelled" / "semeval2018-task1"
    table = pl.concat(read_tabs(folder / f"{task}-{part}.txt") for part in SEMEVAL_FILES[split])
    # The test files are padded with sentences that have a dummy score.
    return table.filter(~pl.col("ID").str.contains("mystery")).select(
        text="Tweet", truth=pl.col("Intensity Score").cast(pl.Float64)
    )


def persian_emotions(data: Path, split: str) -> pl.DataFrame:
    path = data / "labelled" / "shortpersianemo" / f"{split}_fa.xlsx"
    table = pl.read_excel(path, has_header=False)
    return pl.DataFrame({"text": table[:, 0], "label": table[:, 1]})


def baselines(data: Path) -> dict[str, Lexicon]:
    """Put the labMT and VADER word ratings through our scoring, VADER's moved to 1 to 9."""
    labmt = read_tabs(data / "labelled" / "labmt" / "labMT2english.txt")
    vader = read_tabs(data / "labelled" / "vader" / "vader_lexicon.txt", header=False)
    rated = {
        "labMT": (labmt["word"], labmt["happs"].cast(pl.Float64)),
        "VADER": (vader[:, 0], vader[:, 1].cast(pl.Float64) + NEUTRAL),
    }
    return {
        name: Lexicon(
            pl.DataFrame({"lang": "en", "word": entry_form(words), "happiness": ratings})
            # They rate no anger, so the mirror image of happiness stands in for it.
            .with_columns(anger=2 * NEUTRAL - pl.col("happiness"))
            .drop_nulls("word")
            .cast(RATINGS)
        )
        for name, (words, ratings) in rated.items()
    }


def report_coverage(data: Path, ours: Lexicon) -> None:
    for corpus in sorted([*data.glob("corpora/en-*"), *data.glob("corpora/fa-*")]):
        name, lang, texts = corpus.name, corpus.name[:2], real_tweets(corpus)
        in_language = texts.filter(detect_languages(texts) == lang)
        found = scores(ours, in_language, lang)
        shares = ", ".join(f"{e} {found[e].is_not_null().mean():.1%}" for e in EMOTIONS)
        print(f"{name}, {len(in_language):,} tweets detected as {lang}, scored: {shares}")


def report_english(data: Path, ours: Lexicon, split: str) -> None:
    lexicons = {"ours": ours} | baselines(data)
    for task, emotion in (("Valence-reg-En", "happiness"), ("EI-reg-En-anger", "anger")):
        table = semeval(data, task, split)
        found = {name: scores(lexicon, table["text"], "en") for name, lexicon in lexicons.items()}
        found["ours, second pass"] = second_scores(ours, table["text"], "en")
        for name, both in found.items():
            score = both[emotion]
            over_all, over_scored = (
                table.with_columns(score=s).drop_nulls().select(pl.corr("truth", "score")).item()
                for s in (score.fill_null(NEUTRAL), score)
            )
            print(
                f"{task}, {len(table):,} tweets, {name}: Pearson r {over_all:.3f} with unscored"
                f" as 5, {over_scored:.3f} on the {score.is_not_null().mean():.1%} scored"
            )


def report_persian(data: Path, ours: Lexicon, split: str) -> None:
    table = persian_emotions(data, split)
    for name, scorer in (("first", scores), ("second", second_scores)):
        found = scorer(ours, table["text"], "fa")
        for label, emotion in (("HAPPY", "happiness"), ("ANGRY", "anger")):
            auc = roc_auc_score(table["label"] == label, found[emotion].fill_null(NEUTRAL))
            print(
                f"ShortPersianEmo, {len(table):,} texts, {label} against the rest, {name} pass:"
                f" ROC-AUC {auc:.3f} with unscored as 5;"
                f" {found[emotion].is_not_null().mean():.1%} scored"
            )


def report_correlations(data: Path, random: np.random.Generator) -> None:
    countries = [pl.read_csv(path) for path in sorted(data.glob("context/jhu-daily/*.csv"))]
    columns = ("Confirmed_daily", "Deaths_daily")
    curves = [c[name].clip(0).cast(float).to_numpy() for c in countries for name in columns]
    for case, draw in unrelated(random, curves).items():
        for days in (60, 200, 700):
            pairs = [draw(days) for _ in range(RUNS)]
            ours = (
                np.mean([(correlate(*pair, method).p_value or 1) < 0.05 for pair in pairs])
                for method in METHODS
            )
            usual = [pearsonr(x[~np.isnan(x)], y[~np.isnan(x)]).pvalue < 0.05 for x, y in pairs]
            rates = ", ".join(f"{m} {rate:.1%}" for m, rate in zip(METHODS, ours, strict=True))
            print(f"False alarms, {case}, {days} days: {rates}; usual test {np.mean(usual):.1%}")
    for memory in (0.8, 0.95):
        for days in (200, 700):
            found = [correlate(*related(random, days, memory, 0.5), "pearson") for _ in range(RUNS)]
            covered = np.mean([f.low is None or f.low < 0.5 < f.high for f in found])
            power = np.mean([(f.p_value or 1) < 0.05 for f in found])
            print(f"r = 0.5, AR(1) {memory}, {days} days: covered {covered:.1%}, found {power:.1%}")


def report_peaks(random: np.random.Generator) -> None:
    for tweets in (30, 100, 1000):
        false = np.mean([len(peak_days(random, tweets, 0)) for _ in range(200)])
        found = np.mean([182 in peak_days(random, tweets, 1) for _ in range(200)])
        print(
            f"{tweets} tweets a day: {false:.2f} false peaks a year; a jump of 1 found {found:.0%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure emotion's lexicons and tests.")
    parser.add_argument("data", type=Path, help="the folder of corpora/, labelled/ and context/")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--split", choices=list(SEMEVAL_FILES), default="train")
    options = parser.parse_args()
    parts, ours = options.parts or PARTS, load_lexicon(None)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    if "coverage" in parts:
        report_coverage(options.data, ours)
    if "accuracy" in parts:
        report_english(options.data, ours, options.split)
        report_persian(options.data, ours, options.split)
    if "simulation" in parts:
        report_correlations(options.data, np.random.default_rng(0))
        report_peaks(np.random.default_rng(0))


if __name__ == "__main__":
    main()
