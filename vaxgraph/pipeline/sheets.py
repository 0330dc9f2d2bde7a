"""The spreadsheet that raters fill in. It shows nothing of what the model thinks."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.rendering import as_csv
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.pipeline.files import replacing

GUIDE = Path(__file__).with_name("guide.txt")
# Put before an id in a CSV file, where Excel would round it or read it as a date.
ID_GUARD = "x"

_RULE = "Work alone, from the top, and skip no row: where unsure, give your best guess."
_RIGHT_TO_LEFT = ("fa", "ar", "ur", "he", "ps")


@dataclass(frozen=True)
class Form:
    """A sheet has a row number, the `given` columns with these widths, an answer and a comment."""

    title: str
    given: dict[str, int]
    answer: str
    choices: tuple[str, ...]


_LABELLING = Form("tweets", {"id": 22, "text": 90}, "stance", STANCES)


def read_guide(path: Path | None) -> list[str]:
    """The lines of the user's labelling guide, or of ours."""
    try:
        lines = (path or GUIDE).read_text("utf-8-sig").strip().splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"The guide {path} must be a text file in UTF-8 ({error}).") from None
    if not lines:
        raise InputError(f"The guide {path} is empty. Say in it what anti, neutral and pro mean.")
    return lines


def check_new_sheet(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"A sheet is an .xlsx or a .csv file, not {path.name}.")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's labels. Name a new file.")


def write_sheet(tweets: pl.DataFrame, path: Path, guide: list[str]) -> None:
    """Write `id`, `text` and `lang` in the given order."""
    persian = guide == read_guide(None) and "fa" in tweets["lang"]
    guide = [*guide, _RULE, *(read_guide(GUIDE.with_stem("guide_fa")) if persian else [])]
    write_form(tweets, path, guide, _LABELLING)


def write_form(rows: pl.DataFrame, path: Path, guide: list[str], form: Form) -> None:
    """The rows have the form's given columns, of which the first names them, and `lang`."""
    write = _write_csv if path.suffix.lower() == ".csv" else _write_workbook
    with replacing(path, durable=True) as scratch:
        write(rows, scratch, guide, form)


def _write_csv(given: pl.DataFrame, path: Path, guide: list[str], form: Form) -> None:
    key, *texts = form.given
    rows = given.select(
        (pl.row_index() + 1).alias("row"),
        pl.col(key).str.replace("^([^a-wyzA-Z])", ID_GUARD + "$1"),
        *texts,
        *(pl.lit(None, pl.String).alias(name) for name in (form.answer, "comment")),
    )
    lines = pl.DataFrame({"row": range(1, len(guide) + 1), "guide": guide})
    table = rows.join(lines.cast({"row": pl.UInt32}), "row", "full", coalesce=True).sort("row")
    path.write_bytes(as_csv(table, excel=True).encode())


def _write_workbook(given: pl.DataFrame, path: Path, guide: list[str], form: Form) -> None:
    import xlsxwriter

    widths, answer = {"row": 6, **form.given, form.answer: 12, "comment": 30}, len(form.given) + 1
    with path.open("wb") as file, xlsxwriter.Workbook(file) as book:
        plain = {"num_format": "@", "text_wrap": True, "valign": "top"}
        left = book.add_format(plain)
        right = book.add_format(plain | {"reading_order": 2, "align": "right"})
        sheet = book.add_worksheet(form.title)
        for column, width in enumerate(widths.values()):
            sheet.set_column(column, column, width, left)
        sheet.write_row(0, 0, list(widths), book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for row, (lang, key, *texts) in enumerate(given.select("lang", *form.given).rows(), 1):
            sheet.write_number(row, 0, row)
            sheet.write_string(row, 1, _literal(key))
            side = right if lang in _RIGHT_TO_LEFT else left
            for column, text in enumerate(texts, 2):
                sheet.write_string(row, column, _literal(text), side)
        choices = {"validate": "list", "source": list(form.choices)}
        sheet.data_validation(1, answer, given.height, answer, choices)
        page = book.add_worksheet("guide")
        page.set_column(0, 0, 120)
        for row, line in enumerate(guide):
            page.write_string(row, 0, _literal(line), right if "ا" in line else left)


def _literal(text: str | None) -> str:
    """XlsxWriter takes a string between these two tags for XML of its own."""
    text = text or ""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
