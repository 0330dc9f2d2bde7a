"""Commands for Neo4j."""

import json
from typing import Any

import click

from vaxgraph.cli.options import command, option, pairs

_PORT = click.IntRange(1, 65535)


def _parameters(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, Any]:
    texts = pairs("month=2021-06")(context, parameter, given)
    values: dict[str, Any] = {}
    for name, text in texts.items():
        try:
            # Text is the default, since an id looks like a number and would match nothing as one.
            values[name.removesuffix(":")] = json.loads(text) if name.endswith(":") else text
        except ValueError:
            raise click.BadParameter(f"{text} is not JSON. For text, write = and not :=.") from None
    return values


COMMANDS = [
    click.Group(
        "neo4j",
        [
            command(
                "up",
                "Start a local Neo4j with Browser, and load the study.\n\n"
                "It needs Java 17 or 21, and fetches Neo4j once. The password is NEO4J_PASSWORD, "
                "or else a random one.",
                option("--bolt-port", type=_PORT, help="[default: 7687, or a free one]"),
                option("--http-port", type=_PORT, help="[default: 7474, or a free one]"),
            ),
            command(
                "connect",
                "Load the study into your own Neo4j.\n\n"
                "ADDRESS is bolt://HOST:7687, or neo4j+s://HOST with TLS. The login comes from "
                "NEO4J_USERNAME and NEO4J_PASSWORD.",
                click.Argument(["address"]),
                option("--database", metavar="NAME", help="[default: the account's own]"),
            ),
            command(
                "down",
                "Stop the local Neo4j, and return to the embedded engine.",
            ),
        ],
        help="Keep the graph in Neo4j, and open it in Browser.",
    ),
    command(
        "query",
        "Run read-only Cypher on Neo4j.",
        click.Argument(["cypher"]),
        option(
            "--param",
            "parameters",
            multiple=True,
            metavar="NAME=TEXT",
            callback=_parameters,
            help="A parameter. For a number, list or other JSON value, write NAME:=JSON.",
        ),
        option("--timeout", type=float, default=60, metavar="SECONDS", help="The time limit."),
    ),
]
