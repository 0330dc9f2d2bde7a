"""Commands on the user's own stance labels."""

import click

COMMANDS: list[click.Command] = []
