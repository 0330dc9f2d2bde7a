"""Cut JSON text into records without parsing it, so that a broken one costs only itself."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.source import count_lines

_STRING = rb'"(?>[^"\\\n]*+(?:\\.[^"\\\n]*+)*)"'
# A document may start with a comment, a code fence, or the assignment of a Twitter archive.
_START = re.compile(rb"\s*+(?:(?://|```)[^\n]*+\n\s*+)?((?:window\.YTD|Grailbird)\.[\w.]+ *=\s*+)?")
_LISTS = rb"messages|tweets|posts|statuses|feed|results|items|records|data"
_WRAPPER = re.compile(
    rb'\{\s*+(?:(?!"(?:text|content|body)")%s\s*+:\s*+(?:%s|[\w.+-]++|\{[^{}]*+\})\s*+,\s*+)*?'
    rb'"(%s)"\s*:\s*\[\s*[{\]]' % (_STRING, _STRING, _LISTS)
)
_API_PAGE = re.compile(rb'"(?:author_id|includes|edit_history_tweet_ids|__twarc|result_count)"')
_TELEGRAM_ACCOUNT = re.compile(
    rb'\{\s*(?:"about"\s*:\s*"[^"]*Telegram|(?:"about"[^\n{]*\s*)?"(?:left_)?chats"\s*:\s*\{)'
)
_HEAD_BYTES = 1 << 18
_NOTHING = b" \t\r\n`"
_SCAN_BYTES = 1 << 16


@dataclass
class Pieces:
    """Records as text, each with the line that it starts on."""

    texts: list[bytes]
    lines: list[int]
    # What stood before the list that holds them, such as a Telegram chat's id.
    before: bytes = b""


def _start(head: bytes) -> re.Match[bytes]:
    start = _START.match(head)
    assert start
    return start


def is_json(head: bytes) -> bool:
    start = _start(head)
    opens = re.compile(rb'\[\s*(?:[{\[\]]|$)|\{\s*["}]').match(head, start.end())
    # The first of some JSON lines may be cut at its start.
    return bool(start[1] or opens or re.match(rb'[^\n]*\}\s*\n\{"[^\n]*\}\s*\n', head))


def split_records(chunks: Iterator[bytes]) -> Iterator[Pieces]:
    first = next(chunks)
    if b"\n" not in first:
        first, chunks = first.replace(b"\r", b"\n"), (c.replace(b"\r", b"\n") for c in chunks)
    start = _start(first).end()
    head, line = first[start : start + _HEAD_BYTES], 1 + first.count(b"\n", 0, start)
    chunks = chain([first[start:]], chunks)
    wrapper = _WRAPPER.match(head)
    if head.startswith(b"["):
        opener = rb"\[(?:\s*\[(?=\s*\{))?"
        return _nested(chunks, line, re.compile(opener), first[:start])
    if _TELEGRAM_ACCOUNT.match(head) or (
        wrapper and not (wrapper[1] == b"data" and _API_PAGE.search(head))
    ):
        name = wrapper[1] if wrapper else b"messages"
        return _nested(chunks, line, re.compile(rb'(?<!\\)"%s"\s*:\s*\[' % name), b"")
    one_line = head.partition(b"\n")[0]
    spread = re.match(rb'\{(?:[^\n]*[,{\[])?\s*\n\s*"', head)
    if spread or b'}{"' in re.sub(_STRING, b'"', one_line[:_SCAN_BYTES]):
        return _nested(chunks, line, None, b"")
    return _lines(chunks, line)


def _lines(chunks: Iterator[bytes], line: int) -> Iterator[Pieces]:
    rest = b""
    for chunk, following in pairwise(chain(chunks, [b""])):
        if not rest and chunk.endswith(b"\n") and chunk.isspace():
            line += count_lines(chunk)
            continue
        texts = io.BytesIO(chunk).readlines() or [b""]
        texts[0] = rest + texts[0]
        limits.check_record(len(texts[0]), line)
        rest = texts.pop() if following and not texts[-1].endswith(b"\n") else b""
        kept = [at for at, text in enumerate(texts) if text[:1] == b"{" or text.strip(_NOTHING)]
        yield Pieces([texts[at] for at in kept], [line + at for at in kept])
        line += len(texts)


def brackets(data: bytes) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return where the brackets outside strings are, and +1 or -1 for each."""
    codes = np.frombuffer(data.replace(b"\\\\", b"  ").replace(b'\\"', b"  "), np.uint8)
    folded = codes | 0x20
    places = np.flatnonzero((folded == 123) | (folded == 125) | (codes == 34) | (codes == 10))
    marks = codes[places]
    quotes = np.cumsum(marks == 34, dtype=np.int32)
    # No string spans lines, so a stray quote does no harm beyond its own.
    quotes -= np.maximum.accumulate(np.where(marks == 10, quotes, 0))
    outside = (marks > 34) & (quotes % 2 == 0)
    return places[outside], np.where((marks[outside] | 0x20) == 123, 1, -1)


def too_deep(text: bytes) -> bool:
    return any(
        int(np.cumsum(brackets(text[:size])[1]).max(initial=0)) > limits.DEPTH
        for size in (_SCAN_BYTES, 4 * limits.MB)
    )


def _elements(data: bytes, line: int) -> tuple[list[tuple[int, int]], int | None]:
    """Find the spans of a list's whole elements, and where the list ends if it does here."""
    places, steps = brackets(data)
    depth = np.cumsum(steps)
    # Where each record starts a line at one indent, that outranks a lost bracket.
    indent = re.match(rb",?[ \r]*(\n[ \t]*)\{(?!\s*?\1\")", data)
    starts = np.zeros(len(places), bool)
    if indent:
        found = [m.end() - 1 for m in re.finditer(re.escape(indent[1]) + rb"\{", data)]
        starts = np.isin(places, found)
        latest = np.maximum.accumulate(np.where(starts, np.arange(len(places)), 0))
        depth -= depth[latest] - 1
    below = np.flatnonzero((depth < 0) & (np.frombuffer(data, np.uint8)[places] == 93))
    stop = int(below[0]) if len(below) else len(places)
    if depth[:stop].max(initial=0) > limits.DEPTH:
        raise InputError(f"after line {line}, {limits.TOO_DEEP}. Remove that record.")
    opens = places[:stop][((depth == 1) & (steps == 1))[:stop]]
    closes = places[:stop][((depth == 0) & (steps == -1))[:stop]] + 1
    following = np.append(opens[1:], len(data) + 1)[: len(opens)]
    ends = np.minimum(
        np.append(closes, len(data) + 1)[np.searchsorted(closes, opens, "right")], following
    )
    spans = [(a, b) for a, b in zip(opens.tolist(), ends.tolist(), strict=True) if b <= len(data)]
    return spans, int(places[stop]) + 1 if len(below) else None


def _nested(
    chunks: Iterator[bytes], line: int, opener: re.Pattern[bytes] | None, before: bytes
) -> Iterator[Pieces]:
    """Yield the elements of each list that `opener` starts, or of the whole text if none."""
    data, inside, lead = b"", opener is None, before
    for chunk in chunks:
        data += chunk
        at, size, pieces = 0, _SCAN_BYTES, Pieces([], [], before)
        while at < len(data):
            if not inside and opener:
                found = opener.search(data, at)
                end = found.end() if found else max(at, len(data) - 4096)
                before = lead or data[max(at, end - 4096) : end]
                line += data.count(b"\n", at, end)
                at, inside = end, bool(found)
                if not found:
                    break
                if pieces.texts and b"messages" in found[0]:
                    yield pieces
                    pieces = Pieces([], [])
                pieces.before, size = before, _SCAN_BYTES
            # The window grows, so that many short lists and one long record both cost little.
            window = data[at : at + size]
            spans, closed = _elements(window, line)
            taken = 0
            for start, end in spans:
                line += window.count(b"\n", taken, start)
                pieces.texts.append(window[start:end])
                pieces.lines.append(line)
                taken = start
            done = closed or (spans[-1][1] if spans else 0)
            line += window.count(b"\n", taken, done)
            exhausted = at + size >= len(data)
            at += done
            if len(pieces.texts) >= limits.CHUNK_ROWS:
                yield pieces
                pieces = Pieces([], [], before)
            if closed:
                inside = opener is None
            elif exhausted:
                break
            else:
                size = min(size * 4, limits.MB) if spans else size * 4
        yield pieces
        data = data[at:]
        limits.check_record(len(data), line)
    if inside and (rest := data.lstrip(b", \t\r\n")).strip(_NOTHING):
        yield Pieces([rest], [line + data.count(b"\n", 0, len(data) - len(rest))], before)
