"""Measures the language detector on corpora whose language is known."""

from pathlib import Path

import polars as pl

from training.corpora import persian_stream
from vaxgraph.nlp.language import detect_languages


def corpora(data: Path) -> dict[str, tuple[str, pl.Series]]:
    """Return each corpus's stated language and its texts."""

    def read(path: str | Path, separator: str = ",") -> pl.DataFrame:
        return pl.read_csv(data / path, infer_schema=False, separator=separator)

    timelines = sorted((data / "corpora/en-congress-timelines").resolve().glob("*.gz"))
    congress = pl.concat(read(path, "|").select("text", "lang") for path in timelines)
    european = {"french": "fr", "german": "de", "italian": "it"}
    return {
        **{f"Congress, {x}": (x, congress.filter(lang=x)["text"]) for x in ("en", "es")},
        "Persian stream": ("fa", persian_stream(data)["text"]),
        "Mawqif": ("ar", read("labelled/mawqif/Mawqif_AllTargets_Train.csv")["text"]),
        "Indonesian": (
            "id",
            read("corpora/id-vaccination/indonesian_vaccination_tweets.csv.gz")["text"],
        ),
        **{
            f"VaccinEU, {x}": (
                x,
                read(f"labelled/vaccineu/labeled_tweets_{name}.csv", "\t")["text"],
            )
            for name, x in european.items()
        },
    }


def measure(data: Path) -> pl.DataFrame:
    """Give the share of each corpus called by its stated language, English and Persian."""
    rows = []
    for name, (stated, texts) in corpora(data).items():
        found = detect_languages(texts)
        shares = ((found == language).mean() for language in (stated, "en", "fa"))
        rows.append((name, len(texts), *shares))
    return pl.DataFrame(rows, ["corpus", "texts", "stated", "en", "fa"], orient="row")
