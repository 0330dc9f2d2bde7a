"""Measure the shipped emotion lexicons against labelled tweets and two public lexicons.

    python training/check_emotion.py DATA_FOLDER [--split test]

Ratings are revised against `--split train` only. `--split test` is for the figures in the manual.
"""

import argparse
from pathlib import Path

import polars as pl
from sklearn.metrics import roc_auc_score

from vaxgraph.nlp.emotion import EMOTIONS, Lexicon, load_lexicon
from vaxgraph.nlp.emotion.lexicon import RATINGS, entry_form
from vaxgraph.nlp.language import detect_languages
from vaxgraph.nlp.text import fold

NEUTRAL = 5.0
SEMEVAL_FILES = {"train": ("train", "dev"), "test": ("test-gold",)}


def read_tsv(path: Path, *, header: bool = True) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", quote_char=None, has_header=header, infer_schema=False)


def scores(lexicon: Lexicon, texts: pl.Series, lang: str) -> pl.DataFrame:
    return lexicon.score(fold(texts), pl.repeat(lang, len(texts), eager=True))


def real_tweets(data: Path) -> dict[tuple[str, str], pl.Series]:
    """Return the texts of three corpora, by name and language."""
    corpora = data / "corpora"
    monthly = sorted((corpora / "en-vaccine-monthly").glob("*.gz"))
    stream = sorted((corpora / "fa-stream-2018").glob("*.gz"))
    remote = corpora / "fa-remote-work" / "sampled_sentiment_1402.csv.gz"
    return {
        ("en-vaccine-monthly", "en"): pl.concat(
            pl.read_csv(path, columns=["text"])["text"] for path in monthly
        ),
        ("fa-stream-2018", "fa"): pl.concat(read_tsv(path, header=False)[:, 1] for path in stream),
        ("fa-remote-work", "fa"): pl.read_csv(remote, columns=["tweet"])["tweet"],
    }


def semeval(data: Path, task: str, split: str) -> pl.DataFrame:
    folder = data / "labelled" / "semeval2018-task1"
    table = pl.concat(read_tsv(folder / f"{task}-{part}.txt") for part in SEMEVAL_FILES[split])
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
    labmt = read_tsv(data / "labelled" / "labmt" / "labMT2english.txt")
    vader = read_tsv(data / "labelled" / "vader" / "vader_lexicon.txt", header=False)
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
    for (name, lang), texts in real_tweets(data).items():
        in_language = texts.filter(detect_languages(texts) == lang)
        found = scores(ours, in_language, lang)
        shares = ", ".join(f"{e} {found[e].is_not_null().mean():.1%}" for e in EMOTIONS)
        print(f"{name}, {len(in_language):,} tweets detected as {lang}, scored: {shares}")


def report_english(data: Path, ours: Lexicon, split: str) -> None:
    lexicons = {"ours": ours} | baselines(data)
    for task, emotion in (("Valence-reg-En", "happiness"), ("EI-reg-En-anger", "anger")):
        table = semeval(data, task, split)
        for name, lexicon in lexicons.items():
            score = scores(lexicon, table["text"], "en")[emotion]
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
    found = scores(ours, table["text"], "fa")
    for label, emotion in (("HAPPY", "happiness"), ("ANGRY", "anger")):
        auc = roc_auc_score(table["label"] == label, found[emotion].fill_null(NEUTRAL))
        print(
            f"ShortPersianEmo, {len(table):,} texts, {label} against the rest: ROC-AUC {auc:.3f}"
            f" with unscored as 5; {found[emotion].is_not_null().mean():.1%} scored"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the shipped emotion lexicons.")
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and labelled/")
    parser.add_argument("--split", choices=list(SEMEVAL_FILES), default="train")
    options = parser.parse_args()
    ours = load_lexicon(None)
    report_coverage(options.data, ours)
    report_english(options.data, ours, options.split)
    report_persian(options.data, ours, options.split)


if __name__ == "__main__":
    main()
