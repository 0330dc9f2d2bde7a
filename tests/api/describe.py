"""Write vaxgraph/api/rows.json anew from real rows: python -m tests.api.describe"""

import json
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl

import polars as pl

from tests.api.support import ASKED, SELDOM_ASKED, full_study
from vaxgraph.api.openapi import ROWS_FILE
from vaxgraph.api.routes import routes_of
from vaxgraph.cli import main
from vaxgraph.core.rendering import as_json
from vaxgraph.study.plain import PlainStudy


def type_name(dtype):
    if dtype == pl.List:
        return f"{type_name(dtype.inner)}[]"
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "number"
    names = {pl.Boolean: "boolean", pl.Date: "date", pl.Datetime: "date-time", pl.Struct: "object"}
    return names.get(dtype.base_type(), "string")


def described(study, route):
    types, examples = {}, {}
    for query in ASKED[route.name] + SELDOM_ASKED.get(route.name, []):
        asked = route.read(parse_qsl(query))
        table = getattr(study, asked.method)(**asked.values).table
        for name, dtype in table.schema.items():
            types.setdefault(name, set()).add(type_name(dtype))
        if table.height:
            fullest = table.select(pl.sum_horizontal(pl.all().is_null()).arg_min()).item()
            # The last tweet of a user is a harmless one.
            examples[query] = json.loads(as_json(table[-1 if "text" in table else fullest]))[0]
    return {"columns": {name: joined(found) for name, found in types.items()}, "examples": examples}


def joined(types):
    if len(types) > 1:
        types = {"string" if name.startswith("date") else name for name in types}
    return "|".join(sorted(types))


def as_lines(about):
    """One line for the columns and one for each example, to keep differences readable."""

    def short(value):
        return json.dumps(value, ensure_ascii=False)

    examples = ",\n".join(
        f"   {short(query)}: {short(row)}" for query, row in about["examples"].items()
    )
    return f'{{\n  "columns": {short(about["columns"])},\n  "examples": {{\n{examples}\n  }}\n }}'


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        study = PlainStudy(full_study(Path(name)).path)
        routes = routes_of(main, {"cases.csv": Path(name) / "cases.csv"}, pseudonyms=False)
        parts = [f' "{route.name}": {as_lines(described(study, route))}' for route in routes]
    text = "{\n" + ",\n".join(parts).replace(f"{name}/", "") + "\n}\n"
    ROWS_FILE.write_text(text, "utf-8")
