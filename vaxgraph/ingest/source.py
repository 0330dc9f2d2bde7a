"""Open a file, whatever it is packed in, as a stream of bounded chunks."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.files import is_hidden

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZIP = b"PK\x03\x04"
DAMAGE = (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_BLOCK = 1 << 18
_ARCHIVE_POSTS = re.compile(r"(^|/)tweets?(-part\d+)?\.js$")


class Source:
    """One file or zip member. `head` is its first block, unpacked."""

    def __init__(self, name: str, stream: Any, disk: Any, beside: Callable[[str], bytes]) -> None:
        self.name = name
        # Gives the start of another file in the same folder, or nothing.
        self.beside = beside
        # Whether a compressed stream ended before its end mark. Known once all is read.
        self.cut = False
        self._disk = disk
        self._start = disk.tell()
        self._stream = _unpacked(stream)
        self._size = 0
        self.head = b""
        while len(self.head) < _BLOCK and (block := self._read()):
            self.head += block

    def whole(self) -> Any:
        """Return a seekable file, for the formats that are read from their end."""
        if self._stream is self._disk and self._disk.seekable():
            self._disk.seek(0)
            return self._disk
        copy = io.BytesIO()
        for block in self._blocks():
            copy.write(block)
            if copy.tell() > limits.WORKBOOK_BYTES:
                raise InputError("it is too large to read while packed. Unpack it first.")
        copy.seek(0)
        return copy

    def chunks(self, encoding: str | None) -> Iterator[bytes]:
        """Yield the text as UTF-8 without a byte order mark, cut at arbitrary places."""
        blocks = self._blocks()
        if self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = encoding or "utf-16"
        if encoding:
            blocks = _recoded(blocks, encoding)
        parts = [next(blocks, b"").removeprefix(codecs.BOM_UTF8)]
        size, lines = len(parts[0]), count_lines(parts[0])
        for block in blocks:
            if size >= limits.CHUNK_BYTES or lines >= limits.CHUNK_ROWS:
                yield b"".join(parts)
                parts, size, lines = [], 0, 0
            parts.append(block)
            size += len(block)
            lines += count_lines(block)
        yield b"".join(parts)

    def _blocks(self) -> Iterator[bytes]:
        yield self.head
        yield from iter(self._read, b"")

    def _read(self) -> bytes:
        if self.cut:
            return b""
        try:
            # read1 hands over what came before a cut, where read would drop it.
            block: bytes = self._stream.read1(_BLOCK)
        except EOFError:
            self.cut = True
            return b""
        self._size += len(block)
        if self._stream is not self._disk:
            limits.check_unpacked(self._size, self._disk.tell() - self._start)
        return block


def count_lines(data: bytes) -> int:
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _recoded(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from (text.encode() for text in codecs.iterdecode(blocks, encoding))
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}). Give another --encoding.") from None


def _unpacked(stream: Any) -> Any:
    magic = stream.peek(10)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=stream)
    if re.match(rb"BZh\d(1AY|\x17rE)", magic):
        return bz2.BZ2File(stream)
    if magic.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(stream)
    if re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", magic):
        # The Reddit dumps are packed with the largest window.
        return zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    return stream


def open_sources(path: Path) -> Iterator[tuple[Source, bool]]:
    """Yield the file, or each member of a zip file, and whether it is such a member."""

    def beside(name: str) -> bytes:
        if not path.with_name(name).is_file():
            return b""
        with path.with_name(name).open("rb") as file:
            return file.read(_BLOCK)

    with path.open("rb") as disk:
        if disk.peek(4).startswith(ZIP):
            archive = zipfile.ZipFile(disk)
            if not is_workbook(archive):
                yield from ((member, True) for member in _members(archive, disk))
                return
            disk.seek(0)
        yield Source(path.name, disk, disk, beside), False


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def _members(archive: zipfile.ZipFile, disk: Any) -> Iterator[Source]:
    files = {
        info.filename: info
        for info in archive.infolist()
        if not info.filename.endswith("/") and not any(map(is_hidden, info.filename.split("/")))
    }
    # The rest of a personal Twitter archive is media and private matter, and stays unopened.
    names = sorted(filter(_ARCHIVE_POSTS.search, files)) or sorted(files)
    limits.check_unpacked(sum(files[name].file_size for name in names), disk.seek(0, io.SEEK_END))

    def opened(name: str) -> Any:
        try:
            return archive.open(files[name])
        except (RuntimeError, ValueError) as error:
            raise InputError(f"{name} cannot be unpacked ({error}). Unpack it yourself.") from None

    for name in names:

        def beside(other: str, name: str = name) -> bytes:
            other = str(PurePosixPath(name).with_name(other))
            return opened(other).read(_BLOCK) if other in files else b""

        with opened(name) as stream:
            yield Source(name, stream, disk, beside)
