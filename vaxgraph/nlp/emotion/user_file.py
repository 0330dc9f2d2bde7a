"""Reading a lexicon that a user brings."""

from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.emotion.lexicon import RATINGS, entry_form

_TAB_SEPARATED = (".tsv", ".tab", ".txt")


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
    tabs = path.suffix.lower() in _TAB_SEPARATED
    layout = f"UTF-8 text with {'tabs' if tabs else 'commas'} between the columns"
    try:
        table = pl.read_csv(path.read_bytes(), separator="\t" if tabs else ",", infer_schema=False)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} is not a table ({cause}). Save it as {layout}.") from error
    headers = {header.strip().lower(): header for header in table.columns}
    if "word" not in headers or headers.keys().isdisjoint(EMOTIONS):
        raise InputError(
            f"{path} needs the columns word and happiness or anger, but has {table.columns}."
            f" Name them in the first line, and save the file as {layout}."
        )
    cells = {
        name: table[headers[name]].str.strip_chars().replace("", None)
        if name in headers
        else pl.lit(None, dtype=pl.String)
        for name in RATINGS
    }
    return table.select(**cells).with_row_index("row", offset=2)


def _refuse(path: Path, faulty: pl.DataFrame, column: str, fix: str) -> None:
    if len(faulty):
        first = faulty.row(0, named=True)
        raise InputError(f"{path}, row {first['row']}: {column} is {first[column] or ''!r}. {fix}")
