"""The command line. A command validates, calls `Study`, and prints."""

import click

from vaxgraph.cli import analyses, loading, neo4j


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vaxgraph")
def main() -> None:
    """Study vaccine debates on social media, in Persian and English.

    Start with `vaxgraph demo`, or with `vaxgraph run FILE... --split DATE`.
    """


for _command in (*loading.COMMANDS, *analyses.COMMANDS, *neo4j.COMMANDS):
    main.add_command(_command)
