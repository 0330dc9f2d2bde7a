"""The description of each route: its command's help and options, and the columns in rows.json."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import click
from fastapi.responses import HTMLResponse

from vaxgraph.api.refusals import STATUSES
from vaxgraph.api.routes import LARGEST, MOST_REPEATS, Route, path_of

Schema = dict[str, Any]

# For each route, the type of every column that it can have, and an example of each view.
ROWS_FILE = Path(__file__).with_name("rows.json")

DESCRIPTION = """\
Each route gives the rows that the command of its name prints with `--format json`, and takes that
command's options. Read the `X-Notes` header before you quote a number. The report is at [/](/).
"""

_TEXT, _NULLABLE = {"type": "string"}, {"type": ["string", "null"]}
_STUDY = {"type": "string", "enum": ["current", "updating", "stale"]}
_PLACES = {"DATE": "2021-02-09", "YYYY-MM": "2021-06"}
_HEADERS = {
    "X-Notes": {"description": "A JSON list of what to know before quoting.", "schema": _TEXT},
    "X-Total-Count": {"description": "The rows on all pages.", "schema": {"type": "integer"}},
    "X-State": {"description": "Names the state that the rows are of.", "schema": _TEXT},
    "X-Study": {"description": "Whether that is the study's latest state.", "schema": _STUDY},
    "Link": {"description": 'The next page, as rel="next", if there is one.', "schema": _TEXT},
    "ETag": {"description": "For If-None-Match.", "schema": _TEXT},
}


def _json_object(**properties: Schema) -> Schema:
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {"application/json": {"schema": schema}}


def _refusals(*statuses: int) -> dict[int, Schema]:
    content = _json_object(detail=_TEXT, parameters={"type": "array", "items": _TEXT})
    return {status: {"description": STATUSES[status], "content": content} for status in statuses}


_UNCHANGED = {304: {"description": "The answer still has the ETag in If-None-Match."}}
REPORT: Schema = {
    "summary": "The report.",
    "description": "The study's report.html or, if there is none or under pseudonyms, a new one.",
    "operation_id": "report",
    "response_class": HTMLResponse,
    "responses": _UNCHANGED | _refusals(401, 409, 429, 503),
}
HEALTH: Schema = {
    "summary": "Say whether the server can answer, and from which state of the study.",
    "operation_id": "health",
    "responses": _refusals(401, 503)
    | {
        200: {
            "description": "It can. `problem` says why a `stale` study could not be read again.",
            "content": _json_object(
                status={"type": "string", "enum": ["ok"]},
                study=_STUDY,
                state=_NULLABLE,
                engine={"type": "string", "enum": ["embedded", "neo4j"]},
                pseudonyms={"type": "boolean"},
                problem=_NULLABLE,
            ),
        }
    },
}


def describe(route: Route, user_in_path: bool) -> Schema:
    """The keywords for `add_api_route`."""
    summary, _, rest = (route.command.help or "").partition("\n\n")
    prose, _, table = rest.partition("\b\n")
    parameters = [
        _parameter(route, name, "path" if user_in_path and name == "user" else "query")
        for name in route.options
    ]
    rows = {"description": "The rows.", "headers": _HEADERS, "content": _rows(route)}
    refusals = _refusals(*(status for status in STATUSES if status != 404 or user_in_path))
    return {
        "summary": summary,
        "description": prose + (f"```\n{table}\n```" if table else "") or summary,
        "operation_id": "users" if user_in_path else route.method,
        "responses": {200: rows} | _UNCHANGED | refusals,
        "openapi_extra": {"parameters": parameters},
    }


def complete(described: Schema, examples: bool, token: bool) -> Schema:
    """Add to what FastAPI has made, which would drop every null from an example."""
    for name, known in _known_rows().items() if examples else ():
        rows = {query or "default": {"value": [row]} for query, row in known["examples"].items()}
        for path in ["/user", "/users/{user}"] if name == "user" else [path_of(name)]:
            content = described["paths"][path]["get"]["responses"]["200"]["content"]
            content["application/json"]["examples"] = rows
    if token:
        scheme = {"type": "http", "scheme": "bearer"}
        described.setdefault("components", {})["securitySchemes"] = {"token": scheme}
        described["security"] = [{"token": []}]
    return described


def _parameter(route: Route, name: str, place: str) -> Schema:
    option = route.options[name]
    schema, about = _type_of(option.type), getattr(option, "help", None) or ""
    if option.name == "series":
        about = "The name of a file that was given to `vaxgraph serve --series`."
        schema |= {"enum": list(route.series)} if route.series else {}
    if option.multiple:
        schema = {"type": "array", "items": schema, "maxItems": MOST_REPEATS}
    elif (default := route.defaults[str(option.name)]) is not None:
        schema["default"] = default
    described = {"name": name, "in": place, "required": option.required, "schema": schema}
    if example := _PLACES.get(option.metavar or ""):
        # Swagger UI would send the example of an optional parameter with every try.
        if option.required:
            described["example"] = [example] if option.multiple else example
        about += f" Such as {example}."
    return described | {"description": about.strip()}


def _type_of(kind: click.ParamType[Any]) -> Schema:
    if isinstance(kind, click.Choice):
        choices = list(kind.choices)
        return {"type": "integer" if isinstance(choices[0], int) else "string", "enum": choices}
    if isinstance(kind, click.types.IntParamType | click.types.FloatParamType):
        least = getattr(kind, "min", None)
        name = "integer" if isinstance(kind, click.types.IntParamType) else "number"
        return {"type": name, "minimum": -LARGEST if least is None else least, "maximum": LARGEST}
    return {"type": "boolean" if isinstance(kind, click.types.BoolParamType) else "string"}


def _rows(route: Route) -> Schema:
    known = _known_rows()[route.name]
    columns = {name: _column(types) for name, types in known["columns"].items()}
    row = {"type": "object", "title": f"A row of {route.name}", "properties": columns}
    notes = {"type": "array", "items": _TEXT, "title": "With format=notes"}
    content = {"schema": {"anyOf": [{"type": "array", "items": row}, notes]}}
    return {"application/json": content, "text/csv": {"schema": _TEXT}}


def _column(types: str) -> Schema:
    """From a short form, in which any value may be null.

    >>> _column("integer"), _column("date")
    ({'type': ['integer', 'null']}, {'type': ['string', 'null'], 'format': 'date'})
    """
    if types.endswith("[]"):
        return {"type": ["array", "null"], "items": _column(types.removesuffix("[]"))}
    if types in ("date", "date-time"):
        return _NULLABLE | {"format": types}
    return {"type": [*types.split("|"), "null"]}


@cache
def _known_rows() -> Schema:
    return dict(json.loads(ROWS_FILE.read_bytes()))
