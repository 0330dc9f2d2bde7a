"""Reading a lexicon that a user brings."""

from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.emotion.lexicon import RATINGS, entry_form

_SEPARATORS = ",\t;"
_LAYOUT = "UTF-8 text with commas, tabs or semicolons between the columns"
_NO_RATING = ["NA", "N/A", "n/a"]


def read_ratings(path: Path) -> pl.DataFrame:
    """Read the columns word, happiness and/or anger, and optionally lang, as `RATINGS`."""
    table = _read_cells(path).filter(pl.any_horizontal(pl.col(EMOTIONS).is_not_null()))
    _refuse(path, table.filter(pl.col("word").is_null()), "word", "Add the word or drop the row.")
    for emotion in EMOTIONS:
        valid = pl.col(emotion).cast(pl.Float64, strict=False).is_between(1, 9).fill_null(False)
        _refuse(
            path,
            table.filter(pl.col(emotion).is_not_null() & ~valid),
            emotion,
            "Give a number from 1 to 9, such as 7.5, with 5 neutral, or leave the cell empty.",
        )
    table = table.with_columns(pl.col("lang").str.to_lowercase())
    _refuse(
        path,
        table.filter(~pl.col("lang").str.contains("^[a-z]{2,3}$")),
        "lang",
        "Give a language code such as en or fa, or leave the cell empty for every language.",
    )
    ratings = table.with_columns(word=entry_form(table["word"])).drop_nulls("word")
    if ratings.is_empty():
        raise InputError(f"{path} rates no word. Add a row for each word, under the header.")
    return ratings.select(RATINGS.names()).cast(RATINGS)


def _read_cells(path: Path) -> pl.DataFrame:
    """Return each row's number and its cells as text; an absent column is all null."""
    try:
        lines = path.read_bytes().splitlines() or [b""]
        separator = max(_SEPARATORS, key=lambda mark: lines[0].count(mark.encode()))
        table = pl.read_csv(b"\n".join(lines), separator=separator, infer_schema=False)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} is not a table ({cause}). Save it as {_LAYOUT}.") from error
    headers = {header.strip().lower(): header for header in table.columns}
    if "word" not in headers or headers.keys().isdisjoint(EMOTIONS):
        raise InputError(
            f"{path} needs the columns word and happiness or anger, but has {table.columns}."
            f" Name them in the first line, and save the file as {_LAYOUT}."
        )
    cells = {
        name: table[headers[name]].str.strip_chars().replace("", None)
        if name in headers
        else pl.lit(None, dtype=pl.String)
        for name in RATINGS
    }
    ratings = pl.col(EMOTIONS).replace(_NO_RATING, None).str.replace(",", ".", literal=True)
    return table.select(**cells).with_columns(ratings).with_row_index("row", offset=2)


def _refuse(path: Path, faulty: pl.DataFrame, column: str, fix: str) -> None:
    if len(faulty):
        first = faulty.row(0, named=True)
        raise InputError(f"{path}, row {first['row']}: {column} is {first[column] or ''!r}. {fix}")
