"""Printing a result as a table, CSV or JSON. Notes go to standard error."""

import csv
import io
import json
import re
import sys
import textwrap
from datetime import date
from typing import Any

import click
import polars as pl
from rich.cells import cell_len

from vaxgraph.core.result import Layout, Result
from vaxgraph.study import Study

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A number or a bare handle can call nothing, and other programs need them unchanged.
_HARMLESS = re.compile(r"-?\d+(\.\d+)?|@\w+")
_WIDEST_CELL = 120


class PlainStudy(Study):
    """Hands over results as they are: importing pandas would take longer than most commands."""

    def _present(self, result: Result) -> Any:
        return result


def show(result: Result, style: str) -> None:
    names, columns = result.table.columns, [_values(column) for column in result.table]
    if style == "json":
        rows = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
        text = "[" + ",\n ".join(map(_json, rows)) + "]\n"
    elif style in ("csv", "excel"):
        # Excel takes a file for UTF-8 only by this mark, which other programs read as data.
        text = ("\ufeff" if style == "excel" else "") + _csv(names, columns)
    elif result.layout:
        text = _laid_out(dict(zip(names, columns, strict=True)), result.constants, result.layout)
    else:
        text = _table(dict(zip(names, columns, strict=True)), result.constants)
    # Bytes, because Windows would otherwise write a redirected table in a code page.
    sys.stdout.flush()
    click.echo(text.encode(errors="replace"), nl=False)
    for note in result.notes:
        click.echo(_CONTROL.sub(" ", note), err=True)


def _values(column: pl.Series) -> list[Any]:
    return [value.isoformat() if isinstance(value, date) else value for value in column.to_list()]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return _json(value) if isinstance(value, list | dict | bool) else str(value)


def _csv(names: list[str], columns: list[list[Any]]) -> str:
    def cell(value: Any) -> str:
        text = _text(value)
        risky = not isinstance(value, int | float) and _FORMULA.match(text)
        return f"'{text}" if risky and not _HARMLESS.fullmatch(text) else text

    out = io.StringIO()
    csv.writer(out).writerows(map(cell, row) for row in [names, *zip(*columns, strict=True)])
    return out.getvalue()


def _table(columns: dict[str, list[Any]], constants: tuple[str, ...]) -> str:
    varying = {name: values for name, values in columns.items() if name not in constants}
    if all(len(values) == 1 for values in columns.values()):
        return _listing(columns)
    if not any(varying.get("note", [True])):
        del varying["note"]
    aligned = [_aligned(name, values) for name, values in varying.items()]
    lines = "".join("  ".join(row).rstrip() + "\n" for row in zip(*aligned, strict=True))
    shared = {name: columns[name] for name in constants if columns[name][0] is not None}
    return f"{lines}\n{_listing(shared)}" if shared else lines


def _laid_out(columns: dict[str, list[Any]], constants: tuple[str, ...], layout: Layout) -> str:
    def varying(names: tuple[str, ...]) -> dict[str, list[Any]]:
        return {name: columns[name] for name in names if name not in constants}

    parts = [_table(layout.heading, ()), _table(varying(layout.columns), ())]
    names = [" ".join(row) for row in zip(*varying(layout.named_by).values(), strict=True)]
    wrapper = textwrap.TextWrapper(100, subsequent_indent="  ", break_on_hyphens=False)
    for prose in varying(layout.prose).values():
        said_of: dict[str, list[str]] = {}
        for name, text in zip(names, prose, strict=True):
            if text:
                said_of.setdefault(_cell(text), []).append(name)
        lines = (f"{', '.join(rows)}: {text}" for text, rows in said_of.items())
        parts.append("".join(wrapper.fill(line) + "\n" for line in lines))
    return "\n".join(filter(None, parts))


def _listing(columns: dict[str, list[Any]]) -> str:
    width = max(map(len, columns), default=0)
    return "".join(
        f"{_cell(name):<{width}}  {_cell(values[0])}\n" for name, values in columns.items()
    )


def _aligned(name: str, values: list[Any]) -> list[str]:
    cells = [
        cell if len(cell) <= _WIDEST_CELL or name == "note" else cell[: _WIDEST_CELL - 1] + "…"
        for cell in map(_cell, [name, *values])
    ]
    widths = [cell_len(cell) for cell in cells]
    widest = max(widths)
    numbers = any(type(value) in (int, float) for value in values)
    padding = [" " * (widest - width) for width in widths]
    return [pad + cell if numbers else cell + pad for cell, pad in zip(cells, padding, strict=True)]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    return "-" if value is None else _CONTROL.sub(" ", _text(value))
