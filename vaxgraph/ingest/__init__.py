"""Files in, tables out: recognise a file by its content and read it in bounded batches."""

from vaxgraph.ingest.files import InputFile, find_files
from vaxgraph.ingest.model import Batch, ReadOptions
from vaxgraph.ingest.reader import read_file, read_frame, read_table
from vaxgraph.ingest.values import known_stances, language_codes

__all__ = [
    "Batch",
    "InputFile",
    "ReadOptions",
    "find_files",
    "known_stances",
    "language_codes",
    "read_file",
    "read_frame",
    "read_table",
]
