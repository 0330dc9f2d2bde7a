"""Read delimited text so that a broken row costs that row only.

A chunk in which every row is well formed goes straight to Polars. Any other is scanned row by row.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.dialect import Dialect, sniff, unwrap
from vaxgraph.ingest.model import Origin, ReadOptions, Rows
from vaxgraph.ingest.source import Source

NOT_UTF8 = "the text is not UTF-8"
_UNDECODED = re.compile("[\udc80-\udcff]")
_BLANK_LINES = re.compile(r"[ \t\r\n]*\n")
_SLICE = 1 << 17
_QUOTE, _NEWLINE = b'"\n'
# A quote that stays open over so many lines is a stray one.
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
    # Python's csv module on Windows doubles the carriage return unless told not to.
    doubled = first[: first.find(b"\n")].endswith(b"\r\r")
    dialect = sniff(first, options)
    start = 0
    for _ in range(dialect.skip):
        start = first.find(b"\n", start) + 1 or len(first)
    pending, line = first[start:], dialect.skip + 1
    for following in chain(chunks, [None]):
        if doubled:
            pending = pending.replace(b"\r\r\n", b"\r\n")
        final = following is None
        cut = final and source.cut
        if final and not cut and not pending.endswith(b"\n"):
            pending += b"\n"
        rows, end, lines = _read_clean(pending, dialect, line, final) or _Scan(dialect, line).run(
            pending, final, cut
        )
        line += lines
        limits.check_record(len(pending) - end, line)
        yield rows
        pending = pending[end:] + (following or b"")


def _parse(text: bytes, dialect: Dialect) -> pl.DataFrame:
    schema = dict.fromkeys(dialect.names, pl.String)
    if not text:
        return pl.DataFrame(schema=schema)
    # Polars takes some first bytes for a mark of compression. An empty line before them stops that.
    guard = not text[:2].isdigit()
    return pl.read_csv(
        b"\n" + text if guard else text,
        has_header=False,
        skip_lines=int(guard),
        separator=dialect.separator,
        schema=schema,
        # A pair of quotes with nothing in it is as empty as no text at all.
        null_values="",
    )


def _find_marks(codes: NDArray[np.uint8], separator: int) -> NDArray[np.intp]:
    """Find the separators, quotes and line ends, in slices that fit the processor's cache."""
    found = [np.empty(0, np.intp)]
    for start in range(0, len(codes), _SLICE):
        part = codes[start : start + _SLICE]
        marked = (part == separator) | (part == _QUOTE) | (part == _NEWLINE)
        found.append(np.flatnonzero(marked) + start)
    return np.concatenate(found)


def _read_clean(
    data: bytes, dialect: Dialect, line: int, final: bool
) -> tuple[Rows, int, int] | None:
    """Read the whole rows of a chunk if all are well formed. Also give their bytes and lines."""
    if not dialect.standard or dialect.wrapped or len(data) > limits.RECORD_BYTES:
        return None
    codes, separator = np.frombuffer(data, np.uint8), ord(dialect.separator)
    places = _find_marks(codes, separator)
    marks = codes[places]
    is_quote = marks == _QUOTE
    outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
    last_cells = np.flatnonzero(marks[outside] == _NEWLINE)
    if not len(last_cells) or (np.diff(last_cells, prepend=-1) != len(dialect.names)).any():
        return None
    ends = places[outside & (marks == _NEWLINE)] + 1
    end = int(ends[-1])
    quotes = places[is_quote & (places < end)]
    before, after = codes[:end][quotes[::2] - 1], quotes[1::2] + 1
    after += (codes[after] == ord("\r")) & (codes[np.minimum(after + 1, end - 1)] == _NEWLINE)
    neighbours = np.concatenate([before, codes[after]])
    line_ends = places[marks == _NEWLINE]
    lines = int(np.searchsorted(line_ends, end))
    left_open = end < len(data) if final else len(line_ends) - lines >= _OPEN_QUOTE_LINES
    if left_open or not np.isin(neighbours, (separator, _QUOTE, _NEWLINE)).all():
        return None
    try:
        frame = _parse(data[:end], dialect)
    except pl.exceptions.ComputeError:
        # The text is not UTF-8. The scan finds out where.
        return None

    def locate(rows: Sequence[int]) -> list[tuple[int, str]]:
        spans = [(int(ends[row - 1]) if row else 0, int(ends[row])) for row in rows]
        return [
            (line + int(np.searchsorted(line_ends, a)), data[a:b].decode().rstrip("\r\n"))
            for a, b in spans
        ]

    return Rows(frame, Origin(locate)), end, lines


@dataclass
class _Scan:
    """Reads a chunk that has something irregular in it, by rewriting its rows as clean ones."""

    dialect: Dialect
    line: int
    clean: list[str] = field(default_factory=list)
    # The line and the original text of each entry of `clean`, and whether it is a run of rows.
    places: list[tuple[int, str, bool]] = field(default_factory=list)
    broken: list[tuple[int, str, str]] = field(default_factory=list)

    def run(self, data: bytes, final: bool, cut: bool) -> tuple[Rows, int, int]:
        """Read the whole rows of a chunk. Also give their bytes and lines."""
        whole = data if final else data[: data.rfind(b"\n") + 1]
        text = whole.decode(errors="surrogateescape")
        if self.dialect.wrapped:
            text = "\n".join(map(unwrap, text.split("\n")))
        cut = cut and not text.endswith("\n")
        text += "\n" * cut
        at, first_line, sound = 0, self.line, -1
        # From here on, a quote that stays open may yet be closed in the next chunk.
        unsure = len(text)
        for _ in range(0 if final else _OPEN_QUOTE_LINES):
            unsure = max(text.rfind("\n", 0, unsure), 0)
        while at < len(text):
            if sound < at:
                undecoded = _UNDECODED.search(text, at)
                sound = undecoded.start() if undecoded else len(text) - cut
            if self.dialect.standard and (run := self.dialect.clean_rows.match(text, at, sound)):
                self.clean.append(run[0])
                self.places.append((self.line, run[0], True))
                end: int | None = run.end()
            else:
                end = self._step(text, at, at >= unsure, cut)
            if end is None:
                break
            self.line += text.count("\n", at, end)
            at = end
        taken = len(whole)
        for _ in range(text.count("\n", at)):
            taken = whole.rfind(b"\n", 0, taken - 1) + 1
        frame = _parse("".join(self.clean).encode(), self.dialect)
        if self.dialect.recognised:
            check_encoding(self.broken, frame.height)
        return Rows(frame, Origin(self._locate, self.broken)), taken, self.line - first_line

    def _locate(self, rows: Sequence[int]) -> list[tuple[int, str]]:
        found = []
        for line, text, is_run in self.places:
            for row in self.dialect.row.findall(text) if is_run else [text]:
                found.append((line, row.rstrip("\r\n")))
                line += row.count("\n")
        return [found[row] for row in rows]

    def _step(self, text: str, at: int, may_wait: bool, cut: bool) -> int | None:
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
        if not match and may_wait:
            return None
        cells = self.dialect.split(match[0]) if match else self._literal(text[at:end])
        if cut and end == len(text):
            reason = "the file ends in the middle of this row"
        elif cells is not None and self._fits(cells):
            if not _UNDECODED.search(text, at, end):
                cells = cells[:width] + [""] * (width - len(cells))
                quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells)
                self.clean.append(self.dialect.separator.join(quoted) + "\n")
                self.places.append((self.line, text[at:end], False))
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
