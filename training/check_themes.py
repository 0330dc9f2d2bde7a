"""Measure the coverage and precision of a file of themes.

    python -m training.check_themes DATA_FOLDER [--themes FILE]

`data/themes_check.tsv` lists anti and pro tweets that played no part in writing our terms, with a
model's label of their stance. For a random sample of the matches, it also has a model's verdict on
whether the tweet is about the theme. Do not revise terms against it. Only matches of our own lists
were judged, so the precision of another file is that of the matches that the two share.
"""

import argparse
import zlib
from pathlib import Path

import polars as pl
from scipy.stats import binomtest

from training import corpora, datasets
from vaxgraph.nlp.text import fold
from vaxgraph.nlp.themes import DEFAULT_THEMES, Themes, load_themes

_OWN = Path(__file__).with_name("data")
_INVENTED = "persian-written"


def sample(data: Path) -> pl.DataFrame:
    """Return the listed tweets with their texts. An invented one's id is its text's CRC-32."""
    listed = pl.read_csv(_OWN / "themes_check.tsv", separator="\t", infer_schema=False)
    written = pl.read_csv(_OWN / "persian_written.tsv", separator="\t", quote_char=None)["text"]
    checksums = [f"{zlib.crc32(text.strip().encode()):08x}" for text in written]
    texts = pl.concat([corpora.english(data), pl.DataFrame({"id": checksums, "text": written})])
    return listed.join(texts.unique("id"), "id", "left")


def with_themes(tweets: pl.DataFrame, themes: Themes) -> pl.DataFrame:
    return tweets.with_columns(found=themes.match(fold(tweets["text"]), tweets["stance"]))


def share(flags: pl.Series) -> str:
    hits = int(flags.sum())
    low, high = binomtest(hits, len(flags)).proportion_ci(method="wilson")
    return f"{hits / len(flags):.3f} ({low:.2f} to {high:.2f}, {hits:,} of {len(flags):,})"


def report_coverage(name: str, tweets: pl.DataFrame) -> None:
    covered = tweets.select("stance", covered=pl.col("found").list.len() > 0)
    sides = (f"{s} {covered.filter(stance=s)['covered'].mean():.3f}" for s in ("anti", "pro"))
    print(f"{name}: coverage {share(covered['covered'])}; {', '.join(sides)}")


def report_precision(name: str, tweets: pl.DataFrame) -> None:
    judged = pl.concat(
        tweets.select("found", theme=pl.col(verdict).str.split(" "), right=verdict == "right")
        for verdict in ("right", "wrong")
    ).explode("theme")
    kept = judged.drop_nulls("theme").filter(pl.col("found").list.contains(pl.col("theme")))
    print(f"{name}: precision {share(kept['right'])}; {judged['theme'].count()} were judged")
    by_theme = kept.group_by("theme").agg(pl.col("right").sum(), pl.len()).sort("theme")
    print("   ", ", ".join(f"{theme} {right}/{of}" for theme, right, of in by_theme.rows()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a file of themes.")
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and labelled/")
    parser.add_argument("--themes", type=Path, default=DEFAULT_THEMES)
    options = parser.parse_args()
    themes = load_themes(options.themes)
    tweets = with_themes(sample(options.data), themes)
    english = tweets.filter(pl.col("corpus") != _INVENTED)
    for name, part in (
        ("English", english),
        ("Persian, invented", tweets.filter(corpus=_INVENTED)),
    ):
        if missing := part["text"].null_count():
            raise SystemExit(f"{name}: the texts of {missing} listed tweets are missing.")
        report_coverage(name, part)
        report_precision(name, part)
    for (corpus,), part in english.sort("corpus").group_by("corpus", maintain_order=True):
        report_coverage(corpus, part)
    real = datasets.persian_check(options.data).filter(pl.col("stance") != "neutral")
    report_coverage("Persian, real", with_themes(real, themes))


if __name__ == "__main__":
    main()
