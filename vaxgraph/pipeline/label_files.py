"""Reading labels as raters save them: a file, a column or a row for each rater."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import ReadOptions, names
from vaxgraph.ingest.columns import match_columns
from vaxgraph.ingest.frames import spelled
from vaxgraph.ingest.reader import read_rows
from vaxgraph.ingest.values import MISSING, blank_to_null, known_stances
from vaxgraph.pipeline.inputs import Source
from vaxgraph.pipeline.label_store import FILE_RATER, MODEL

_FIELDS = {
    "id": names.POST_KEYS["id"],
    "text": names.POST_KEYS["text"],
    "stance": ("stance", "label", "annotation", "موضع", "برچسب"),
    "rater": ("rater", "annotator", "coder", "labeller", "labeler"),
}
_NUMBERED = re.compile(r"(stance|label|rater|annotator|coder)(\d+$|[\W_])|.*[\W_](stance|label)$")
_NO_RATER = re.compile(r"model|predict|guess|majority|consensus|final|comment|note|guide|sentiment")
_SKIPPED = [*MISSING, "?", "??", "؟", "-", "skip", "unclear", "unsure"]


@dataclass(frozen=True)
class LabelFile:
    name: str
    origin: str
    # row, id and text as the file has them, rater, and a stance that is null where left blank.
    rows: pl.DataFrame
    # The rater's name, if it is only the file's.
    assumed: str | None
    notes: tuple[str, ...]


def rater_name(name: str) -> str:
    return " ".join(name.lower().split())


def read_labels(
    source: Source, rater: str | None, columns: Sequence[str], encoding: str | None
) -> LabelFile:
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    name = str(path or "the frame")
    table = spelled(read_rows(path or source, ReadOptions(encoding=encoding)))  # type: ignore[arg-type]
    found = match_columns(table.columns, _FIELDS, {})
    try:
        if "id" not in found and "text" not in found:
            raise InputError("it has no column named id or text. Keep the sheet's header row.")
        chosen = _label_columns(table, found, columns)
        raters = _raters(table, found, chosen, rater, path)
        tweets = {field: table[found[field]] for field in ("id", "text") if field in found}
        known = pl.DataFrame(tweets).with_columns(
            pl.lit(None, pl.String).alias(field) for field in {"id", "text"} - set(tweets)
        )
        known = known.select("id", "text").with_row_index("row", 1)
        rows = pl.concat(
            known.with_columns(rater=raters[column], stance=_stances(table[column]))
            for column in chosen
        )
        if nameless := rows.filter(pl.col("rater").is_null()).drop_nulls("stance")["row"].min():
            raise InputError(f"row {nameless!r} has a label and no rater. Fill in the name.")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    unnamed = found.get("stance") in chosen and not rater and "rater" not in found
    assumed = rater_name(path.stem) if path and unnamed else None
    unread = [c for c in table.columns if c not in chosen and _spells_stances(table[c])]
    notes = [f"{name}: not taken for raters: {', '.join(unread)}. --column names a rater's."]
    notes = notes if unread else []
    if len(foreign := _not_by_raters(table, found)):
        rows = rows.filter(~pl.col("row").is_in(foreign.implode()))
        if not rows["stance"].count():
            raise InputError(f"{name}: its labels are a model's or a loaded file's, not a rater's.")
        notes.append(f"{name}: left out {len(foreign):,} labels of asked models or loaded files.")
    origin = str(path.resolve()).encode(errors="replace").decode() if path else ""
    return LabelFile(name, origin, rows.drop_nulls("rater"), assumed, tuple(notes))


def _not_by_raters(table: pl.DataFrame, found: dict[str, str]) -> pl.Series:
    """The numbers of the rows of an export of `labels list` that must not pass for a rater's."""
    if "by" not in table.columns or "rater" not in found:
        return pl.Series(dtype=pl.UInt32)
    return ((table["by"] == MODEL) | (table[found["rater"]] == FILE_RATER)).arg_true() + 1


def _label_columns(table: pl.DataFrame, found: dict[str, str], asked: Sequence[str]) -> list[str]:
    listed = ", ".join(table.columns[:30])
    if asked:
        by_key = {names.key(column): column for column in table.columns}
        if lacking := [column for column in asked if names.key(column) not in by_key]:
            raise InputError(f"it has no column {lacking[0]}. It has: {listed}.")
        return list(dict.fromkeys(by_key[names.key(column)] for column in asked))
    # The stance column of our own `classify` is the model's.
    plain = None if "p_anti" in table.columns else found.get("stance")
    taken = {found.get(field) for field in ("id", "text", "stance")}
    others = [
        column.name
        for column in table
        if column.name not in taken
        and not _NO_RATER.search(column.name.lower())
        and (_NUMBERED.match(column.name.lower()) or _spells_stances(column))
    ]
    chosen = [c for c in ([plain] if plain else []) + others if given_answers(table[c]).count()]
    if not chosen:
        raise InputError(
            "it holds no labels. Fill in the stance column and save it, or name the column with "
            f"--column. It has: {listed}."
        )
    return chosen


def _raters(
    table: pl.DataFrame,
    found: dict[str, str],
    chosen: list[str],
    rater: str | None,
    path: Path | None,
) -> dict[str, pl.Expr]:
    """For each column of labels, who gave them."""
    plain = found.get("stance")
    if found.get("rater") not in (None, *chosen) and len(chosen) == 1:
        given = blank_to_null(table[found["rater"]]).str.to_lowercase()
        if rater and given.drop_nulls().n_unique() > 1:
            raise InputError("it names several raters itself. Leave out --rater.")
        if given.count() and not rater:
            return {chosen[0]: pl.lit(given.str.replace_all(r"\s+", " "))}
    if rater and len(chosen) == 1:
        return {chosen[0]: pl.lit(rater_name(rater))}
    if rater and plain not in chosen:
        raise InputError(f"it has several raters: {', '.join(chosen)}. Leave out --rater.")
    own = rater or (path and path.stem)
    if plain in chosen and not own:
        raise InputError("say who gave these labels, with rater=NAME.")
    return {
        column: pl.lit(rater_name(str(own) if column == plain else column)) for column in chosen
    }


def given_answers(column: pl.Series) -> pl.Series:
    # Many Persian keyboards type the Arabic yeh.
    typed = column.str.to_lowercase().str.replace_all("ي", "ی")
    return blank_to_null(typed, [blank.lower() for blank in _SKIPPED])


def _spells_stances(column: pl.Series) -> bool:
    """Whether most values are stances in words. Zeros and ones could be anything."""
    given = given_answers(column).drop_nulls()
    words = known_stances(given).is_not_null() & ~given.str.contains(r"\d")
    return int(words.sum()) * 2 > len(given)


def _stances(column: pl.Series) -> pl.Series:
    given = given_answers(column)
    known = known_stances(given)
    if len(odd := (given.is_not_null() & known.is_null()).arg_true()):
        raise InputError(
            f"row {odd[0] + 1} of the column {column.name} holds {column[odd[0]][:40]!r}. Write "
            "anti, neutral or pro (or -1, 0 or 1), or leave it blank."
        )
    return known
