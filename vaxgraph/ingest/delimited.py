"""Read delimited text so that a broken row costs that row only.

A chunk in which every row is well formed goes straight to Polars. Any other is scanned row by row.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.dialect import Dialect, sniff, unwrap
from vaxgraph.ingest.model import Origin, ReadOptions, Rows
from vaxgraph.ingest.source import Source

NOT_UTF8 = "the text is not UTF-8"
_UNDECODED = re.compile("[\udc80-\udcff]")
_BLANK_LINES = re.compile(r"(?:[ \t\r]*+\n)++")
_OPEN_QUOTE_LINES = 1_000


def check_encoding(broken: list[tuple[int, str, str]], rows: int) -> None:
    """Refuse a file in another encoding, as leaving out its accented rows would bias a study."""
    lines = [line for line, reason, _ in broken if reason == NOT_UTF8]
    if len(lines) > max(1, rows // 100) or (lines and not rows):
        raise InputError(
            f"line {lines[0]}: {NOT_UTF8}. Name its encoding, such as --encoding cp1252 "
            "(Western Windows) or --encoding cp1256 (Persian Windows)."
        )


def read_delimited(source: Source, chunks: Iterator[bytes], options: ReadOptions) -> Iterator[Rows]:
    first = next(chunks)
    if re.match(rb"[^\r\n]*+\r++[^\n]", first):
        # Old Macs end lines with a carriage return alone.
        first = first.replace(b"\r", b"\n")
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    dialect = sniff(first, options)
    start = 0
    for _ in range(dialect.skip):
        start = first.find(b"\n", start) + 1 or len(first)
    pending, line = first[start:], dialect.skip + 1
    for following in chain(chunks, [None]):
        final = following is None
        end = len(pending) if final else _last_row_end(pending)
        block = pending[:end]
        rows = None if final and source.cut else _read_clean(block, dialect, line)
        if rows is None:
            end = len(pending) if final else pending.rfind(b"\n") + 1
            scan = _Scan(dialect, line)
            end = scan.run(pending[:end], final, final and source.cut)
            rows = scan.rows()
        yield rows
        line += pending.count(b"\n", 0, end)
        limits.check_record(len(pending) - end, line)
        pending = pending[end:] + (following or b"")


def _last_row_end(data: bytes) -> int:
    """Find the last line end outside quotes, supposing that all quotes are paired."""
    end = data.rfind(b"\n") + 1
    quotes = data.count(b'"', 0, end)
    for _ in range(_OPEN_QUOTE_LINES):
        if quotes % 2 == 0:
            break
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes -= data.count(b'"', earlier, end)
        end = earlier
    return end


def _read_clean(block: bytes, dialect: Dialect, line: int) -> Rows | None:
    if not block or dialect.padded or dialect.wrapped or not dialect.quoted:
        return None
    if len(dialect.names) == 1:
        return None
    if not block.endswith(b"\n"):
        block += b"\n"
    try:
        if not pl.Series([block]).cast(pl.String).str.contains(dialect.clean_rows).item():
            return None
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=dialect.separator,
            schema=dict.fromkeys(dialect.names, pl.String),
        )
    except pl.exceptions.PolarsError:
        return None

    def locate(rows: Sequence[int]) -> list[tuple[int, str]]:
        found, at = [], line
        for _, row in zip(range(max(rows) + 1), dialect.row.finditer(block.decode()), strict=False):
            found.append((at, row[0].rstrip("\r\n")))
            at += row[0].count("\n")
        return [found[row] for row in rows]

    return Rows(frame, Origin(locate))


@dataclass
class _Scan:
    """The rows of a chunk that has something irregular in it."""

    dialect: Dialect
    line: int
    cells: list[list[str]] = field(default_factory=list)
    places: list[tuple[int, str]] = field(default_factory=list)
    broken: list[tuple[int, str, str]] = field(default_factory=list)

    def run(self, data: bytes, final: bool, cut: bool) -> int:
        """Scan whole rows, and return how many bytes they took."""
        text = data.decode(errors="surrogateescape")
        if self.dialect.wrapped:
            text = "\n".join(map(unwrap, text.split("\n")))
        unended = bool(text) and not text.endswith("\n")
        text += "\n" * unended
        at, first_line = 0, self.line
        while at < len(text):
            end = self._step(text, at, final, cut and unended)
            if end is None:
                break
            self.line += text.count("\n", at, end)
            at = end
        if final:
            return len(data)
        return len(data) - len(data.split(b"\n", self.line - first_line)[-1])

    def rows(self) -> Rows:
        check_encoding(self.broken, len(self.cells))
        schema = dict.fromkeys(self.dialect.names, pl.String)
        columns = list(zip(*self.cells, strict=True)) or None
        frame = pl.DataFrame(columns, schema, orient="col").select(pl.all().replace("", None))
        places = self.places
        return Rows(frame, Origin(lambda rows: [places[row] for row in rows], self.broken))

    def _step(self, text: str, at: int, final: bool, cut: bool) -> int | None:
        """Take the row at a position and return its end, or None if it needs the next chunk."""
        width = len(self.dialect.names)
        blank = _BLANK_LINES.match(text, at)
        # In a table of one column, a blank line between rows is an empty value.
        if blank and (width > 1 or blank.end() == len(text) or blank.end() - at > 100):
            return blank.end()
        line_end = text.index("\n", at) + 1
        match = self.dialect.row.match(text, at)
        end = match.end() if match else line_end
        limits.check_record(end - at, self.line)
        if not match and not final and text.count("\n", at) < _OPEN_QUOTE_LINES:
            return None
        cells = self.dialect.split(match[0]) if match else self._literal(text[at:end])
        if cut and end == len(text):
            reason = "the file ends in the middle of this row"
        elif cells is not None and self._fits(cells):
            if not _UNDECODED.search(text, at, end):
                self.cells.append(cells[:width] + [""] * (width - len(cells)))
                self.places.append((self.line, text[at:end].rstrip("\r\n")))
                return end
            reason = NOT_UTF8
        elif cells is not None and not any(map(str.strip, cells)):
            return end
        elif cells is not None and self._damage_end(text, line_end, end) == end:
            reason = f"the row has {len(cells)} fields where the header has {width}"
        else:
            reason = "a quote mark is not closed, or not doubled inside a quoted field"
            end = self._damage_end(text, line_end, len(text), remnants=True)
        self.broken.append((self.line, reason, text[at:end].rstrip("\r\n")))
        return end

    def _fits(self, cells: list[str]) -> bool:
        extra = cells[len(self.dialect.names) :]
        return len(cells) >= self.dialect.required and not any(map(str.strip, extra))

    def _literal(self, line: str) -> list[str] | None:
        """Many tab-separated files use no quoting, so that a text may just begin with a quote."""
        cells = line.rstrip("\r\n").split(self.dialect.separator)
        plain = self.dialect.separator == "\t" or len(self.dialect.names) == 1
        return cells if plain and len(cells) == len(self.dialect.names) else None

    def _damage_end(self, text: str, at: int, stop: int, remnants: bool = False) -> int:
        """Go on from a broken line to the next one that starts a row."""
        while at < stop:
            end = text.index("\n", at) + 1
            match = self.dialect.row.match(text, at, len(text) if remnants else end)
            if match and self._fits(self.dialect.split(match[0])):
                break
            if remnants and text.count(self.dialect.separator, at, end) >= self.dialect.required:
                break
            at = end
        return at
