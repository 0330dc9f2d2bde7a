"""The spreadsheet that raters fill in. It shows nothing of what the model thinks."""

from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.pipeline.files import replacing

GUIDE = Path(__file__).with_name("guide.txt")
# Put before an id in a CSV file, where Excel would round it or read it as a date.
ID_GUARD = "x"

_RULE = "Work alone, from the top, and skip no row: where unsure, give your best guess."
_RIGHT_TO_LEFT = ("fa", "ar", "ur", "he", "ps")
_WIDTHS = {"row": 6, "id": 22, "text": 90, "stance": 12, "comment": 30}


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
    with replacing(path, durable=True) as scratch:
        (_write_csv if path.suffix.lower() == ".csv" else _write_workbook)(tweets, scratch, guide)


def _write_csv(tweets: pl.DataFrame, path: Path, guide: list[str]) -> None:
    blank = pl.lit(None, pl.String)
    rows = tweets.select(
        row=pl.row_index() + 1,
        id=pl.col("id").str.replace("^([^a-wyzA-Z])", ID_GUARD + "$1"),
        text="text",
        stance=blank,
        comment=blank,
    )
    lines = pl.DataFrame({"row": range(1, len(guide) + 1), "guide": guide})
    table = rows.join(lines.cast({"row": pl.UInt32}), "row", "full", coalesce=True).sort("row")
    inert = pl.col("text", "guide").str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")
    table.with_columns(inert).write_csv(path, include_bom=True, line_terminator="\r\n")


def _write_workbook(tweets: pl.DataFrame, path: Path, guide: list[str]) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file) as book:
        plain = {"num_format": "@", "text_wrap": True, "valign": "top"}
        left = book.add_format(plain)
        right = book.add_format(plain | {"reading_order": 2, "align": "right"})
        sheet = book.add_worksheet("tweets")
        for column, width in enumerate(_WIDTHS.values()):
            sheet.set_column(column, column, width, left)
        sheet.write_row(0, 0, list(_WIDTHS), book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for row, (tweet, text, lang) in enumerate(tweets.iter_rows(), 1):
            sheet.write_number(row, 0, row)
            sheet.write_string(row, 1, _literal(tweet))
            sheet.write_string(row, 2, _literal(text), right if lang in _RIGHT_TO_LEFT else left)
        sheet.data_validation(1, 3, tweets.height, 3, {"validate": "list", "source": list(STANCES)})
        page = book.add_worksheet("guide")
        page.set_column(0, 0, 120)
        for row, line in enumerate(guide):
            page.write_string(row, 0, _literal(line), right if "ا" in line else left)


def _literal(text: str | None) -> str:
    """XlsxWriter takes a string between these two tags for XML of its own."""
    text = text or ""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
