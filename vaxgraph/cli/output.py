"""Printing a result as a table, CSV or JSON. Notes go to standard error."""

import re
import sys
import textwrap
from typing import Any

import click
from rich.cells import cell_len

from vaxgraph.core.rendering import as_csv, as_json, as_text, plain_values
from vaxgraph.core.result import Layout, Result

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WIDEST_CELL = 120


def show(result: Result, style: str) -> None:
    if style == "json":
        text = as_json(result.table)
    elif style in ("csv", "excel"):
        text = as_csv(result.table, excel=style == "excel")
    else:
        columns = {column.name: plain_values(column) for column in result.table}
        if result.layout:
            text = _laid_out(columns, result.constants, result.layout)
        else:
            text = _table(columns, result.constants)
    # Bytes, because Windows would otherwise write a redirected table in a code page.
    sys.stdout.flush()
    click.echo(text.encode(errors="replace"), nl=False)
    for note in result.notes:
        click.echo(_CONTROL.sub(" ", note), err=True)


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
    return "-" if value is None else _CONTROL.sub(" ", as_text(value))
