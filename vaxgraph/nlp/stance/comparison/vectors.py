"""Reading the words that are needed from a file of word vectors, which may be many gigabytes."""

import gzip
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.stance.features import Floats

_LONGEST_LINE = 1 << 20


def read_vectors(path: Path, words: Iterable[str]) -> dict[str, Floats]:
    """Read word2vec, GloVe or fastText text, or word2vec's `.bin`, any of them gzipped.

    `words` are lower-case. Such files list common words first, so a word's first spelling counts.
    """
    wanted, found = set(words), dict[str, Floats]()
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            binary = path.name.removesuffix(".gz").endswith(".bin")
            for spelling, values in (_binary if binary else _lines)(file):
                word = spelling.decode(errors="replace").lower()
                if word in wanted and word not in found:
                    found[word] = (
                        np.frombuffer(values, "<f4") if binary else np.array(values.split(), "f4")
                    )
        if found and not np.isfinite(np.stack(list(found.values()))).all():
            raise ValueError("a value is not a number")
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path} cannot be read as word vectors ({str(error)[:80]}). Give a text file with a "
            "word and its numbers on each line, split by spaces, or word2vec's binary .bin."
        ) from None
    if not found:
        raise InputError(
            f"{path} has a vector for no word of the labelled tweets. Give UTF-8 vectors of their "
            "language, and choose that language with --lang."
        )
    return found


def _lines(file: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    lines = filter(bytes.strip, file)
    first = next(lines, b"").removeprefix(BOM_UTF8).split()
    # GloVe has no header of two numbers, and some of its words hold spaces.
    header = len(first) == 2
    size = int(first[1]) if header else len(first) - 1
    if size < 2:
        raise ValueError("its first line is neither a header nor a vector")
    for line in lines if header else chain([b" ".join(first)], lines):
        word, *values = line.rsplit(None, size)
        # A line whose word is a space, and so is lost in the split, starts with it.
        if len(values) == size:
            yield word.strip(), b" ".join(values)
        elif not line[:1].isspace():
            raise ValueError(f"the line that starts {line[:20]!r} is too short")


def _binary(file: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    count, size = map(int, file.readline(_LONGEST_LINE).split())
    for _ in range(count):
        word = b""
        while (letter := file.read(1)) not in (b" ", b""):
            word += letter
        if len(values := file.read(4 * size)) < 4 * size:
            raise EOFError("it ends too soon")
        yield word.strip(), values
