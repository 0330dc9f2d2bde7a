"""The command line. A command validates, calls `Study`, and prints."""

import click

from vaxgraph.cli import (
    comparison,
    content,
    export,
    labels,
    loading,
    models,
    neo4j,
    network,
    report,
    serve,
    stance,
    topics,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="vaxgraph")
def main() -> None:
    """Study vaccine debates on social media, in Persian and English.

    Start with `vaxgraph demo`, or with `vaxgraph run FILE... --split DATE`.
    """


for _area in (
    loading,
    content,
    stance,
    labels,
    models,
    network,
    comparison,
    topics,
    report,
    export,
    serve,
    neo4j,
):
    for _command in _area.COMMANDS:
        main.add_command(_command)
