"""A result made ready to send, and the answers that are kept."""

import json
from collections import OrderedDict
from dataclasses import dataclass
from typing import Self

import xxhash

from vaxgraph.api.routes import Question
from vaxgraph.core.rendering import as_csv, as_json
from vaxgraph.core.result import Result

# Clients and proxies refuse a header of 8 kB, and nginx 4 kB for all of them.
_LONGEST_NOTES = 3500
_MORE = "There are {} more notes. Ask for them with format=notes."
_KEPT_BYTES, _BYTES_EACH = 128 * 2**20, 2**10


@dataclass(frozen=True)
class Answer:
    body: bytes
    headers: dict[str, str]
    # The offset of the next page, if there is one.
    following: int | None = None

    @classmethod
    def of(cls, result: Result, asked: Question) -> Self:
        page, total = result.table.slice(asked.offset, asked.limit), result.table.height
        headers = {"x-total-count": str(total), "x-notes": _as_header(result.notes)}
        if asked.style == "notes":
            return cls._tagged(json.dumps(result.notes), "application/json", headers)
        following = end if (end := asked.offset + asked.limit) < total else None
        if asked.style == "json":
            return cls._tagged(as_json(page), "application/json", headers, following)
        headers["content-disposition"] = f'attachment; filename="{asked.method}.csv"'
        text = as_csv(page, excel=asked.style == "excel")
        return cls._tagged(text, "text/csv; charset=utf-8", headers, following)

    @classmethod
    def of_page(cls, html: str) -> Self:
        return cls._tagged(html, "text/html; charset=utf-8", {})

    @classmethod
    def _tagged(
        cls, text: str, kind: str, headers: dict[str, str], following: int | None = None
    ) -> Self:
        body = text.encode(errors="replace")
        digest = xxhash.xxh3_128(body)
        digest.update(repr(headers).encode())
        more = {"content-type": kind, "etag": f'"{digest.hexdigest()}"'}
        return cls(body, headers | more, following)


def _as_header(notes: tuple[str, ...]) -> str:
    """A JSON list in printable ASCII, so that no text can end the header."""
    kept = len(notes)
    while True:
        rest = [_MORE.format(len(notes) - kept)] if kept < len(notes) else []
        if len(text := json.dumps([*notes[:kept], *rest])) <= _LONGEST_NOTES:
            return text
        kept -= 1


class Kept:
    """The latest answers, up to a number of bytes."""

    def __init__(self, most: int = _KEPT_BYTES) -> None:
        self._answers: OrderedDict[str, tuple[Answer, int]] = OrderedDict()
        self._most, self._bytes = most, 0

    def get(self, key: str) -> Answer | None:
        if key not in self._answers:
            return None
        self._answers.move_to_end(key)
        return self._answers[key][0]

    def add(self, key: str, answer: Answer) -> None:
        size = len(answer.body) + len(answer.headers.get("x-notes", "")) + len(key) + _BYTES_EACH
        # One huge page would push out thousands of small ones.
        if key not in self._answers and size <= self._most // 4:
            self._answers[key] = answer, size
            self._bytes += size
            while self._bytes > self._most:
                self._bytes -= self._answers.popitem(last=False)[1][1]
