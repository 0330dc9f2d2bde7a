"""Find the header and the separator of delimited text, and the grammar of its rows."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property

from vaxgraph.core.errors import UnknownFormatError
from vaxgraph.ingest import limits
from vaxgraph.ingest.model import ReadOptions
from vaxgraph.ingest.names import distinct_names, header_score

SEPARATORS = ",\t;|"
# Stands for the separator in a file of one column.
NO_SEPARATOR = "\x1f"
TITLE_LINES = 30
# Possessive repeats of groups are faulty before Python 3.11.5, so atomic groups stand for them.
# Their bounds keep the matcher's memory small.
QUOTED = r'"[^"]*+(?>(?:""[^"]*+){0,100000})"'
_HEAD_BYTES = 1 << 18
_NO_TABLE = "it is neither a table nor JSON. Check that it is the one you meant."


@dataclass(frozen=True)
class Dialect:
    separator: str
    names: tuple[str, ...]
    # Lines up to and including the header.
    skip: int
    # How many columns a row must have: all but the unnamed ones at the end.
    required: int
    # Whether any of the names is known to us.
    recognised: bool = True
    quoted: bool = True
    # A space follows each separator.
    padded: bool = False
    # A spreadsheet that expected semicolons saved each comma-separated line as its cells.
    wrapped: bool = False

    @cached_property
    def clean_rows(self) -> re.Pattern[str]:
        """A run of rows that are beyond doubt."""
        between = re.escape(self.separator)
        cell = f'(?:{QUOTED}|[^"\\n{between}]*+)'
        return re.compile(
            f"(?:(?>{cell}(?:{between}{cell}){{{len(self.names) - 1}}}\\r?\\n)){{1,1000}}"
        )

    @property
    def standard(self) -> bool:
        """Whether Polars can read this dialect's clean rows as they stand."""
        return self.quoted and not self.padded and len(self.names) > 1

    @cached_property
    def _cell(self) -> str:
        plain = f"[^\\n{re.escape(self.separator)}]*+"
        pad = " ?+" if self.padded else ""
        return f'{pad}(?:({QUOTED}) *+\\r?|(?!")({plain}))' if self.quoted else f"()({plain})"

    @cached_property
    def row(self) -> re.Pattern[str]:
        """A well-quoted row of any width."""
        # Without groups that capture, findall gives whole rows.
        cell = re.sub(r"\((?!\?)", "(?:", self._cell)
        return re.compile(f"(?>{cell}(?:{re.escape(self.separator)}{cell}){{0,20000}})\\n")

    @cached_property
    def _cells(self) -> re.Pattern[str]:
        return re.compile(f"{self._cell}[\\n{re.escape(self.separator)}]")

    def split(self, row: str) -> list[str]:
        """Return the cells of a well-quoted row."""
        row = row.removesuffix("\n").removesuffix("\r")
        if '"' not in row and not self.padded:
            return row.split(self.separator)
        return [
            quoted[1:-1].replace('""', '"') if quoted else plain
            for quoted, plain in self._cells.findall(row + "\n")
        ]


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def unwrap(line: str) -> str:
    """Undo what a spreadsheet that expects semicolons does to a comma-separated line."""
    cells = re.findall(f"(?:({QUOTED})|([^;]*));", line.removesuffix("\r") + ";")
    return ";".join(q[1:-1].replace('""', '"') if q else plain for q, plain in cells).rstrip(";")


def sniff(head: bytes, options: ReadOptions) -> Dialect:
    """Take as header the early line, split by the separator, that gives most known names."""
    text = head[:_HEAD_BYTES].decode(errors="replace")
    lines = [line.rstrip("\r") for line in text.split("\n", TITLE_LINES)[:TITLE_LINES]]
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled or "\0" in lines[filled[0]] or text.count("\0", 0, 2000) > 20:
        raise UnknownFormatError(_NO_TABLE)
    if re.match(r"\d{15,19}\t[^\t]+$", lines[filled[0]]):
        return Dialect("\t", ("id", "text"), skip=filled[0], required=2, quoted=False)

    declared = re.fullmatch(r'"?sep=([,;|:\t])"?\s*', lines[0])
    separators = declared[1] if declared else SEPARATORS
    best, number, separator, cells = (-1, 0), 0, ",", [""]
    for at in filled[bool(declared) :]:
        for mark in separators:
            split = _split(lines[at], mark) if mark in lines[at] or mark == separators[0] else []
            score = header_score(split[: limits.COLUMNS], options.columns.values())
            # Further down, one known word is more likely a value than a header.
            if at > filled[0] and score < 2 and (best[0] > 0 or len(split) < 2):
                continue
            # Nor is a sentence that names some columns a header.
            if at > filled[0] and (at == filled[-1] or any(c.count(" ") > 6 for c in split)):
                continue
            if (score, len(split)) > best and (score or best[1] < 2 or at == number):
                best, number, separator, cells = (score, len(split)), at, mark, split
        if best[0] >= 3 or lines[at].strip('" ').lower() == "text":
            break
    if best[0] < 1 and len(cells) > limits.COLUMNS:
        raise UnknownFormatError(_NO_TABLE)
    limits.check_columns(len(cells))
    header, rows = lines[number], [line for line in lines[number + 1 :] if line.strip()]
    wrapped = separator == "," and len(cells) > 1 and _is_wrapped(header, rows)
    if wrapped:
        cells = _split(unwrap(header), ",")
    cells = cells or [""]
    return Dialect(
        separator if len(cells) > 1 else NO_SEPARATOR,
        tuple(distinct_names(cells)),
        skip=number + 1,
        required=max((n for n, cell in enumerate(cells, 1) if cell.strip()), default=1),
        recognised=best[0] > 0,
        padded=len(cells) > 1 and header.count(separator + " ") >= len(cells) - 1,
        wrapped=wrapped,
    )


def _is_wrapped(header: str, rows: list[str]) -> bool:
    whole = [row for row in rows if re.fullmatch(QUOTED, row) and ',""' in row]
    return header.endswith(";") or len(whole) >= 2
