"""Read the objects that a table keeps in one cell, as JSON or as Python prints them."""

import ast
from typing import Any

import msgspec
import polars as pl

from vaxgraph.ingest.records import Record

_OBJECT = r"^(?:\{\s*u?['\"]|[A-Z][A-Za-z]+\([a-z_]+=)"
_OBJECT_OR_LIST = rf"{_OBJECT}|^\[(?:[\]{{'\"]|[A-Z][A-Za-z]+\()"
_CELL_CHARACTERS = 200_000
# Under these names a cell that holds an object marks a nested format.
_HOLDERS = ("user", "author", "account", "data", "record", "commit", "post", "public_metrics")
_TEXTS = ("text", "full_text", "content", "rawContent", "renderedContent")


def object_columns(frame: pl.DataFrame) -> list[str]:
    names = (name for name in frame.columns if name.lower() in _HOLDERS)
    return [name for name in names if frame[name].head(50).str.contains(_OBJECT).any()]


def as_records(frame: pl.DataFrame) -> list[Record]:
    """Turn rows back into the records that were flattened into them."""
    columns = [column.to_list() for column in frame]
    for cells, column in zip(columns, frame, strict=True):
        if column.name not in _TEXTS:
            read: dict[str, Any] = {}
            for row in column.str.contains(_OBJECT_OR_LIST).arg_true():
                cell = cells[row]
                cells[row] = read[cell] if cell in read else read.setdefault(cell, _parse(cell))
    return [
        {name: cell for name, cell in zip(frame.columns, row, strict=True) if cell is not None}
        for row in zip(*columns, strict=True)
    ]


def _parse(cell: str) -> Any:
    try:
        try:
            return msgspec.json.decode(cell)
        except ValueError:
            # The syntax tree is only read. Nothing in it is run.
            return _value(ast.parse(cell[:_CELL_CHARACTERS], mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return cell


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str(text)):
            return text.encode(errors="replace").decode()
        case ast.Constant(value=int(number) | float(number)):
            return number if abs(number) < 2**128 else None
        case ast.List(elts=members):
            return list(map(_value, members))
        case ast.Dict(keys=keys, values=members):
            return {str(_value(k)): _value(v) for k, v in zip(keys, members, strict=True)}
        case ast.Call(func=ast.Attribute(attr="datetime"), args=parts):
            return "{}-{:0>2}-{:0>2} {:0>2}:{:0>2}:{:0>2}Z".format(
                *(str(_value(p)) for p in parts), *"000000"
            )
        case ast.Call(keywords=fields):
            return {str(field.arg): _value(field.value) for field in fields}
    return None
