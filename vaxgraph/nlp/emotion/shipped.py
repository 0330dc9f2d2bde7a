"""Our Persian and English ratings, spread from the listed words to their inflected forms."""

from pathlib import Path

import polars as pl

from vaxgraph.nlp.emotion.lexicon import RATINGS, entry_form

_FOLDER = Path(__file__).parent / "lexicons"

# What to replace at the end of a word, and the endings to put there.
_ENGLISH_ENDINGS = {
    r"([^sxy]|[aeiou]y)$": "s",
    r"(s|x|ch|sh|o)$": "es",
    r"([^ey]|[aeiou]y)$": "ed ing",
    r"([^y])$": "ly ness",
    r"(.)e$": "ed ing",
    r"([^aeiou])y$": "ies ied ying ier iest ily iness",
} | {rf"([^aeiou][aeiou]{c})$": f"{c}ed {c}ing" for c in "bdglmnpt"}
_PERSIAN_ENDINGS = {
    # Plurals and comparatives.
    r"(..)$": "ها های هایی هارو هاست هاش هام هات هامون هاتون هاشون تر تره تری ترین",
    # "Is", "am", "a", "my", "your" and the like. They turn too many two-letter words into others.
    r"(..[^اوه])$": "ی یه ه م ت ش ا ای و یم ید ین ن ند ان انه مون تون شون مان تان شان شو یی یش",
    r"(..[او])$": "یی ییه ست یم یش یان",
    r"(..ه)$": "ای ایه ام ات اش ایم اید اند ست ی",
}
_ENDINGS = {"en": _ENGLISH_ENDINGS, "fa": _PERSIAN_ENDINGS}


def shipped_ratings() -> pl.DataFrame:
    """Return every form that our lexicons rate, as `RATINGS`."""
    emoji = listed_ratings("emoji")
    return pl.concat(
        pl.concat([_with_forms(listed_ratings(lang), endings), emoji])
        .with_columns(lang=pl.lit(lang))
        .select(RATINGS.names())
        for lang, endings in _ENDINGS.items()
    )


def listed_ratings(name: str) -> pl.DataFrame:
    """Read one of our files, whose lines are `happiness anger: word word a_phrase`."""
    rows = []
    for line in (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            pair, entries = line.split(":")
            rows += [(entry, *map(float, pair.split())) for entry in entries.split()]
    table = pl.DataFrame(rows, schema=RATINGS.names()[1:], orient="row")
    return table.with_columns(word=entry_form(table["word"].str.replace_all("_", " ")))


def _with_forms(listed: pl.DataFrame, endings: dict[str, str]) -> pl.DataFrame:
    """Add run-together phrases and inflections. A listed word wins, and then the longest stem."""
    word = pl.col("word")
    joined = listed.with_columns(word.str.replace_all(" ", "", literal=True))
    stems = pl.concat([listed, joined]).unique("word", keep="first")
    inflected = pl.concat(
        stems.filter(word.str.contains(end))
        .join(pl.DataFrame({"ending": added.split()}), how="cross")
        .with_columns(form=word.str.replace(end, "${1}") + pl.col("ending"))
        for end, added in endings.items()
    ).sort(word.str.len_chars(), word, descending=True)
    forms = inflected.with_columns(word="form").select(listed.columns)
    return pl.concat([stems, forms]).unique("word", keep="first")
